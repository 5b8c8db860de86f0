import { afterAll } from "vitest";
import { sha256 } from "../../src/core/model/hash.ts";
import { traceOf } from "../../src/core/model/run.ts";
import { Runner } from "../../src/runner/runner.ts";
import { Folder } from "../support/folder.ts";

const blobs = new Map();

export function blob(content) {
  blobs.set(sha256(content), Buffer.from(content));
  return sha256(content);
}

export function newRunner(options = {}) {
  const readBlob = async (hash) => blobs.get(hash) ?? Promise.reject(new Error(`no blob ${hash}`));
  const runner = new Runner({ processes: 1, environment: { PATH: process.env.PATH }, readBlob, ...options });
  runners.push(runner);
  return runner;
}

const runners = [];
afterAll(() => Promise.all(runners.map((runner) => runner.close())));

export const newYear = Date.parse("2025-12-31T15:30:00Z");

export function page(text = "", rest = {}) {
  return {
    source: "shop",
    url: "https://shop.example/list",
    status: 200,
    headers: {},
    blob: blob(text),
    encoding: null,
    params: {},
    now: newYear,
    timezone: "Asia/Seoul",
    recorded: [],
    declared: [],
    ...rest,
  };
}

/** An adapter that calls `parse` in one file of the build. */
export function adapterFor(file) {
  return `export default async (build) => (await build.import("./${file}")).parse;`;
}

/** An adapter that runs each page's text as the body of an async function, so one process serves a table of cases. */
export const evaluating = `
  const AsyncFunction = (async () => {}).constructor;
  export default (build) => (page) => new AsyncFunction("page", "build", page.text)(page, build);`;

/** A checkout holding `files`, and the user's own project, which holds the adapter. */
export function setupOf(files, adapter, { instrument = false, origin, parser, project = new Folder() } = {}) {
  const checkout = new Folder(files);
  if (adapter) project.write({ "adapter.mjs": adapter });
  const names = Object.keys(files).filter((name) => !/^(dist|node_modules)\//.test(name));
  return {
    checkout,
    project,
    instrument,
    build: {
      ref: { spec: "main", id: checkout.path, codeId: checkout.path, origin: origin ?? { kind: "git", subfolder: "" } },
      root: checkout.path,
      top: checkout.path,
      files: Object.fromEntries(names.map((name) => [name, sha256(files[name])])),
      code: names.filter((name) => /\.([cm]?[jt]s|py)$/.test(name)),
      data: [],
      others: [],
    },
    parser: {
      repo: project.path,
      configFolder: project.path,
      adapter: adapter ? project.at("adapter.mjs") : undefined,
      key: [],
      timeoutMs: 60_000,
      memoryMb: 512,
      hiddenVariables: [],
      ...parser,
    },
  };
}

export async function runOf(runner, setup, pages, options?) {
  const result = await runner.run(setup, pages, options);
  return { ...result, trace: traceOf(result) };
}

export async function outcomesOf(runner, setup, pages, options) {
  return (await runner.run(setup, pages, options)).results.map(({ outcome }) => outcome);
}

/** The first record of each page, or its whole outcome if it has none. */
export async function firstRecords(runner, setup, pages, options) {
  return (await outcomesOf(runner, setup, pages, options)).map((outcome) => outcome.records?.[0] ?? outcome);
}

export function isRunning(pid) {
  try {
    return (
      process.kill(pid, 0) &&
      !/^State:\s+Z/m.test(process.getBuiltinModule("fs").readFileSync(`/proc/${pid}/status`, "utf8"))
    );
  } catch {
    return false;
  }
}
