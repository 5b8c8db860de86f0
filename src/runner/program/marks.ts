import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { isScript } from "../../core/model/build.ts";
import { entryOf } from "../../core/model/collections.ts";
import { comparePositions, type Hits, holds, type Point } from "../../core/model/coverage.ts";
import { pathFrom } from "../../system/paths.ts";
import { takeObservations } from "../child/observations.ts";
import { Sources } from "../child/sources.ts";
import { countersName, type Ran, type Reply, type RunProgram } from "../protocol.ts";
import type { Scratch } from "./scratch.ts";

/** A line that one of the program's processes adds to the file `reports`. */
export interface ProcessNote {
  hits?: Hits;
  /** From Python, which counts a file as it loads it. */
  points?: Record<string, Point[]>;
  loaded?: string[];
  readsClock?: boolean;
}

/** Which of a program's code ran, in whichever of its processes and pages. */
export class Marks {
  /** For each file's place in the build's list, the function that counts its `?.`. A browser needs it beside the code. */
  readonly chainHelpers: Record<number, string> = {};
  readonly #build: RunProgram["build"];
  readonly #reports: string;
  readonly #points = new Map<string, Point[]>();
  readonly #hits = new Map<string, Set<number>>();

  /** Scripts get their counters on disk, so it does not matter what loads them. */
  constructor(build: RunProgram["build"], scratch: Scratch) {
    this.#build = build;
    this.#reports = scratch.at("reports");
    if (!build.instrument) return;
    const { root, top } = scratch;
    const sources = new Sources({ ...build, root, top, adapter: "", packageName: null });
    const [code, files] = [new Set(build.code), new Set(build.files)];
    const isWanted = (name: string) => isScript(name) && (code.has(name) || !files.has(name));
    const counted = scratch
      .files()
      .filter((path) => isWanted(pathFrom(root, path)))
      .map((path) => [path, sources.textOf(path)] as const);
    for (const [path, text] of counted) {
      if (text === undefined) continue;
      sources.noteLoaded(path);
      const points = Object.entries(takeObservations().points ?? {});
      for (const [name, own] of points) this.#points.set(name, own);
      writeFileSync(
        path,
        this.#forProgram(
          text,
          points.map(([name]) => build.files.indexOf(name)),
        ),
      );
    }
  }

  /** `marks` are as a page sends them: "3.14,3.15". */
  addFromPage(marks: string): void {
    for (const [, file, point] of marks.matchAll(/(\d+)\.(\d+)/g))
      this.#add(this.#build.files[Number(file)] ?? "", [Number(point)]);
  }

  take(): Pick<Reply, "hits" | "observed" | "clockReads"> & Pick<Ran, "isHooked"> {
    const lines = existsSync(this.#reports) ? readFileSync(this.#reports, "utf8").match(/^\{.*\}$/gm) : [];
    const reports: ProcessNote[] = (lines ?? []).map((line) => JSON.parse(line));
    for (const { hits = {}, points = {}, loaded = [] } of reports) {
      for (const [name, own] of Object.entries(points))
        if (!this.#points.get(name)?.length) this.#points.set(name, own);
      for (const name of [...loaded, ...Object.keys(points)]) this.#add(name, []);
      for (const [name, own] of Object.entries(hits)) this.#add(name, own);
    }
    const points = Object.fromEntries([...this.#hits.keys()].map((name) => [name, this.#points.get(name) ?? []]));
    return {
      hits: this.#build.instrument ? this.#hitsWhere(false) : undefined,
      observed: { points, atImport: this.#hitsWhere(true) },
      clockReads: { all: reports.filter(({ readsClock }) => readsClock).length },
      isHooked: reports.length > 0,
    };
  }

  #add(name: string, points: number[]): void {
    const own = entryOf(this.#hits, name, () => new Set<number>());
    for (const point of points) own.add(point);
  }

  /** A script does all its work as it loads. So here, what stands in no function is what ran at import. */
  #hitsWhere(isAtTop: boolean): Hits {
    const entries = [...this.#hits].map(([name, hit]): [string, number[]] => {
      const points = this.#points.get(name) ?? [];
      const functions = points.filter(({ kind }) => kind === "function");
      // In `const read = () => ...`, the statement that makes the function starts with it.
      const isInFunction = ({ start }: Point) =>
        functions.some((outer) => holds(outer, start) && comparePositions(outer.start, start) < 0);
      const standsAtTop = (point?: Point) =>
        (point?.kind === "statement" || point?.kind === "arm") && !isInFunction(point);
      return [name, [...hit].filter((index) => standsAtTop(points[index]) === isAtTop).sort((a, b) => a - b)];
    });
    return Object.fromEntries(entries.filter(([, own]) => own.length > 0));
  }

  #forProgram(text: string, files: number[]): string {
    const helper = /^function _\$gc\(.*/m.exec(text)?.[0];
    for (const file of helper ? files : []) this.chainHelpers[file] = helper as string;
    const noteLoaded = files.map((file) => `${countersName}[${file}].isLoaded=1;`).join("");
    // A compiler must not stumble over the counters' name.
    return text.replace(`${countersName}.enter();`, () => noteLoaded).replace(/^(#!.*\n)?/, "$&// @ts-nocheck\n");
  }
}
