// Every name is invented.

const combine = (firsts, seconds, joint) => seconds.flatMap((second) => firsts.map((first) => first + joint + second));

export const shopIds = combine(
  "dulmiq velbora narubix ozmuri pindalo quorimi sebluna tovrani ulmeko wizdora yondrel zepuri brimoa cholvi ferundo gomrix".split(
    " ",
  ),
  ["music", "store", "goods", "records"],
  "-",
);

export const artists = combine(
  ["단추", "양파", "호두", "압정", "순무", "주판", "풀무", "굴뚝"],
  ["잠수함", "행성단", "기상대", "오로라", "나침반"],
  "",
);

export const albums = combine(
  ["Paper", "Velvet", "Copper", "Quiet", "Salty"],
  ["Abacus", "Turnip", "Ladle", "Gasket"],
  " ",
);

export const releases = ["미니 1집", "미니 3집", "정규 2집", "싱글 4집"];

export const goods = [
  "공식 응원봉",
  "포토카드 세트",
  "아크릴 키링",
  "후드 티셔츠",
  "시즌 그리팅",
  "슬로건 타월",
  "포토북",
];

export const events = [
  { words: "대면 팬사인회", category: "fan_sign" },
  { words: "FAN SIGN EVENT", category: "fan_sign" },
  { words: "1:1 영상통화 팬사인회", category: "video_call" },
  { words: "1:1 영통 이벤트", category: "video_call" },
  { words: "VIDEO CALL EVENT", category: "video_call" },
];
