import { Folder } from "../../support/folder.ts";

/** A parser of lines such as "1|Album|active". `edit` is JavaScript that may change each `record`. */
export const parser = (edit = "") => `
export function parse(text, now) {
  return text.split("\\n").filter(Boolean).map((line) => {
    const [id, title, status] = line.trim().split("|");
    const record = { id, title, status, year: now.getFullYear() };
    ${edit}
    return record;
  });
}
`;

export const adapter = `export default async (build) => {
  const { parse } = await build.import("./parse.mjs");
  return (page) => parse(page.text, new Date());
};
`;

export const config = (parserKeys = "") =>
  `timezone: Asia/Seoul\nparser: { adapter: adapter.mjs, key: [id], ${parserKeys} }\n`;

export const golden = `# Kept by the shop team.
evalNow: 2020-12-31T15:30:00Z
cases:
  - id: album
    source: north
    page: pages/list.txt
    record: { id: 007 }
    expect:
      status: active # seen on the page
      year: 2021
  - id: poster
    source: south
    page: pages/list.txt
    record: { id: 2 }
    expect: { status: sold_out }
  - id: nothing
    text: "3|Badge|active"
    record: { id: 4 }
    absent: true
`;

export function project(files = {}) {
  return new Folder({
    "sweepgate.yaml": config(),
    "adapter.mjs": adapter,
    "parse.mjs": parser(),
    "golden/golden.yaml": golden,
    "golden/pages/list.txt": "007|Album|active\n2|Poster|sold_out\n",
    ...files,
  });
}
