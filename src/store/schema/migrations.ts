import { approvalTables } from "./approvals.ts";
import { captureOrder } from "./capture-order.ts";
import { captureTables } from "./captures.ts";
import { changeParts } from "./change-parts.ts";
import { driftColumns } from "./drift.ts";
import { failureColumns } from "./failures.ts";
import { historyTables } from "./history.ts";
import { pulledTables } from "./pulled.ts";
import { releaseTables } from "./releases.ts";
import { repairTables } from "./repairs.ts";
import { restoreTables } from "./restores.ts";
import { reviewTables } from "./review.ts";
import { sharedRuns } from "./runs.ts";
import { serviceTables } from "./service.ts";
import { sessionTables } from "./sessions.ts";
import { sharedTables } from "./sharing.ts";
import { sweepTables } from "./sweeps.ts";
import { tokenTables } from "./tokens.ts";
import { truthTables } from "./truth.ts";
import { withoutBatches } from "./workers.ts";

/** The store's format is the length of this list. Never edit a released entry: add one. */
export const migrations = [
  captureTables + sweepTables + serviceTables + truthTables,
  approvalTables,
  sharedTables,
  driftColumns,
  tokenTables,
  pulledTables,
  releaseTables,
  withoutBatches,
  reviewTables,
  restoreTables,
  sharedRuns,
  failureColumns,
  historyTables,
  repairTables,
  captureOrder,
  changeParts,
  sessionTables,
];
