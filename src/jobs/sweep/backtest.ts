import { commitsOfRange } from "../../builds/history.ts";
import { dropOwnCopies } from "../../builds/prune.ts";
import { UserError } from "../../core/model/errors.ts";
import type { Finding } from "../../core/model/finding.ts";
import type { Report, Verdict } from "../../core/model/report.ts";
import { sweepAgain } from "../../core/text/commands.ts";
import { groupSize, groupSources } from "../../core/text/phrases.ts";
import { createSweep, deleteSweep, findSweep } from "../../store/sweeps.ts";
import type { Context } from "../context.ts";
import { buildContext } from "../parsing/builds.ts";
import { withLocalExecutor } from "../parsing/executor.ts";
import { runSweep } from "./sweep.ts";

/** How the gate would have treated one commit. `commit` is null for a range that names none. */
export interface BacktestRow {
  commit: string | null;
  subject: string;
  verdict: Verdict | "error";
  headline: string;
  /** Each group of side effects, in words. */
  changes: string[];
  findings: (Omit<Finding, "id" | "code" | "verdict"> & { code: string; verdict: Verdict | "error" })[];
}

/** Sweeps each first-parent commit of a range against its parent. It promotes nothing, and leaves no history. */
export async function* backtest(context: Context, range: string, signal?: AbortSignal): AsyncGenerator<BacktestRow> {
  const commits = await commitsOfRange(range, buildContext(context)).catch((error) => errorRow(null, range, error));
  if (!Array.isArray(commits)) return yield commits;
  if (commits.length === 0)
    yield errorRow(null, range, new UserError(`${range} holds no commit. Put the older one first.`));

  for (const { commit, parent, subject } of commits) {
    const id = createSweep(context.store, { trigger: "cli", baseline: parent, candidate: commit });
    let row: BacktestRow;
    try {
      if (!parent) throw new UserError("It is the first commit, and has no parent to be compared with.");
      // An executor holds on to its builds, and a revert would ask it for one that is dropped below.
      const report = await withLocalExecutor(context, (executor) => runSweep(context, executor, id, { signal }));
      row = rowOf(commit, subject, report);
    } catch (error) {
      signal?.throwIfAborted();
      row = errorRow(commit, subject, error);
    } finally {
      const { baseline, candidate } = findSweep(context.store, id);
      deleteSweep(context.store, id);
      // A month of checkouts would fill the disk. The candidate is the next commit's baseline.
      if (baseline && baseline.id !== candidate?.id) await dropOwnCopies(baseline, buildContext(context));
    }
    yield row;
  }
}

/** The sweep is deleted, so what is left to run is the same sweep again. */
function rowOf(commit: string, subject: string, report: Report): BacktestRow {
  const next = [sweepAgain({ ...report, candidate: { ...report.candidate, spec: commit.slice(0, 12) } })];
  const findings = report.findings.map(({ code, verdict, source, message, notSwept }) => ({
    code,
    verdict,
    source,
    message,
    next,
    notSwept,
  }));
  const changes = report.groups
    .filter(({ standing }) => standing === "sideEffect")
    .map((group) => `${group.title}: ${groupSize(group)} in ${groupSources(group)}`);
  return { commit, subject, verdict: report.verdict, headline: report.headline, changes, findings };
}

function errorRow(commit: string | null, subject: string, error: unknown): BacktestRow {
  if (!(error instanceof UserError)) throw error;
  const { message, errorCode: code } = error;
  return {
    commit,
    subject,
    verdict: "error",
    headline: message,
    changes: [],
    findings: [{ code, verdict: "error", source: null, message, next: [] }],
  };
}
