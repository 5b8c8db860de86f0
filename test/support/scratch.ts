import { mkdtempSync, realpathSync } from "node:fs";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** Tests keep all their files in one folder that is removed after. */
export default function setup() {
  const scratch = realpathSync(mkdtempSync(join(tmpdir(), "sweepgate-test-")));
  process.env.TEST_SCRATCH = scratch;
  process.env.SWEEPGATE_CACHE = join(scratch, "cache");
  for (const name of [
    "SWEEPGATE_CONFIG",
    "SWEEPGATE_REPO",
    "SWEEPGATE_STORE",
    "SWEEPGATE_URL",
    "SWEEPGATE_TOKEN",
    "SLACK_WEBHOOK_URL",
    "SLACK_SIGNING_SECRET",
    "SWEEPGATE_WEBHOOK_SECRET",
    "REDIS_URL",
  ]) {
    delete process.env[name];
  }
  // This can take long, while Vitest still waits for its last worker to exit. Blocked, it would report that one as hung.
  return () => rm(scratch, { recursive: true, force: true });
}
