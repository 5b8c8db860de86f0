import { ownEntry, union } from "../model/collections.ts";
import { UserError } from "../model/errors.ts";
import { idOf } from "../model/hash.ts";
import type { Plan } from "../model/plan.ts";
import type { Report } from "../model/report.ts";
import type { Instant } from "../model/time.ts";
import type { Evidence } from "../proof/evidence.ts";
import { entryText, type NotSwept } from "../proof/not-swept.ts";
import { stampsOf } from "../proof/stamps.ts";
import type { Doubt } from "../proof/waivers.ts";
import { waiversOf } from "../proof/waivers.ts";
import { globMatches } from "../text/pattern.ts";
import { listSome } from "../text/words.ts";
import type { Judgement } from "../verdict/judgement.ts";
import type { LifeEvent } from "../verdict/lives.ts";
import type { Approval, Sort } from "./approval.ts";
import { codeOfApproval } from "./approval.ts";
import type { ApprovalDraft } from "./approval-draft.ts";
import { waivableIn } from "./waivable.ts";
/** The groups and doubts with these ids or, with none, all of them. Throws when there is nothing to accept. */
export function choose(report: Report, names: readonly string[], globs?: readonly string[]) {
  const isWanted = (source: string | null) =>
    globs?.some((glob) => source !== null && globMatches(glob, source)) ?? true;
  const all = waivableIn(report);
  const ids = names.map((name) => idNamed(report, name));
  const isNamed = ({ id }: { id: string }) => ids.length === 0 || ids.includes(id);
  const groups = all.groups.filter((group) => isNamed(group) && group.sources.some(({ source }) => isWanted(source)));
  const doubts = all.doubts.filter((doubt) => isNamed(doubt) && isWanted(doubt.source)).map(({ id }) => id);
  if (groups.length + doubts.length === 0) {
    const why = report.verdict === "pass" || globs ? "" : " What stops it cannot be accepted: mend that.";
    throw new UserError(`The sweep ${report.id} has nothing to accept${globs ? ` for ${listSome(globs)}` : ""}.${why}`);
  }
  const sources =
    globs && [...new Set(groups.flatMap((group) => group.sources.map(({ source }) => source)))].filter(isWanted);
  return { groups, doubts, sources };
}

/** For `accept --always`: the entries of `parser.notSwept` that cover these findings. Throws when there are none. */
export function entriesToAdd({ id, findings }: Report, doubts: readonly string[]): NotSwept[] {
  const entries = findings.flatMap((finding) => (doubts.includes(finding.id ?? "") ? (finding.notSwept ?? []) : []));
  if (entries.length > 0) return [...new Map(entries.map((entry) => [entryText(entry), entry])).values()];
  throw new UserError(
    `--always is for untested code, and what you chose of ${id} has none to list. Accept without it.`,
  );
}

function idNamed(report: Report, name: string): string {
  const known = union(
    report.groups.map(({ id }) => id),
    report.findings.flatMap(({ id }) => id ?? []),
  );
  const [id, other] = known.filter((each) => each.startsWith(name.toLowerCase()));
  if (id === undefined || other !== undefined) {
    const fault = other ? `several groups that start with "${name}"` : `no group "${name}" that is still open`;
    throw new UserError(`The sweep ${report.id} has ${fault}. Look at the sweep again for its ids.`);
  }
  const group = report.groups.find((each) => each.id === id);
  if (group?.standing === "intended") throw new UserError(`The intent \`${group.intent}\` covers ${id} already.`);
  if (!group || (group.standing === "sideEffect" && !group.erratic)) return id;
  throw new UserError(
    `The group ${id} differs from run to run, so no approval can cover it. ` +
      "Make the parser give the same value each time, or list the field under `compare.ignore`.",
  );
}

/** The reason's first words, and a hash that keeps two decisions with the same reason apart. */
export function approvalId(reason: string, facts: unknown): string {
  const words = reason
    .toLowerCase()
    .normalize("NFC")
    .match(/[\p{L}\p{N}]+/gu) ?? ["accepted"];
  const slug = [...words.slice(0, 6).join("-")].slice(0, 40).join("").replace(/-$/, "");
  return `${slug}-${idOf(reason, facts).slice(0, 6)}`;
}

/** The approval of what a judgement's draft has gathered, and of these doubts. */
export function approvalOf(
  { draft, counts }: Judgement,
  plan: Plan,
  evidence: Evidence,
  doubts: readonly Doubt[],
): Approval {
  return (draft as ApprovalDraft).approval({
    asOf: plan.asOf,
    waivers: waiversOf(doubts),
    code: codeOfApproval(stampsOf(evidence.code)),
    sizes: counts.bySource(),
    setsAside: (sort) => setsAside(sort, plan, evidence.rulings.events),
  });
}

/** A source's stored pages outlast the change that removes or redesigns it, so its approval says which to set aside. */
function setsAside({ source }: Sort, plan: Plan, events: Record<string, LifeEvent>): Instant | undefined {
  const event = source !== undefined ? ownEntry(events, source) : undefined;
  if (event?.kind === "redesigned") return event.readsBoth ? undefined : event.since;
  const planned = plan.sources.find((each) => each.source === source);
  return event && planned?.lastStoredAt !== undefined ? planned.lastStoredAt + 1 : undefined;
}
