import { stripVTControlCharacters } from "node:util";
import type { Command } from "commander";
import { type WrittenProgram, writeProgram } from "../config/edit.ts";
import { isComparable } from "../core/model/trial.ts";
import { formatCount, listSome, plural, shellWord, visible } from "../core/text/words.ts";
import { type Elsewhere, type FirstRecording, recordFirst } from "../jobs/setup/first-recording.ts";
import { printsLines, renderTrial } from "../report/trial.ts";
import { withContext } from "./context.ts";
import { interruptSignal } from "./interrupt.ts";
import { print, remark } from "./output.ts";
import { withQuestions } from "./review-prompt.ts";
import { colors } from "./sweep-output.ts";

const mostOutputsShown = 12;

/** Makes a program's first capture, and says what it found. */
export async function recordAndReport(
  command: Command,
  configFile: string,
  written: WrittenProgram,
  sweepgate: string,
): Promise<void> {
  const signal = interruptSignal();
  const asked = new Set<string>();
  const allow = (tried: Elsewhere) => askAbout(tried.filter(({ host }) => !asked.has(host) && asked.add(host)));
  const onPrint = (text: string) =>
    process.stderr.write(colors.dim(stripVTControlCharacters(text).split("\n").map(visible).join("\n")));
  for (let program = written; ; ) {
    const hosts = listSome(program.hosts, 8) || "no host yet";
    remark(`\n${visible(`Running \`${program.run}\`, which may reach ${hosts}.`)}`);
    const result = await withContext(command, (context) =>
      recordFirst(context, program.id, { signal, onPrint, allow }),
    );
    if ("capture" in result) return report(result, program, sweepgate);
    program = { ...program, hosts: [...program.hosts, ...result.allowed] };
    writeProgram(configFile, program);
  }
}

async function askAbout(tried: Elsewhere): Promise<string[]> {
  if (tried.length === 0 || !(process.stdin.isTTY && process.stderr.isTTY)) return [];
  remark(
    "\nAllow the sites that it scrapes. Do not allow a chat or a database: what it sends there is compared, and never sent.",
  );
  return withQuestions(async (ask) => {
    const allowed: string[] = [];
    for (const { host, methods } of tried)
      if (/^y(es)?$/i.test((await ask(visible(`May it reach ${host} (${methods.join(", ")})? [y/N] `))).trim()))
        allowed.push(host);
    return allowed;
  });
}

function report(
  { capture, elsewhere, replay, outputs, key }: FirstRecording,
  program: WrittenProgram,
  sweepgate: string,
): void {
  const initWith = (hosts: string[], stopWhenIdle = program.stopWhenIdle) => {
    const flags = [
      `--source ${shellWord(program.id)}`,
      ...[...program.hosts, ...hosts].map((host) => `--allow ${shellWord(host)}`),
    ];
    return `${sweepgate} init ${flags.join(" ")}${stopWhenIdle ? ` --stop-when-idle ${stopWhenIdle}` : ""} -- ${shellWord(program.run)}`;
  };
  const read = elsewhere.filter(({ methods }) => methods.includes("GET")).map(({ host }) => host);
  const keptFrom = elsewhere.map(({ host, methods }) => `${host} (${methods.join(", ")})`);
  const onHosts = [
    ...(keptFrom.length > 0 ? [`Sweepgate itself answered for ${listSome(keptFrom, 8)}, and sent nothing there.`] : []),
    ...(read.length > 0 ? [`If it scrapes ${read.length > 1 ? "those" : "that"}: ${initWith(read)}`] : []),
  ];
  const lines = (all: string[]) => print(["", ...all].map(visible).join("\n"));
  if (program.hosts.length === 0 && read.length > 0) {
    lines([
      "No site is allowed yet, so nothing was sent. Allow those that it scrapes, and not a chat or a database:",
      initWith(read),
    ]);
  } else if (!replay) {
    const next = capture.error?.includes("stopWhenIdle") ? initWith([], "20s") : initWith([]);
    lines([
      `No snapshot was taken: ${capture.error}.`,
      ...printsLines(capture.prints),
      ...onHosts,
      ...(elsewhere.length > 0
        ? ["If it needs a certain answer from there, give that under the source's `responses`."]
        : []),
      ...(read.length > 0 ? [] : [`Then run: ${next}`]),
    ]);
  } else if (!isComparable(replay) || outputs.length === 0) {
    lines(["The snapshot is stored, but a sweep could not compare it.", ...onHosts, ""]);
    print(renderTrial(replay, colors, process.stdout.columns || 120));
  } else {
    const width = Math.max(...outputs.map(({ records }) => formatCount(records).length));
    lines([
      `Stored ${plural(capture.pages[0]?.responses.length ?? 0, "response")} as a snapshot. With no network, it gives these records:`,
      ...outputs
        .slice(0, mostOutputsShown)
        .map(({ name, records }) => `  ${formatCount(records).padStart(width)}  ${name}`),
      ...(outputs.length > mostOutputsShown
        ? [`  and ${plural(outputs.length - mostOutputsShown, "more output")}`]
        : []),
      ...(outputs.length > 1 ? ["All are compared. To compare fewer, list them under the source's `records`."] : []),
      ...(key ? [`They are told apart by ${key.join(" and ")}, which is now \`parser.key\`.`] : []),
      ...(capture.doubt ? [`${capture.doubt}.`] : []),
      ...onHosts,
      "",
      `See them: ${sweepgate} try ${shellWord(program.id)}`,
      `Edit your scraper, then run: ${sweepgate} sweep`,
    ]);
    return;
  }
  process.exitCode = 2;
}
