// Simulated shops on loopback, watched by Sweepgate's own jobs in this process, with the example's parser promoted.
import { mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { stringify } from "yaml";
import { openContext } from "../../build/jobs/context.js";
import { resolveSpec } from "../../build/jobs/parsing/builds.js";
import { captureSources } from "../../build/jobs/snapshots/capture.js";
import { saveRelease } from "../../build/store/decisions.js";
import { createHistory, serveShops } from "../../examples/kpop-shops/simulator/index.mjs";
import { now } from "./watcher.mjs";

export async function openProject(options) {
  const home = realpathSync(mkdtempSync(join(tmpdir(), "sweepgate-bench-")));
  const served = await serveShops({ now, life: true, ...options });
  createHistory(join(home, "parser"));
  const config = {
    timezone: "Asia/Seoul",
    parser: { repo: "parser", adapter: "parser/adapter.mjs", key: ["id"] },
    capture: { delay: "0s" },
    sources: served.sources,
  };
  writeFileSync(join(home, "sweepgate.yaml"), stringify(config));
  const environment = { ...process.env, SWEEPGATE_CACHE: join(home, "cache") };
  const context = await openContext(join(home, "sweepgate.yaml"), environment);
  const build = await resolveSpec(context, "v3");
  saveRelease(context.store, { build, archive: null, at: 0 });
  return {
    context,
    build,
    served,
    /** Serves the shops with these options, and captures them at their own time. */
    capture(changes) {
      served.update(changes);
      return captureSources(context, undefined, { now: served.shops[0].now.getTime() });
    },
    async close() {
      context.store.db.close();
      await served.close();
      rmSync(home, { recursive: true, force: true });
    },
  };
}
