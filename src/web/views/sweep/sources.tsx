import type { Report } from "../../../core/model/report.ts";
import { sourceStories } from "../../../core/text/phrases.ts";
import { visible } from "../../../core/text/words.ts";
import { Section, Some } from "../../parts/states.tsx";
import { Snippet } from "../../parts/text.tsx";
/** The sources that the change adds, removes or follows through a redesign, with their records. */
export function SourcesSection({ report }: { report: Report }) {
  const stories = sourceStories(report);
  return stories.length === 0 ? null : (
    <Section title="Sources" id="sources">
      <Some of={stories} class="stack">
        {({ source, heading, lines }) => (
          <li key={source} class="card padded">
            <h3>{visible(heading)}</h3>
            {lines.length > 0 && <Snippet text={lines.map(visible).join("\n")} />}
          </li>
        )}
      </Some>
    </Section>
  );
}
