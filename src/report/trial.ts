import { DateTime } from "luxon";
import { showValue } from "../core/model/change.ts";
import { isEmpty, type Json } from "../core/model/json.ts";
import { type Parsed, unfollowedIn } from "../core/model/outcome.ts";
import type { Trial } from "../core/model/trial.ts";
import { outputField, recordsByOutput } from "../core/programs/outputs.ts";
import { recordFields } from "../core/suggest/key.ts";
import * as say from "../core/text/phrases.ts";
import { clip, listSome, plural, shortId, visible } from "../core/text/words.ts";
import { renderTable } from "./table.ts";
import { type Colors, indent } from "./terminal.ts";

const mostRows = 20;
const mostOutputs = 5;
const longestCell = 300;
const longestMessage = 500;

/** The records as a table that fits `room` columns, then what to mend or add. */
export function renderTrial(trial: Trial, colors: Colors, room: number): string {
  const { quarantined } = trial.page;
  const warnings = [...(quarantined ? [`A capture quarantines this page: ${quarantined}.`] : []), ...trial.warnings];
  const sections = [
    heading(trial).map(visible),
    outcomeLines(trial, colors, room),
    printsLines(trial.outcome.prints).map(visible),
    unansweredLines(trial).map(visible),
    unfollowedLines(trial).map(visible),
    warnings.map((warning) => colors.yellow(visible(warning))),
    suggestionLines(trial).map(visible),
  ];
  return sections
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join("\n"))
    .join("\n\n");
}

function heading({ build, page }: Trial): string[] {
  const from = { snapshot: `snapshot ${shortId(page.snapshot ?? "")}`, fetch: "fetched now, not stored" };
  const clock = DateTime.fromISO(page.now, { zone: page.timezone, locale: "en" }).toFormat("yyyy-MM-dd HH:mm");
  return [
    `Code   ${say.buildName(build)}`,
    `Page   ${page.url} (${{ ...from, fixture: "saved page", file: "file" }[page.from]}${page.madeUp ? ", with a made-up edit" : ""}; source ${page.source})`,
    `Clock  ${clock} in ${page.timezone}`,
  ];
}

function outcomeLines({ outcome, failedLine, page }: Trial, colors: Colors, room: number): string[] {
  if (outcome.kind === "records") return outputLines(outcome, colors, room);
  if (outcome.kind === "unsupported") {
    return [visible(`This build has no parser for the source ${page.source}. Name another with --source or --build.`)];
  }
  const place = outcome.at ? [`at ${outcome.at}`, ...indent(failedLine ? [clip(failedLine, 200)] : [])] : [];
  const message = clip(outcome.message, longestMessage).split(/\r?\n/);
  return [
    colors.red(page.isRecording ? "The run failed." : "The parser failed."),
    ...indent([...message, ...place].map(visible)),
  ];
}

/** A program's outputs have different fields, so each gets a table, the largest first. */
function outputLines(parsed: Parsed, colors: Colors, room: number): string[] {
  const outputs = [...recordsByOutput(parsed.records, [])].sort(([, a], [, b]) => b.length - a.length);
  if (outputs.length < 2) return recordLines(parsed, colors, room);
  const tables = outputs.slice(0, mostOutputs).flatMap(([name, named]) => {
    const records = named.map((record) => {
      const { [outputField]: _, ...own } = Object(record);
      return own;
    });
    return ["", colors.cyan(visible(name)), ...recordLines({ ...parsed, records }, colors, room)];
  });
  const more = outputs.length - mostOutputs;
  return [
    ...tables.slice(1),
    ...(more > 0 ? ["", `And ${plural(more, "more output")}. --json prints everything.`] : []),
  ];
}

function recordLines({ records, lone }: Parsed, colors: Colors, room: number): string[] {
  if (records.length === 0) {
    return ["0 records. Check that the adapter returns them, or set `allowEmpty: true` if the listing may be empty."];
  }
  const shown = records.slice(0, mostRows).map((record) => new Map(cellsOf(record)));
  const fields = [...new Set(shown.flatMap((record) => [...record.keys()]))];
  const names = fields.map((field) => visible(clip(field, longestCell)));
  const cells = shown.map((record) => fields.map((field) => showValue(record.get(field), longestCell)));
  const rows = lone ? [["field", "value"], ...names.map((name, n) => [name, cells[0]?.[n] ?? ""])] : [names, ...cells];
  const table = renderTable(rows.slice(0, 200), room);

  const hidden = lone ? names.slice(table.lines.length - 1) : names.slice(table.shown);
  const filled = new Set(records.flatMap(cellsOf).flatMap(([field, value]) => (isEmpty(value) ? [] : field)));
  const empty = lone ? [] : names.filter((_, n) => !filled.has(fields[n] ?? ""));
  const isCut = hidden.length > 0 || records.length > mostRows;
  const summary = [
    plural(records.length, "record") + (records.length > mostRows ? `, the first ${mostRows} shown` : ""),
    empty.length > 0 && `Empty in all: ${listSome(empty, 8)}`,
    hidden.length > 0 && `No room for ${listSome(hidden, 8)}`,
    isCut && "--json prints everything",
  ];
  const [head = "", ...body] = table.lines;
  return [colors.bold(head), ...body, "", `${summary.filter(Boolean).join(". ")}.`];
}

function cellsOf(record: Json): [string, Json][] {
  const fields = recordFields(record);
  return fields.length > 0 ? fields : [["value", record]];
}

export function printsLines(prints: string | undefined): string[] {
  return prints ? ["Its last output:", ...indent(prints.split("\n").slice(-mostRows))] : [];
}

function unansweredLines({ outcome: { unanswered: requests = [] }, page }: Trial): string[] {
  if (requests.length === 0) return [];
  return [
    `The parser made ${plural(requests.length, "request")} with no response, so a sweep would not compare this page.`,
    page.isRecording
      ? `Record it again with \`sweepgate capture ${page.source}\`, or give the source these lines (* matches any text):`
      : `Set \`record: true\` on the source ${page.source} and capture it, or give it these lines (* matches any text):`,
    ...indent(say.answerLines({ requests })),
  ];
}

function unfollowedLines({ outcome, page }: Trial): string[] {
  const requests = unfollowedIn(outcome);
  if (requests.length === 0) return [];
  return [
    `Not followed: ${plural(requests.length, "Request")}. A sweep compares where each leads, and does not run its callback.`,
    `To follow them, set \`record: true\` on the source ${page.source} and capture it, or give it these lines (* matches any text):`,
    ...indent(say.answerLines({ requests })),
  ];
}

function suggestionLines({ suggestions: { key, mustMatch } }: Trial): string[] {
  const word = (field: string) => (/^[a-z_][\w.-]*$/i.test(field) ? field : JSON.stringify(field));
  const lines = [
    ...(key ? [`key: [${key.map(word).join(", ")}]  # under parser: it tells these records apart`] : []),
    ...(mustMatch ? [`mustMatch: ${JSON.stringify(mustMatch)}  # on the source: it holds these records`] : []),
  ];
  return lines.length > 0 ? ["Suggested for sweepgate.yaml:", ...indent(lines)] : [];
}
