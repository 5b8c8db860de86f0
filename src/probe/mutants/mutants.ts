import { checkoutBuild, prepareBuild } from "../../builds/prepare.ts";
import { type BuildRef, isScript } from "../../core/model/build.ts";
import { UserError } from "../../core/model/errors.ts";
import { plural } from "../../core/text/words.ts";
import { reported } from "../../core/verdict/report-of.ts";
import type { TestCommand } from "../job/command.ts";
import { type PageChoice, withProbePages } from "../job/pages.ts";
import { withScratch } from "../job/scratch.ts";
import type { ProbeOptions, ProbeSubject } from "../job/subject.ts";
import type { FaultSpec } from "../rules/mutants.ts";
import { type MutantsReport, mutantsReport } from "../rules/mutants.ts";
import { CannotTell } from "../rules/report.ts";
import { tryByCommand } from "./by-command.ts";
import { tryByPages } from "./by-pages.ts";
import { listMutants } from "./mutate.ts";
import { writeOffers } from "./offers.ts";
import { changesSince, plantFault } from "./plant.ts";
import type { Trials, Tried } from "./trials.ts";

export interface MutantsRequest extends PageChoice {
  command?: TestCommand;
  /** Replaces `parser.include`. */
  include?: string[];
  changed?: string;
  faults: FaultSpec[];
  faultsOnly?: boolean;
  jobs?: number;
  /** The folder that gets the offered cases. */
  out?: string;
}

export async function probeMutants(
  whole: ProbeSubject,
  ref: BuildRef,
  request: MutantsRequest,
  options: ProbeOptions,
): Promise<MutantsReport> {
  const { command, include = whole.builds.parser.include } = request;
  const subject = { ...whole, builds: { ...whole.builds, parser: { ...whole.builds.parser, include } } };
  if (!command && subject.builds.parser.command) {
    throw new UserError(
      "Mutants are planted through an adapter, and this parser is a command. Name its tests with --command.",
    );
  }

  options.onProgress("Listing the mutants", 0, 0);
  const source = await checkoutBuild(ref, subject.builds);
  const changes = request.changed === undefined ? undefined : await changesSince(subject, request.changed, source);
  const scripts = request.faultsOnly
    ? []
    : source.code.filter((file) => isScript(file) && (changes?.files.has(file) ?? true));
  const { files, spared } = include ? { files: scripts, spared: [] } : likelyParserCode(scripts, command);
  const { mutants, ignored, switched, unreadable } = listMutants(source.root, files, changes?.has);
  const faults = request.faults.map((fault) => plantFault(fault, source));

  const reasons = unreadable.map(
    (file) => `${file} cannot be mutated, since it does not parse. Mend it, or leave it out with --include.`,
  );
  const reportOf = (tried: Tried) =>
    mutantsReport(reported(ref), { ...tried, ignored, reasons, notes: [...tried.notes, ...spared] });
  if (mutants.length + faults.length === 0) {
    if (changes?.isEmpty && source.code.length > 0) return reportOf({ check: "nothing", results: [], notes: [] });
    const where = changes
      ? `on the lines that changed since ${request.changed}`
      : `in ${include?.join(", ") ?? "the build"}`;
    throw new CannotTell(
      reasons[0] ?? `There is nothing to mutate ${where}. Name the files with --include, or write a fault.`,
    );
  }

  const build = await prepareBuild(ref, subject.builds);
  return withScratch(subject.builds, async (scratch) => {
    const plain = mutants.map(({ edit: _, ...mutant }) => mutant);
    const trials: Trials = { build, scratch, switched, mutants: plain, faults, jobs: request.jobs, ...options };
    if (command) return reportOf(await tryByCommand(trials, command, subject.builds));
    return withProbePages(subject, ref, request, scratch, async (probePages) => {
      const report = reportOf(await tryByPages(trials, probePages));
      if (request.out) await writeOffers(probePages, report.offers, request.out);
      return report;
    });
  });
}

/** Where nobody said which files are meant: not the rest of a monorepo, and not the `check.js` of `node check.js`. */
function likelyParserCode(scripts: string[], command: TestCommand | undefined): { files: string[]; spared: string[] } {
  const words = command?.line.split(/[\s"';&|=]+/).map((word) => word.replace(/^\.\//, "")) ?? [];
  const outside = scripts.filter((file) => file.startsWith("../"));
  const named = scripts.filter((file) => words.includes(file));
  const spared = [
    ...(outside.length > 0 ? [`${plural(outside.length, "file")} outside the parser's folder`] : []),
    ...named.map((file) => `${file}, which the command names`),
  ];
  return {
    files: scripts.filter((file) => !file.startsWith("../") && !named.includes(file)),
    spared: spared.map((what) => `Not mutated: ${what}. Choose the files with --include.`),
  };
}
