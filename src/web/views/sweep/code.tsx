import { groupBy } from "../../../core/model/collections.ts";
import type { Report, ReportedLine } from "../../../core/model/report.ts";
import { describeLines, outsideRow } from "../../../core/text/phrases.ts";
import { clip, plural, visible } from "../../../core/text/words.ts";
import { Badge, type Tone } from "../../parts/marks.tsx";
import { Section, Some } from "../../parts/states.tsx";

const standings = {
  untested: ["bad", "untested"],
  excused: ["warn", "excused"],
  ran: ["good", "tested"],
  atImport: ["good", "ran at import"],
  varied: ["good", "tested on a made-up page"],
  differs: ["warn", "ran on a made-up page"],
  outside: ["idle", "not swept"],
} satisfies Record<string, [Tone, string]>;

type Line = ReportedLine & { standing: keyof typeof standings; reason?: string };

export function hasCode({ proof: { changedLines }, outside }: Report): boolean {
  return (changedLines?.total ?? 0) + outside.length > 0;
}

/** Each changed line with its standing. Files with untested lines come first. */
export function CodeSection({ report }: { report: Report }) {
  const { changedLines } = report.proof;
  const { notRun = [], excused = [], others = [], total = 0, outside = 0 } = changedLines ?? {};
  // Where the builds differ on a made-up page, having run there is no good news.
  const differing = new Set(report.madeUp?.map(({ file }) => file));
  const lines: Line[] = [
    ...notRun.map((line) => ({ ...line, standing: "untested" as const })),
    ...excused.map((line) => ({ ...line, standing: "excused" as const })),
    ...others.map((line) =>
      line.standing === "varied" && differing.has(line.file) ? { ...line, standing: "differs" as const } : line,
    ),
  ];
  const files = groupBy(lines, ({ file }) => file);
  const unlisted = report.outside.filter(({ file }) => !files.has(file));
  return !hasCode(report) ? null : (
    <Section title="Changed code" id="code" note={`${describeLines(changedLines)}.`}>
      <Some of={[...files]} first={5} class="stack">
        {([file, own]) => (
          <li key={file} class="card code">
            <h3>{visible(file)}</h3>
            <Some of={own.toSorted((a, b) => a.line - b.line || a.side.localeCompare(b.side))} first={30} class="lines">
              {(line) => <CodeLine key={`${line.side} ${line.line}`} line={line} />}
            </Some>
          </li>
        )}
      </Some>
      {total + outside > lines.length && (
        <p class="soft">{plural(total + outside - lines.length, "more line")} ran or were not swept.</p>
      )}
      {unlisted.length > 0 && (
        <Some of={unlisted}>
          {(file) => (
            <li key={file.file} class="row tight">
              <Badge tone="idle">not swept</Badge>
              <div>{visible(outsideRow(file))}</div>
            </li>
          )}
        </Some>
      )}
    </Section>
  );
}

function CodeLine({ line: { line, side, text, standing, reason } }: { line: Line }) {
  const [tone, words] = standings[standing];
  return (
    <li class={standing}>
      <span class="soft">{line}</span>
      <pre>
        {side === "baseline" ? "− " : "+ "}
        {visible(clip(text.replaceAll("\t", "  ").trimEnd(), 300))}
      </pre>
      <span>
        <Badge tone={tone}>{words}</Badge> {reason && <span class="soft">{visible(reason)}</span>}
      </span>
    </li>
  );
}
