import { createContext } from "preact";
import { useContext } from "preact/hooks";
import { waivableIn } from "../../../core/intents/waivable.ts";
import type { Finding } from "../../../core/model/finding.ts";
import type { Group, Report, Verdict } from "../../../core/model/report.ts";
import { changesIn } from "../../../core/review/filter.ts";
import { groupSize, groupSources } from "../../../core/text/phrases.ts";
import { plural, visible } from "../../../core/text/words.ts";
import { Dialog, ReasonField } from "../../parts/dialog.tsx";
import { Prose, Snippet } from "../../parts/text.tsx";
import { useIsDaemon, useMay } from "../../session.ts";
import { write } from "../../writes.ts";
import { casesOf, MadeUpChanges } from "./made-up.tsx";

/** Groups and findings and, to take only its part of them, a source. */
export interface AcceptChoice {
  ids: string[];
  source?: string;
  /** The untested code is to be listed as not swept. */
  always?: boolean;
  /** The sweep is to be promoted too. It says what that puts in service, and offers a reason. */
  release?: { effect: string; reason: string };
}

/** A choice, with the sweep as it was on the screen when it was made. */
export interface Accepting extends AcceptChoice {
  report: Report;
  seen: string;
}

/** Opens the dialog. Undefined where the sweep takes no more accepts. */
export const AskToAccept = createContext<((choice: AcceptChoice) => void) | undefined>(undefined);

export function AcceptButton({
  label = "Accept…",
  class: style,
  ...choice
}: AcceptChoice & { label?: string; class?: string }) {
  const askToAccept = useContext(AskToAccept);
  if (!useMay("decide") || !askToAccept) return null;
  return (
    <button type="button" class={style} data-key="a" onClick={() => askToAccept(choice)}>
      {label}
    </button>
  );
}

/** Without the flag that a button stands for here. */
export function doubtText({ message }: Finding): string {
  return message.replace("accept with --always", "accept it always");
}

interface Props {
  accepting: Accepting;
  releasesOnPass: boolean;
  onClose(): void;
}

interface Answer {
  verdict: Verdict;
  release: number | null;
  /** The config that the entries were added to. */
  listedIn: string | null;
}

/** It shows all that the approval will cover, however long that is. */
export function AcceptDialog({ accepting, releasesOnPass, onClose }: Props) {
  const { ids, source, always, release, report, seen } = accepting;
  const isDaemon = useIsDaemon();
  const groups = report.groups.filter(({ id }) => ids.includes(id));
  const findings = waivableIn(report).doubts.filter(({ id }) => ids.includes(id));
  const entries = findings
    .flatMap(({ notSwept = [] }) => notSwept)
    .map(({ file, function: name }) => JSON.stringify(name === undefined ? file : { file, function: name }));
  const sizeOf = (group: Group) =>
    source ? plural(changesIn(group, { source }), "change") : `${groupSize(group)} in ${groupSources(group)}`;
  const counts = [
    groups.length > 0 && plural(groups.length, "group"),
    findings.length > 0 && plural(findings.length, "finding"),
  ];
  const what = counts.filter(Boolean).join(" and ") + (source ? ` in ${source}` : "");

  function said({ verdict, release: number, listedIn }: Answer): string {
    if (verdict === "pass") scrollTo(0, 0);
    const outcome =
      number === null ? `The verdict is ${verdict}` : `The sweep passed, and went out as release ${number}`;
    const listing = listedIn
      ? `Added to \`parser.notSwept\` in ${listedIn}: commit that.`
      : `Now add ${entries.join(", ")} to \`parser.notSwept\`.`;
    return `Accepted ${what}. ${outcome}.${always ? ` ${listing}` : ""}`;
  }
  const submit = (reason: string) =>
    write(`/sweeps/${report.id}/accept`, { groups: ids, source, always, release: release && true, reason, seen }, said);
  return (
    <Dialog
      title={release ? "Release this repair" : `Accept ${visible(what)}${always ? ", always" : ""}`}
      action={release ? "Release" : "Accept"}
      isFilledIn={release !== undefined}
      onSubmit={submit}
      onClose={onClose}
    >
      {release && <Prose text={release.effect} />}
      <ul class="reasons">
        {groups.map((group) => (
          <li key={group.id}>{visible(`${group.title}: ${sizeOf(group)}`)}</li>
        ))}
        {findings.map((finding) => (
          <li key={finding.id}>
            <Prose text={doubtText(finding)} />
          </li>
        ))}
      </ul>
      <MadeUpChanges cases={casesOf(report, ids)} />
      {always ? (
        <>
          <p class="soft">
            Later changes to this code will stop no sweep, unless they change a record.{" "}
            {isDaemon
              ? "A server cannot edit your config, so add this to it on the same branch:"
              : "This is added to the config:"}
          </p>
          <Snippet text={`parser:\n  notSwept:\n${entries.map((entry) => `    - ${visible(entry)}\n`).join("")}`} />
        </>
      ) : (
        <p class="soft">{scopeOf(groups)}</p>
      )}
      {releasesOnPass && <p>If the sweep then passes, it is released at once.</p>}
      <ReasonField label="Why is this wanted?" offered={release?.reason} />
    </Dialog>
  );
}

function scopeOf(groups: Group[]): string {
  if (groups.length === 0) return "It holds while what you see here stays the same.";
  return groups.some(({ kind }) => kind === "redesigned" || kind === "sourceRemoved")
    ? "The source's older pages and their golden cases are set aside, and stay in the store."
    : "It holds for what you see, and for later changes of the same sort that are about as common.";
}
