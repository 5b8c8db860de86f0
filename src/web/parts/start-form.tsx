import type { Overview } from "../../core/review/views.ts";
import { ask } from "../api.ts";
import { navigate } from "../router.ts";
import { useIsDaemon, useMay } from "../session.ts";
import { useAction } from "../writes.ts";
import { ErrorNotice, Section } from "./states.tsx";

const verbatim = { autocapitalize: "off", autocomplete: "off", spellcheck: false } as const;

export async function startSweep(request: object): Promise<void> {
  navigate(`/sweeps/${(await ask<{ id: string }>("/sweeps", request)).id}`);
}

export function StartForm({ overview }: { overview: Overview | undefined }) {
  const isDaemon = useIsDaemon();
  const maySweep = useMay("sweep");
  const { busy, error, run } = useAction();
  const start = (request: object) => run(() => startSweep(request));

  function submit(event: SubmitEvent) {
    event.preventDefault();
    const fields = [...new FormData(event.target as HTMLFormElement)].map(([name, value]) => [
      name,
      String(value).trim(),
    ]);
    start(Object.fromEntries(fields.filter(([, value]) => value !== "")));
  }
  const revision = overview?.sweepsOnlyMerged ? "a merged tag or commit" : "a branch, tag or commit";
  if (!maySweep) return null;
  return (
    <Section title="Start a sweep">
      <form class="card padded stack" onSubmit={submit}>
        <label>
          Baseline
          <input name="baseline" placeholder={overview?.promoted ? "promoted" : "the merge base"} {...verbatim} />
        </label>
        <label>
          Candidate
          <input
            name="candidate"
            required={isDaemon}
            placeholder={isDaemon ? revision : "the working tree"}
            {...verbatim}
          />
        </label>
        {overview?.sweepsOnlyMerged && (
          <p class="soft">
            This server cannot keep a branch's code from its store, so your token sweeps only what is merged.
          </p>
        )}
        <ErrorNotice error={error} />
        <div class="actions">
          <button type="submit" class="primary" aria-busy={busy}>
            Sweep
          </button>
          {overview?.namedSweeps.map((name) => (
            <button key={name} type="button" aria-busy={busy} onClick={() => start({ name })}>
              Run {name}
            </button>
          ))}
        </div>
      </form>
    </Section>
  );
}
