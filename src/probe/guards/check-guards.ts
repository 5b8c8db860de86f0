import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { globMatcher } from "../../builds/globs.ts";
import { checkoutBuild } from "../../builds/prepare.ts";
import { type BuildRef, isScript } from "../../core/model/build.ts";
import { reported } from "../../core/verdict/report-of.ts";
import type { ProbeSubject } from "../job/subject.ts";
import { type Guard, type GuardsReport, guardsReport, type Inspection } from "../rules/guards.ts";
import { Inspector } from "./inspect.ts";

export async function probeGuards(
  subject: ProbeSubject,
  ref: BuildRef,
  guards: readonly Guard[],
): Promise<GuardsReport> {
  const { root, files } = await checkoutBuild(ref, subject.builds);
  const scripts = Object.keys(files).filter(isScript).sort();
  const inspector = new Inspector((file) => {
    const exists = Object.hasOwn(files, file) && statSync(join(root, file), { throwIfNoEntry: false })?.isFile();
    return exists ? readFileSync(join(root, file), "utf8") : undefined;
  });

  const inspect = (guard: Guard): Inspection => {
    const chosen = scripts.filter(globMatcher(guard.files));
    const wanted = guard.files.filter((glob) => !glob.startsWith("!"));
    const sightings = chosen.map((file) => inspector.inspect(guard, file));
    return {
      guard,
      sightings: sightings.filter((sighting) => sighting !== undefined),
      unmatched:
        chosen.length > 0 ? wanted.filter((glob) => !chosen.some(globMatcher([glob]))) : [guard.files.join(", ")],
      unparsed: chosen.filter((_, index) => sightings[index] === undefined),
    };
  };
  return guardsReport(reported(ref), guards.map(inspect));
}
