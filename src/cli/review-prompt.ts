import { createInterface } from "node:readline/promises";
import { choose } from "../core/intents/choice.ts";
import { waivableIn } from "../core/intents/waivable.ts";
import { UserError } from "../core/model/errors.ts";
import type { Report } from "../core/model/report.ts";
import { visible } from "../core/text/words.ts";
import { groupLines } from "../report/terminal.ts";
import { remark } from "./output.ts";
import { colors } from "./sweep-output.ts";

/** Shows each group and doubt, and asks. With `chosen`, only the reason is left to ask for. */
export async function askWhatToAccept(report: Report, chosen: string[] | undefined, given: string | undefined) {
  // It throws if there is nothing to ask about.
  choose(report, chosen ?? []);
  return withQuestions(async (ask) => {
    const ids = chosen ?? (await walk(report, ask));
    if (!chosen && ids.length === 0) throw new UserError("Nothing was accepted.");
    let reason = given ?? "";
    while (reason.trim() === "") reason = await ask("Why are these changes wanted? ");
    return { ids, reason };
  });
}

export async function confirmRelease(): Promise<void> {
  const answer = await withQuestions((ask) => ask("Accept, and release it if it then passes? [y/N] "));
  if (!/^y(es)?$/i.test(answer.trim())) throw new UserError("Nothing was accepted.");
}

type Ask = (question: string) => Promise<string>;

export function withQuestions<T>(work: (ask: Ask) => Promise<T>): Promise<T> {
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const ended = new AbortController();
  terminal.once("close", () => ended.abort());
  const ask: Ask = (question) =>
    terminal.question(question, { signal: ended.signal }).catch(() => {
      throw new UserError("Stopped. Nothing was accepted.");
    });
  return work(ask).finally(() => terminal.close());
}

async function walk(report: Report, ask: Ask): Promise<string[]> {
  const { groups, doubts } = waivableIn(report);
  const items = [
    ...groups.map((group) => ({ id: group.id, lines: groupLines(report, group, colors, group.examples) })),
    ...doubts.map(({ id, message }) => ({ id, lines: [visible(message)] })),
  ];
  const accepted: string[] = [];
  for (const [index, { id, lines }] of items.entries()) {
    remark(["", colors.dim(`${index + 1} of ${items.length}`), ...lines].join("\n"));
    let answer = "";
    while (!/^(y|yes|n|no|q)$/.test(answer))
      answer = (await ask("Accept? [y]es, [n]o, [q] no to all the rest: ")).trim().toLowerCase();
    if (answer === "q") break;
    if (answer.startsWith("y")) accepted.push(id);
  }
  return accepted;
}
