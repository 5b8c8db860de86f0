import { createContext } from "preact";
import { useContext } from "preact/hooks";
import type { Report, Verdict } from "../../../core/model/report.ts";
import { changesIn } from "../../../core/review/filter.ts";
import { groupSize, groupSources } from "../../../core/text/phrases.ts";
import { plural, visible } from "../../../core/text/words.ts";
import { Dialog, ReasonField } from "../../parts/dialog.tsx";
import { Some } from "../../parts/states.tsx";
import { Prose } from "../../parts/text.tsx";
import { useMay } from "../../session.ts";
import { write } from "../../writes.ts";

/** Groups and findings and, to take only its part of them, a source. */
export interface Choice {
  ids: string[];
  source?: string;
}

/** A choice, with the sweep as it was on the screen when it was made. */
export interface Accepting extends Choice {
  report: Report;
  seen: string;
}

/** Opens the dialog. Undefined once the sweep is released, when it takes no more accepts. */
export const AskToAccept = createContext<((choice: Choice) => void) | undefined>(undefined);

export function AcceptButton({ ids, source, label = "Accept…", ...rest }: Choice & { label?: string; class?: string }) {
  const askToAccept = useContext(AskToAccept);
  if (!useMay("decide") || !askToAccept) return null;
  return (
    <button type="button" class={rest.class} data-key="a" onClick={() => askToAccept({ ids, source })}>
      {label}
    </button>
  );
}

interface Props {
  accepting: Accepting;
  releasesOnPass: boolean;
  onClose(): void;
}

export function AcceptDialog({ accepting: { ids, source, report, seen }, releasesOnPass, onClose }: Props) {
  const groups = report.groups.filter(({ id }) => ids.includes(id));
  const findings = report.findings.filter(
    ({ id }) => id && ids.includes(id) && !groups.some((group) => group.id === id),
  );
  const lines = [
    ...groups.map((group) => {
      const size = source
        ? plural(changesIn(group, { source }), "change")
        : `${groupSize(group)} in ${groupSources(group)}`;
      return `${group.title}: ${size}`;
    }),
    ...findings.map(({ message }) => message),
  ];
  const counts = [
    groups.length > 0 && plural(groups.length, "group"),
    findings.length > 0 && plural(findings.length, "finding"),
  ];
  const what = counts.filter(Boolean).join(" and ") + (source ? ` in ${source}` : "");

  async function submit(reason: string) {
    type Answer = { verdict: Verdict; release: number | null };
    await write<Answer>(
      `/sweeps/${report.id}/accept`,
      { groups: ids, source, reason, seen },
      ({ verdict, release }) => {
        const outcome =
          release === null ? `The verdict is ${verdict}` : `The sweep passed, and went out as release ${release}`;
        if (verdict === "pass") scrollTo(0, 0);
        return `Accepted ${what}. ${outcome}.`;
      },
    );
  }
  return (
    <Dialog title={`Accept ${visible(what)}`} action="Accept" onSubmit={submit} onClose={onClose}>
      <Some of={lines} first={6} class="reasons">
        {(line) => (
          <li key={line}>
            <Prose text={line} />
          </li>
        )}
      </Some>
      <p class="soft">
        {groups.some((group) => group.source !== undefined)
          ? "The source's older pages and their golden cases are set aside, and stay in the store."
          : "It holds for what you see, and for later changes of the same sort that are about as common."}
      </p>
      {releasesOnPass && <p>If the sweep then passes, it is released at once.</p>}
      <ReasonField label="Why is this wanted?" />
    </Dialog>
  );
}
