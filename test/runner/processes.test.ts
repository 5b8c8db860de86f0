import { existsSync } from "node:fs";
import { setImmediate as nextTurn } from "node:timers/promises";
import { execa } from "execa";
import { describe, expect, test, vi } from "vitest";
import { Folder } from "../support/folder.ts";
import { blob, evaluating, firstRecords, isRunning, newRunner, outcomesOf, page, setupOf } from "./support.ts";

const failure = (cause, message) => ({ kind: "failure", cause, message: expect.stringMatching(message) });
const pid = page("return [process.pid]");
const fs = `process.getBuiltinModule("fs")`;

describe("a parser's fault is that page's outcome, and the next page is parsed", () => {
  const runner = newRunner();
  const setup = setupOf({}, evaluating, { parser: { memoryMb: 32 } });

  test.each([
    ["throw new TypeError('no list')", failure("threw", /^TypeError: no list$/)],
    ["throw { code: 7 }", failure("threw", /^\{ code: 7 \}$/)],
    ["Promise.reject(new Error('forgotten')); return [1]", failure("threw", /forgotten/)],
    ["setTimeout(() => { throw new Error('late') }, 20); return [1]", failure("threw", /late/)],
    ["await new Promise(() => setImmediate(() => { throw new Error('callback') }))", failure("threw", /callback/)],
    ["setTimeout(() => { throw new Error('too late') }, 150); return [1]", { kind: "records", records: [1] }],
    ["process.exit(3)", failure("crashed", /exited with code 3/)],
    // Too little for the limit on resident memory, so only the heap's own can stop it.
    ["Array.from({ length: 100 }, () => Array(1e5).fill(1))", failure("crashed", /more than 32 MB.*parser\.memory/)],
    ["globalThis.all = Buffer.alloc(4e8, 1); await new Promise(() => {})", failure("crashed", /more than 32 MB/)],
  ])("%s", async (code, expected) => {
    const next = page(
      `await new Promise((done) => setTimeout(done, ${code.includes("too late") ? 200 : 0})); return [2]`,
    );
    expect(await firstRecords(runner, setup, [page(code), next])).toMatchObject([expected.records?.[0] ?? expected, 2]);
  });

  test("an endless loop", async () => {
    const hasty = setupOf({}, evaluating, { parser: { timeoutMs: 1000 } });
    const outcomes = await firstRecords(runner, hasty, [page("return [1]"), page("for (;;);"), page("return [3]")]);
    expect(outcomes).toEqual([1, failure("timedOut", /took longer than 1s \(parser\.timeout\)/), 3]);
  });
});

describe("the pool", () => {
  const runner = newRunner({ processes: 2 });
  const setup = setupOf({}, evaluating);

  test("parses at most `processes` pages at once, and tries a crash again with no other page running", async () => {
    const { path } = new Folder();
    const busy = (code) =>
      page(`
      const fs = ${fs}, own = "${path}/busy-" + process.pid;
      const others = () => fs.readdirSync("${path}").filter((name) => name.startsWith("busy")).length;
      ${code};
      fs.writeFileSync(own, "");
      await new Promise((done) => setTimeout(done, 30));
      const seen = others();
      fs.rmSync(own);
      return { seen, pid: process.pid };`);
    const crashOnce = busy(
      `if (!fs.existsSync("${path}/crashed")) { fs.writeFileSync("${path}/crashed", ""); process.exit(1); }`,
    );
    let done = 0;
    const [first, second] = await Promise.all([
      firstRecords(runner, setup, [crashOnce, ...Array(8).fill(busy(""))], { onPage: () => done++ }),
      firstRecords(runner, setup, Array(16).fill({ ...busy(""), source: "other" }), { pagesToCome: 1000 }),
    ]);
    expect(first[0].seen).toBe(1);
    expect(Math.max(...[...first, ...second].map(({ seen }) => seen))).toBeLessThanOrEqual(2);
    expect(new Set([...first, ...second].map((record) => record.pid)).size).toBeLessThanOrEqual(4);
    expect(done).toBe(9);

    const meeting = page(`
      ${fs}.writeFileSync("${path}/met-" + process.pid, "");
      const met = () => ${fs}.readdirSync("${path}").filter((name) => name.startsWith("met")).length;
      while (met() < 2) await new Promise((done) => setTimeout(done, 5));
      return [met()];`);
    expect(
      await firstRecords(runner, setup, [meeting, { ...meeting, source: "other" }], { pagesToCome: 1000 }),
    ).toEqual([2, 2]);
  });

  test("a fresh run takes its pages in order, and sees nothing of those before it", async () => {
    const counting = page("return [(globalThis.count = (globalThis.count ?? 0) + 1)]");
    await firstRecords(runner, setup, [counting]);
    expect(await firstRecords(runner, setup, [counting, counting, counting], { fresh: true })).toEqual([1, 2, 3]);
  });

  test("a fresh process that is kept under a name serves that name alone", async () => {
    const loading = setupOf(
      {},
      `console.log(process.pid);
       const at = Date.now();
       export default () => () => ({ at, pid: process.pid });`,
    );
    const started = [];
    const loud = newRunner({ onPrint: (text) => started.push(text) });
    await loud.run(loading, [], { fresh: true, keptAs: "a", stage: page() });
    const [first] = await firstRecords(loud, loading, [page()], { fresh: true, keptAs: "a" });
    const [other] = await firstRecords(loud, loading, [page()], { fresh: true, keptAs: "b" });
    expect(first.at).toBe(page().now);
    await expect.poll(() => started.map(Number)).toEqual([first.pid, other.pid]);
  });

  test("a process goes on to another instant without the blobs of earlier calls, which a worker has dropped", async () => {
    const text = 'await fetch("https://shop.example/stock"); return { pid: process.pid, now: Date.now() }';
    const stock = { url: "https://shop.example/stock", status: 200, headers: {}, blob: blob("7") };
    const pages = [page(text, { now: 1000, declared: [stock] }), page("return { pid: process.pid }", { now: 2000 })];
    let inHand = { [pages[0].blob]: text, [stock.blob]: "7" };
    const worker = newRunner({ readBlob: async (hash) => Buffer.from(inHand[hash]) });
    const [first] = await firstRecords(worker, setup, [pages[0]]);
    inHand = { [pages[1].blob]: "return { pid: process.pid }" };
    expect(first.now).toBe(1000);
    expect(await firstRecords(worker, setup, [pages[1]])).toEqual([{ pid: first.pid }]);
  });

  test("idle processes are few, and end by themselves", async () => {
    const command = `while read line; do
      case $line in *'"start"'*) reply='"ready"';; *) reply='"records","records":['$$']';; esac
      echo "$SWEEPGATE_REPLY"'{"type":'$reply'}'
    done`;
    const single = newRunner();
    const pids = [];
    vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
    for (let build = 0; build < 6; build++) {
      pids.push(...(await firstRecords(single, setupOf({}, null, { parser: { command } }), [page()])));
    }
    const running = () => pids.map(isRunning);
    while (running().slice(0, 2).includes(true)) await nextTurn();
    expect(running()).toEqual([false, false, true, true, true, true]);
    vi.advanceTimersByTime(60_000);
    vi.useRealTimers();
    await expect.poll(running).not.toContain(true);
  });

  test("our own fault rejects, and is no outcome", async () => {
    await expect(outcomesOf(runner, setup, [{ ...pid, blob: "lost" }])).rejects.toThrow("no blob lost");
  });

  test("cancelling a run ends its process, and closing ends the rest", async () => {
    const folder = new Folder();
    const stop = new AbortController();
    const loop = page(`${fs}.writeFileSync("${folder.at("pid")}", String(process.pid)); for (;;);`);
    const running = runner.run(setup, [loop], { signal: stop.signal });
    await expect.poll(() => existsSync(folder.at("pid")) && folder.read("pid")).toBeTruthy();
    stop.abort(new Error("cancelled"));
    await expect(running).rejects.toThrow("cancelled");
    await expect.poll(() => isRunning(Number(folder.read("pid")))).toBe(false);

    const [idle] = await firstRecords(runner, setup, [pid]);
    await runner.close();
    expect(isRunning(idle)).toBe(false);
  });

  test("a looping child ends when its parent is killed", async () => {
    const folder = new Folder();
    const loop = `${fs}.writeFileSync("${folder.at("pid")}", String(process.pid)); for (;;);`;
    const script = `
      import { Runner } from ${JSON.stringify(new URL("../../build/runner/runner.js", import.meta.url))};
      const runner = new Runner({ environment: {}, readBlob: async () => Buffer.from(${JSON.stringify(loop)}) });
      await runner.run(${JSON.stringify(setup)}, [${JSON.stringify(page())}]);`;
    const parent = execa(process.execPath, ["--input-type=module", "--eval", script], { reject: false });
    await expect.poll(() => existsSync(folder.at("pid")) && folder.read("pid")).toBeTruthy();
    expect(isRunning(Number(folder.read("pid")))).toBe(true);
    parent.kill("SIGKILL");
    await expect.poll(() => isRunning(Number(folder.read("pid")))).toBe(false);
  });
});
