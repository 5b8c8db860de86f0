import type { Logger } from "pino";
import type { Job, JobKind } from "../../core/model/job.ts";
import type { Progress } from "../../core/model/sweep.ts";
import type { Context } from "../context.ts";
import type { Executor } from "../parsing/executor.ts";
import type { Settings } from "./settings.ts";

/** What the daemon's jobs work with. */
export interface Service extends Context {
  settings: Settings;
  log: Logger;
  /** Replaces `config` if it has changed where it is kept. It never fails: the last good one stays. */
  refreshConfig?: (options?: { briefly: boolean }) => Promise<void>;
}

/** One try at some jobs of one kind. Only captures come several at once. */
export interface Attempt extends Service {
  jobs: [Job, ...Job[]];
  executor: Executor;
  signal: AbortSignal;
  onProgress: (sweep: string, progress: Progress) => void;
}

export interface Handler {
  /** It judges what was pushed, which may have come with a new config. */
  needsNewestConfig?: boolean;
  /** May be called again after a fault at any point. */
  run(attempt: Attempt): Promise<void>;
  /** Alerts on a job that will not be tried again. */
  giveUp(attempt: Attempt, why: string): void;
}

export type Handlers = Record<JobKind, Handler>;
