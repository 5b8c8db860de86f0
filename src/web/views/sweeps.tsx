import type { SweepView } from "../../core/review/answers.ts";
import type { Overview } from "../../core/review/views.ts";
import { useApi } from "../api.ts";
import { StartForm } from "../parts/start-form.tsx";
import { Loaded, Section } from "../parts/states.tsx";
import { SweepList, sweepsPollMs } from "../parts/sweep-list.tsx";
import { useTitle } from "../router.ts";

export function SweepsPage() {
  useTitle("Sweeps");
  const list = useApi<{ sweeps: SweepView[] }>("/sweeps?limit=300", sweepsPollMs);
  const overview = useApi<Overview>("/overview");
  return (
    <>
      <h1>Sweeps</h1>
      <div class="columns">
        <Section title="Newest first">
          <Loaded from={list}>{({ sweeps }) => <SweepList sweeps={sweeps} />}</Loaded>
        </Section>
        <StartForm overview={overview.data} />
      </div>
    </>
  );
}
