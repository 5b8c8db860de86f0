import { onTestFinished } from "vitest";
import { recordLines } from "../../../src/core/release/listing.ts";
import { openContext } from "../../../src/jobs/context.ts";
import { LocalExecutor } from "../../../src/jobs/parsing/executor.ts";
import { promote } from "../../../src/jobs/release/promote.ts";
import { emitPatch } from "../../../src/jobs/release/read-patch.ts";
import { currentRecords } from "../../../src/jobs/release/records.ts";
import { accept } from "../../../src/jobs/review/accept.ts";
import { importPaths } from "../../../src/jobs/snapshots/import.ts";
import { finishedSweep } from "../../../src/jobs/sweep/finished.ts";
import { sweepNow } from "../../../src/jobs/sweep/sweep.ts";
import { Folder, parseJsonLines } from "../../support/folder.ts";
import { Project, parserWith } from "../../support/project.ts";

/** The files of a parser that gives each row these fields. */
export const reading = (fields) => ({ "parse.mjs": parserWith(`return rows.map((row) => ({ ...row, ${fields} }));`) });

/** A scraper whose jobs run in this process. */
export class OpenProject extends Project {
  async open(environment = {}) {
    this.context = {
      ...(await openContext(this.at("sweepgate.yaml"), { ...process.env, ...environment })),
      by: "tester",
    };
    this.executor = new LocalExecutor(this.context);
    onTestFinished(() => this.executor.close());
    return this;
  }

  capture(source, day, rows) {
    const paths = [new Folder({ "list.json": JSON.stringify(rows) }).path];
    const at = Date.UTC(2026, 7, day);
    return importPaths(this.context, { paths, source, at, baseUrl: `https://${source}.example/` });
  }

  swept(baseline, candidate = "HEAD") {
    return sweepNow(this.context, this.executor, { trigger: "cli", baseline, candidate });
  }

  async accept({ id }) {
    return (await accept(this.context, finishedSweep(this.context, id), { ids: [], reason: "Wanted" })).report;
  }

  promote({ id }, request?) {
    return promote(this.context, finishedSweep(this.context, id), request);
  }

  async patch(number, delisted = false) {
    let text = "";
    await emitPatch(this.context, number, delisted, (piece) => {
      text += piece;
    });
    return parseJsonLines(text);
  }

  async records(request = {}) {
    const { pages, unread } = await currentRecords(this.context, this.executor, request);
    return { lines: parseJsonLines([...pages].map(recordLines).join("")), unread };
  }
}
