import { useState } from "preact/hooks";
import { describePatch, type ReleaseView, releasedName, releaseNames } from "../../core/release/release.ts";
import { targetNames } from "../../core/review/names.ts";
import type { RollbackOffers, RollbackView } from "../../core/review/views.ts";
import { plural, visible } from "../../core/text/words.ts";
import { useApi } from "../api.ts";
import { Dialog, ReasonField } from "../parts/dialog.tsx";
import { Badge, Icon } from "../parts/marks.tsx";
import { Empty, ErrorNotice, Loaded, Some } from "../parts/states.tsx";
import { Command, Prose, Time } from "../parts/text.tsx";
import { WriteButton } from "../parts/write-button.tsx";
import { useTitle, withQuery } from "../router.ts";
import { useMay } from "../session.ts";
import { write } from "../writes.ts";

/** `replace` is the release that was in service when the button was pressed. */
interface Rollback {
  replace: number;
  to?: number;
}

const states = {
  current: <Badge tone="good">in service</Badge>,
  past: <Badge tone="idle">earlier</Badge>,
  undone: <Badge tone="warn">undone</Badge>,
};

const isOwing = ({ deliveries }: ReleaseView) => deliveries.some(({ done }) => !done);

export function ReleasesPage() {
  useTitle("Releases");
  const list = useApi<{ releases: ReleaseView[] }>("/releases", ({ releases }) =>
    releases.some(isOwing) ? 1000 : 10_000,
  );
  const [rollback, setRollback] = useState<Rollback>();
  const replace = list.data?.releases.at(-1)?.number ?? 0;
  // The query only has it asked again after each release.
  const offersPath = withQuery("/rollback/offers", { after: replace });
  const offers = useApi<RollbackOffers>(offersPath, ({ held }) => (held ? 5000 : undefined), true).data;
  const isOffered = ({ state, number }: ReleaseView) =>
    state === "current" ? offers?.back : offers?.to.includes(number);
  return (
    <>
      <h1>Releases</h1>
      <ErrorNotice error={offers?.held} />
      <Loaded from={list}>
        {({ releases }) =>
          releases.length === 0 ? (
            <Empty title="Nothing is released yet">
              Promote <a href="/sweeps">a sweep</a> that passed, or sweep and then run{" "}
              <Command text="sweepgate promote latest" />.
            </Empty>
          ) : (
            <Some of={releases.toReversed()} first={30} class="card rows releases">
              {(release) => (
                <ReleaseRow
                  key={release.number}
                  release={release}
                  mayDeliver={offers !== undefined && !offers.held}
                  onRollBack={isOffered(release) ? (to) => setRollback({ replace, to }) : undefined}
                />
              )}
            </Some>
          )
        }
      </Loaded>
      {rollback && <RollbackDialog rollback={rollback} onClose={() => setRollback(undefined)} />}
    </>
  );
}

interface RowProps {
  release: ReleaseView;
  mayDeliver: boolean;
  onRollBack?(to?: number): void;
}

function ReleaseRow({ release, mayDeliver, onRollBack }: RowProps) {
  const { number, kind, state, sweep, at, by, reason, undoes, patch, deliveries } = release;
  const mayDecide = useMay("decide");
  const isCurrent = state === "current";
  return (
    <li class="row">
      {states[state]}
      <div class="stack close">
        <p>
          <strong>
            Release {number}: {visible(releasedName(release))}
          </strong>{" "}
          {reason !== null && <span class="tag">{kind === "rollback" ? "rollback" : "override"}</span>}
        </p>
        {reason !== null && <p>{visible(reason)}</p>}
        <p class="about">
          <span>
            {by && `By ${visible(by)}, `}
            <Time at={at} />
          </span>
          {undoes.length > 0 && <span>Undoes {releaseNames(undoes)}</span>}
          {sweep && <a href={`/sweeps/${sweep}`}>Sweep {sweep}</a>}
          <a href={`/api/releases/${number}/patch.jsonl`} download={`patch-${number}.jsonl`}>
            ↓ Patch{patch && `: ${describePatch(patch)}`}
          </a>
        </p>
        {patch?.notes.map((note) => (
          <p key={note} class="soft">
            <Prose text={note} />
          </p>
        ))}
        {deliveries.map((delivery) => (
          <Delivery key={delivery.target} delivery={delivery} />
        ))}
        {mayDeliver && deliveries.some(({ done, error }) => !done && error !== null) && (
          <div class="actions">
            <WriteButton path="/releases/deliver" class="small" said={saidOfDelivery}>
              Deliver now
            </WriteButton>
          </div>
        )}
      </div>
      {mayDecide && onRollBack && (
        <button
          type="button"
          class={isCurrent ? undefined : "quiet small"}
          onClick={() => onRollBack(isCurrent ? undefined : number)}
        >
          {isCurrent ? "Roll back…" : "Go back to this…"}
        </button>
      )}
    </li>
  );
}

function saidOfDelivery({ owing }: { owing: ReleaseView[] }) {
  if (owing.length === 0) return "All is delivered.";
  const failed = owing.flatMap(({ deliveries }) => deliveries).find(({ done, error }) => !done && error);
  const names = releaseNames(owing.map(({ number }) => number));
  return { tone: "bad", text: `Still not delivered: ${names}. ${failed?.error ?? ""}` } as const;
}

function Delivery({ delivery: { target, done, attempts, error } }: { delivery: ReleaseView["deliveries"][number] }) {
  const name = targetNames[target];
  const owed =
    error === null
      ? `Not yet delivered to the ${name}.`
      : `Has not reached the ${name} in ${plural(attempts, "try", "tries")}: ${error}`;
  return (
    <p class="delivery soft">
      <Icon tone={done ? "good" : error === null ? "busy" : "bad"} />
      <Prose text={done ? `Delivered to the ${name}.` : owed} />
    </p>
  );
}

function RollbackDialog({ rollback, onClose }: { rollback: Rollback; onClose(): void }) {
  const preview = useApi<RollbackView>(withQuery("/rollback", { to: rollback.to }));
  const submit = (reason: string) =>
    write<{ release: ReleaseView }>(
      "/rollback",
      { ...rollback, reason },
      ({ release }) => `Rolled back: ${releasedName(release)} is in service, as release ${release.number}.`,
    );
  return (
    <Dialog
      title={`Roll release ${rollback.replace} back`}
      action="Roll back"
      isRisky
      onSubmit={submit}
      onClose={onClose}
    >
      <Loaded from={preview}>
        {({ build, undoes, undoneBy }) => (
          <p>
            <strong>{visible(build)}</strong> goes back in service, as a new release. Its patch mends each listed item
            that the two builds read differently. A server captures first, which can take two minutes.
            {undoes.length > 0 && ` What was approved for ${releaseNames(undoes)} is withdrawn.`}
            {undoneBy && (
              <strong>
                {visible(
                  ` ${undoneBy.by ?? "Someone"} took this very build out of service, in release ${undoneBy.number}` +
                    `${undoneBy.reason ? `: "${undoneBy.reason}"` : ""}. Going back gives it its approvals again.`,
                )}
              </strong>
            )}
          </p>
        )}
      </Loaded>
      <ReasonField label="What is wrong with the release?" />
    </Dialog>
  );
}
