import { children, type Syntax } from "../../code/syntax.ts";
import type { Forbiddable } from "../rules/guards.ts";
import type { Use } from "./uses.ts";

interface Signs {
  /** Any use of these. */
  used: RegExp[];
  /** These only when they are called with no time of their own. */
  calledBare: RegExp[];
}

const signs: Record<Forbiddable, Signs> = {
  "wall-clock": {
    used: [
      /^Date\.now$/,
      /^(perf_hooks\.)?performance\.timeOrigin$/,
      /^(.+\.)?Temporal\.Now$/,
      /^luxon\.DateTime\.now$/,
      /^luxon\..+\.(diffNow|toRelative(Calendar)?)$/,
      /^(dayjs|moment|moment-timezone)\.(now|.+\.(fromNow|toNow))$/,
      /^date-fns[./]((startOf|endOf|is)(Today|Tomorrow|Yesterday)|isPast|isFuture|isThis\w+|formatDistanceToNow\w*)(\.\w+)?$/,
    ],
    calledBare: [
      /^Date$/,
      /^Intl\.DateTimeFormat\.(prototype|\?)\.format(ToParts)?$/,
      /^luxon\.DateTime\.(local|utc)$/,
      /^(dayjs|moment|moment-timezone)(\.utc)?$/,
    ],
  },
  randomness: {
    used: [/^Math\.random$/, /^crypto\.(webcrypto\.)?(random(UUID|Bytes|Int|Fill(Sync)?)|getRandomValues)$/],
    calledBare: [],
  },
};

/** The name of the forbidden thing that a use is, if it is one. */
export function forbiddenName({ paths, call, isEcho }: Use, kind: Forbiddable): string | undefined {
  const names = paths.map((path) => path.join(".").replace(/^(globalThis|global|window|self)\./, ""));
  const nameAmong = (patterns: RegExp[]) => names.find((name) => patterns.some((pattern) => pattern.test(name)));
  const bare = call && nameAmong(signs[kind].calledBare);
  if (bare && givesNoTime(call, bare)) return `${call.type === "NewExpression" ? "new " : ""}${bare}()`;
  return isEcho ? undefined : nameAmong(signs[kind].used);
}

function givesNoTime(call: Syntax, name: string): boolean {
  const [first] = children(call, "arguments");
  // Without `new`, Date ignores its arguments.
  if (name === "Date" && call.type === "CallExpression") return true;
  // Luxon takes its options, as in `local({ zone })`, after the time.
  return !first || (name.startsWith("luxon.") && first.type === "ObjectExpression");
}
