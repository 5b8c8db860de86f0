import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { BuildRef } from "../../core/model/build.ts";
import { BuildError } from "../../core/model/errors.ts";
import { reported } from "../../core/verdict/report-of.ts";
import { probeMarkdown } from "../render/render.ts";
import type { ProbeReport } from "../render/sections.ts";
import { CannotTell } from "../rules/report.ts";

/** A probe that cannot tell still reports, but with no score. */
export async function orInconclusive(
  probe: ProbeReport["probe"],
  ref: BuildRef,
  work: Promise<ProbeReport>,
): Promise<ProbeReport> {
  try {
    return await work;
  } catch (error) {
    if (!(error instanceof CannotTell || error instanceof BuildError)) throw error;
    const headline = probe === "mutants" ? "There is no score." : "Nothing was checked.";
    const reasons = [error.message.trimEnd()];
    return {
      format: 1,
      probe,
      verdict: "inconclusive",
      headline,
      reasons,
      notes: [],
      build: reported(ref),
      stopped: true,
    };
  }
}

export async function writeProbeReport(report: ProbeReport, folder: string): Promise<void> {
  await writeFile(join(folder, "REPORT.md"), probeMarkdown(report));
  await writeFile(join(folder, "report.json"), `${JSON.stringify(report, null, 2)}\n`);
}
