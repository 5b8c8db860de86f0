import { auditJob } from "../audit/job/scheduled.ts";
import { goldenJob } from "../jobs/service/check-jobs.ts";
import { repairJob } from "../jobs/service/repair-job.ts";
import type { Handlers } from "../jobs/service/service.ts";
import { sweepJob } from "../jobs/service/sweep-job.ts";
import { captureJob, pruneJob } from "../jobs/service/upkeep.ts";

export const handlers: Handlers = {
  sweep: sweepJob,
  scheduledSweep: sweepJob,
  capture: captureJob,
  prune: pruneJob,
  golden: goldenJob,
  audit: auditJob,
  repair: repairJob,
};
