import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execaSync } from "execa";

/** Tests run the built CLI and its child processes, and keep all their files in one folder that is removed after. */
export default function setup() {
  if (!process.env.SKIP_BUILD) execaSync("npm", ["run", "build", "--silent"], { stdio: "inherit" });
  const scratch = realpathSync(mkdtempSync(join(tmpdir(), "sweepgate-test-")));
  process.env.TEST_SCRATCH = scratch;
  process.env.SWEEPGATE_CACHE = join(scratch, "cache");
  for (const name of [
    "SWEEPGATE_CONFIG",
    "SWEEPGATE_TOKEN",
    "SLACK_WEBHOOK_URL",
    "SLACK_SIGNING_SECRET",
    "REDIS_URL",
  ]) {
    delete process.env[name];
  }
  return () => rmSync(scratch, { recursive: true, force: true });
}
