// What a check for drift adds to parsing a capture, in CPU time, and how much it stores. Linux only.
// Usage: node bench/drift/cost.mjs [PAGE_BYTES]
import { readFileSync } from "node:fs";
import { withLocalExecutor } from "../../build/jobs/parsing/executor.js";
import { checkDrift } from "../../build/jobs/snapshots/drift.js";
import { outcomesOn } from "../../build/jobs/snapshots/drift-reading.js";
import { openProject } from "./project.mjs";

const project = await openProject({ shops: 8, itemsPerPage: 30, pageBytes: Number(process.argv[2] ?? 150_000) });
const { context, build } = project;

/** The CPU time of this process, and of its children that have ended. */
function cpuMs() {
  const [user, system] = readFileSync("/proc/self/stat", "utf8").split(") ")[1].split(" ").slice(13, 15);
  const own = process.cpuUsage();
  return (own.user + own.system) / 1000 + (Number(user) + Number(system)) * 10;
}

async function cpuOf(work) {
  const before = cpuMs();
  await work();
  return cpuMs() - before;
}

try {
  for (let day = 0; day < 7; day++) {
    const pages = (await project.capture({ day })).flatMap((result) => result.pages);
    const parsing = await cpuOf(() =>
      withLocalExecutor(context, (executor) => outcomesOn(context, { build, executor }, pages)),
    );
    // The records now come from the cache, so all of this is on top of parsing.
    const checking = await cpuOf(() => checkDrift(context, undefined));
    const share = `${((100 * checking) / parsing).toFixed(1)}%`;
    console.log(`day ${day}: ${pages.length} pages, parsing ${parsing | 0} ms, checking ${checking | 0} ms, ${share}`);
  }
  const { most } = context.store.db.get("SELECT max(length(profile)) AS most FROM readings");
  console.log(`The largest stored profile has ${most} bytes.`);
} finally {
  await project.close();
}
