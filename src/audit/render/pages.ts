import { clip, formatCount, shortId, visible } from "../../core/text/words.ts";
import type { Box } from "../rules/reading.ts";
import {
  type AuditedPage,
  type AuditedSource,
  type AuditFinding,
  type AuditReport,
  countAll,
  describeSighting,
  findingKinds,
  type Sighting,
} from "../rules/report.ts";
import { type Html, html, htmlPage } from "./html.ts";
import { coverageOf, fieldsOf, kindMeanings } from "./words.ts";

/** The report's front page: every finding, then every source. */
export function indexPage(report: AuditReport): string {
  const { verdict, headline, build, readers, at, findings, sources, skipped } = report;
  const sections = findingKinds.map((kind) => {
    const some = findings.filter((finding) => finding.kind === kind);
    return (
      some.length > 0 &&
      html`<h2 class="${kind}">${kind[0]?.toUpperCase()}${kind.slice(1)} (${formatCount(some.length)})</h2>
<p class="soft">${kindMeanings[kind]}</p>${some.map((finding) => findingCard(report, finding, ""))}`
    );
  });
  return htmlPage(
    `Audit: ${headline}`,
    html`<span class="tag ${verdict}">Audit: ${verdict}</span><h1>${headline}</h1>
<p class="soft">${at}. Build ${build.spec} (${shortId(build.commit ?? build.id)}). Read by ${readers.first}, checked by ${readers.second}.</p>
<p class="soft">${coverageOf(report.counts).join(" ")}</p>
${sections}
<h2>Sources</h2><div class="scroll"><table>
<tr><th>Source</th>${[...findingKinds, "matched", "items", "records", "pages"].map((name) => html`<th>${name}</th>`)}</tr>
${sources.map((source) => sourceRow(source, findings))}</table></div>
${skipped.map(({ source, reason }) => html`<p class="soft">Not audited: ${source}. ${reason}</p>`)}`,
  );
}

/** One source: its findings, and each page's screenshot with a frame around every item. */
export function sourcePage(report: AuditReport, source: AuditedSource): string {
  const findings = report.findings.filter((finding) => finding.source === source.id);
  return htmlPage(
    `Audit of ${source.id}`,
    html`<a href="../index.html">All sources</a><h1>${source.id}</h1>
<p class="soft">${fieldsOf(source.fields)} ${coverageOf(countAll([source], findings)).join(" ")}</p>
${findings.map((finding) => findingCard(report, finding, "../"))}
${source.pages.map((page) => pageSection(page, findings))}`,
  );
}

/** A page's HTML as text, with each finding's title marked. The page itself would run its scripts when opened. */
export function markupPage(page: AuditedPage, text: string, findings: AuditFinding[]): string {
  const marks = findings
    .map(({ id, title = "" }) => ({ id, ...locate(text, title) }))
    .filter(({ start }) => start >= 0)
    .sort((a, b) => a.start - b.start);
  let done = 0;
  const pieces = marks.map(({ id, start, end }) => {
    const [before, marked] = [text.slice(done, start), text.slice(Math.max(done, start), end)];
    done = Math.max(done, end);
    return html`${before}<mark id="${id}">${marked}</mark>`;
  });
  return htmlPage(
    `HTML of ${page.url}`,
    html`<a href="index.html">Back</a><h1>HTML of page ${page.number}</h1>
<p class="soft">${visible(page.url)} · <a href="../${page.html}">the exact bytes</a></p><pre>${pieces}${text.slice(done)}</pre>`,
  );
}

export function markupPathOf(page: AuditedPage): string {
  return page.html.replace(/\.html\.txt$/, ".source.html");
}

/** Markup and entities may stand between a title's words, so its longest word stands in for it. */
function locate(text: string, title: string): { start: number; end: number } {
  const words = title.split(/[\s&<>"']+/).sort((a, b) => b.length - a.length);
  const found = [title, ...words].find((part) => part.length > 1 && text.includes(part));
  return found ? { start: text.indexOf(found), end: text.indexOf(found) + found.length } : { start: -1, end: -1 };
}

function sourceRow(source: AuditedSource, all: AuditFinding[]): Html {
  const findings = all.filter((finding) => finding.source === source.id);
  const counts = countAll([source], findings);
  const numbers = [...findingKinds.map((kind) => counts[kind]), counts.matched, counts.items, counts.records];
  return html`<tr><td><a href="${source.id}/index.html">${source.id}</a></td>
${[...numbers, source.pages.length].map((number) => html`<td>${formatCount(number)}</td>`)}</tr>`;
}

/** `top` leads from the page that it is on to the report's folder. */
function findingCard({ sources, readers }: AuditReport, finding: AuditFinding, top: string): Html {
  const { id, kind, source, title, detail, first, second, record, box, command, modelLabelled } = finding;
  const page = sources.find((each) => each.id === source)?.pages.find(({ number }) => number === finding.page);
  const shot = `${top}${source}/index.html#${box ? `at-${id}` : `page-${finding.page}`}`;
  return html`<article class="${kind}" id="${id}"><div>
<span class="tag">${kind}</span> <span class="soft">${source}${page && `, page ${page.number}`}${modelLabelled && " · model-labelled"}</span>
<h3>${title === undefined ? "The whole page" : visible(clip(title, 300)) || "(no title)"}</h3><p>${visible(detail)}</p>
<dl>${sighting(readers.first, first)}${sighting(readers.second, second)}</dl>
${record !== undefined && html`<details><summary>The record</summary><pre>${clip(JSON.stringify(record, null, 2), 5000)}</pre></details>`}
${page && html`<p><a href="${shot}">Screenshot</a> · <a href="${top}${markupPathOf(page)}#${id}">HTML</a></p>`}
${command && html`<pre class="command">${command}</pre>`}</div>
${page && box && html`<a href="${shot}" aria-label="The item in the screenshot">${picture(page, top, margined(box), frame(kind, box))}</a>`}
</article>`;
}

function sighting(reader: string, seen: Sighting | undefined): Html | undefined {
  return seen && html`<dt>${reader} read</dt><dd>${visible(describeSighting(seen))}</dd>`;
}

function pageSection(page: AuditedPage, inSource: AuditFinding[]): Html {
  const { number, url, width, height, matches, elsewhere } = page;
  const findings = inSource.filter((finding) => finding.page === number);
  const matched = matches.map(({ title }) => title);
  const frames = html`${matches.map(({ box }) => box && frame("match", box))}${findings.map(({ kind, box }) => box && frame(kind, box))}`;
  const anchors = findings.map(
    ({ id, box }) => box && html`<span class="anchor" id="at-${id}" style="top: ${(box.y / height) * 100}%"></span>`,
  );
  return html`<h2 id="page-${number}">Page ${number}</h2>
<p class="soft">${visible(url)} · <a href="../${page.screenshot}">PNG</a> · <a href="../${markupPathOf(page)}">HTML</a></p>
${titleList("Matched", matched)}${titleList("In other lists, not compared", elsewhere)}
<div class="shot">${anchors}${picture(page, "../", { x: 0, y: 0, width, height }, frames)}</div>`;
}

function titleList(heading: string, titles: string[]): Html | false {
  const items = titles.map((title) => html`<li>${visible(clip(title, 300))}</li>`);
  return (
    titles.length > 0 && html`<details><summary>${heading} (${titles.length})</summary><ol>${items}</ol></details>`
  );
}

/** A part of the screenshot, with frames drawn over it. */
function picture(page: AuditedPage, top: string, { x, y, width, height }: Box, frames: Html): Html {
  return html`<svg ${height === page.height && html`class="whole"`} viewBox="${x} ${y} ${width} ${height}" role="img">
<image href="${top}${page.screenshot}" width="${page.width}" height="${page.height}"/>${frames}</svg>`;
}

function frame(kind: string, box: Box): Html {
  const { x, y, width, height } = margined(box, 6);
  return html`<rect class="${kind}" x="${x}" y="${y}" width="${width}" height="${height}" rx="4"/>`;
}

function margined({ x, y, width, height }: Box, margin = 16): Box {
  return { x: x - margin, y: y - margin, width: width + 2 * margin, height: height + 2 * margin };
}
