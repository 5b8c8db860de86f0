import { existsSync } from "node:fs";
import { join } from "node:path";
import { type GoldenCase, isActive } from "../../core/golden/case.ts";
import type { BuildRef } from "../../core/model/build.ts";
import { groupBy } from "../../core/model/collections.ts";
import { UserError } from "../../core/model/errors.ts";
import type { Page } from "../../core/model/page.ts";
import { pageKey } from "../../core/model/page.ts";
import type { Snapshot } from "../../core/model/snapshot.ts";
import type { SweepRequest } from "../../core/model/sweep.ts";
import { selectSnapshots } from "../../core/verdict/selection.ts";
import type { Context } from "../../jobs/context.ts";
import { configuredSet, setInBuild, stageCases } from "../../jobs/golden/cases.ts";
import { requireAdapter } from "../../jobs/parsing/executor.ts";
import { pagesOf } from "../../jobs/parsing/pages.ts";
import { holdingsOf } from "../../jobs/sweep/holdings.ts";
import { databaseName, openStore } from "../../store/store.ts";
import { CannotTell } from "../rules/report.ts";
import type { Scratch } from "./scratch.ts";
import type { ProbeSubject } from "./subject.ts";

export interface PageChoice extends Pick<SweepRequest, "sources" | "latest"> {
  /** Without it, both. */
  against?: "golden" | "snapshots";
}

export interface GoldenInput {
  page: Page;
  cases: GoldenCase[];
}

export interface SnapshotInput {
  page: Page;
  snapshot: Snapshot;
}

/** What a parser is probed on when there is no command. */
export interface ProbePages {
  context: Context;
  golden: GoldenInput[];
  /** The newest first. */
  snapshots: SnapshotInput[];
}

export async function withProbePages<T>(
  { config, builds }: ProbeSubject,
  ref: BuildRef,
  choice: PageChoice,
  scratch: Scratch,
  work: (probePages: ProbePages) => Promise<T>,
): Promise<T> {
  if (!config) {
    throw new UserError(
      'There is no sweepgate.yaml with a parser here. Name your tests, as in --command "npm test", or run `sweepgate init`.',
    );
  }
  // A project that has no store yet is not given one.
  const store = openStore(existsSync(join(config.store, databaseName)) ? config.store : scratch.newPath("store"));
  const context = { config, store, environment: builds.environment };
  try {
    requireAdapter(context);
    const golden = choice.against === "snapshots" ? [] : await goldenPages(context, ref);
    const snapshots = choice.against === "golden" ? [] : await snapshotPages(context, choice);
    if (golden.length + snapshots.length > 0) return await work({ context, golden, snapshots });
    const lacking = {
      golden: "labelled golden case",
      snapshots: "snapshot",
      both: "labelled golden case and no snapshot",
    };
    throw new CannotTell(
      `There is no ${lacking[choice.against ?? "both"]}. Run \`sweepgate capture\`, label some cases, or give a --command.`,
    );
  } finally {
    store.db.close();
  }
}

async function goldenPages(context: Context, ref: BuildRef): Promise<GoldenInput[]> {
  const set = configuredSet(context) ?? (await setInBuild(context, ref));
  const staged = await stageCases(context, set?.cases.filter(isActive) ?? []);
  return [...groupBy(staged, ({ page }) => pageKey(page)).values()].map((onPage) => ({
    page: onPage[0]?.page as Page,
    cases: onPage.map(({ golden }) => golden),
  }));
}

async function snapshotPages(context: Context, { sources, latest }: PageChoice): Promise<SnapshotInput[]> {
  const request: SweepRequest = { trigger: "cli", sources, latest };
  const { chosen } = selectSnapshots(await holdingsOf(context, request), request);
  const snapshots = chosen.map(({ snapshot }) => snapshot).sort((a, b) => b.capturedAt - a.capturedAt);
  const pages = await pagesOf(context, snapshots);
  return snapshots.map((snapshot, index) => ({ snapshot, page: pages[index] as Page }));
}
