import type { Forbiddable } from "../../core/probe/guards.ts";
import { children } from "../syntax.ts";
import type { Use } from "./uses.ts";

interface Signs {
  /** Any use of these. */
  used: RegExp;
  /** These only when they are called with no argument. */
  calledBare?: RegExp;
}

const signs: Record<Forbiddable, Signs> = {
  "wall-clock": {
    used: /^(Date\.now|(perf_hooks\.)?performance\.timeOrigin|(.+\.)?Temporal\.Now|luxon\.DateTime\.now|date-fns\.((start|end)Of|is)(Today|Tomorrow|Yesterday)|date-fns\.(is(Past|Future)|formatDistanceToNow))$/,
    calledBare:
      /^(Date|(dayjs|moment|moment-timezone)(\.utc)?|luxon\.DateTime\.(local|utc)|Intl\.DateTimeFormat\.(prototype|\?)\.format(ToParts)?)$/,
  },
  randomness: {
    used: /^(Math\.random|crypto\.(webcrypto\.)?(random(UUID|Bytes|Int|Fill(Sync)?)|getRandomValues))$/,
  },
};

/** The name of the forbidden thing that a use is, if it is one. */
export function forbiddenName({ paths, call, isEcho }: Use, kind: Forbiddable): string | undefined {
  const { used, calledBare } = signs[kind];
  const names = paths.map((path) => path.join(".").replace(/^(globalThis|global|window|self)\./, ""));
  // Without `new`, Date ignores its arguments.
  if (call?.type === "CallExpression" && names.includes("Date")) return "Date()";
  const bare = call && children(call, "arguments").length === 0 && names.find((name) => calledBare?.test(name));
  if (bare) return `${call.type === "NewExpression" ? "new " : ""}${bare}()`;
  return isEcho ? undefined : names.find((name) => used.test(name));
}
