import { setImmediate } from "node:timers/promises";
import { expect, test } from "vitest";
import { Scheduler } from "../../src/runner/scheduler.ts";

/** Tasks that note when they start, and end when they are told to. */
function tasks() {
  const running = new Map();
  const task = (name) => () => new Promise((end) => running.set(name, end));
  const end = async (name) => {
    running.get(name)();
    running.delete(name);
    await setImmediate();
  };
  return { task, end, names: () => [...running.keys()] };
}

test("two builds keep one place each, and the last pages start no new process", async () => {
  const { task, end, names } = tasks();
  const scheduler = new Scheduler(2);
  const [old, fresh] = [scheduler.join("old", 3), scheduler.join("new", 1)];
  for (const name of ["old 1", "old 2", "old 3"]) old.shared(task(name));
  fresh.shared(task("new 1"));
  await setImmediate();
  expect(names()).toEqual(["old 1", "new 1"]);
  await end("old 1");
  await end("new 1");
  fresh.leave();
  await setImmediate();
  expect(names()).toEqual(["old 2"]);
});

test("a build whose later batches are many takes the place that another has left", async () => {
  const { task, end, names } = tasks();
  const scheduler = new Scheduler(2);
  const [long, short] = [scheduler.join("long", 3, Number.MAX_SAFE_INTEGER), scheduler.join("short", 0)];
  for (const name of ["1", "2", "3"]) long.shared(task(name));
  await setImmediate();
  await end("1");
  expect(names()).toEqual(["2"]);
  short.leave();
  await setImmediate();
  expect(names()).toEqual(["2", "3"]);
});

test("a task that must be alone waits for all others, and holds back later ones", async () => {
  const { task, end, names } = tasks();
  const client = new Scheduler(2).join("build", 3);
  client.shared(task("first"));
  client.alone(task("alone"));
  client.shared(task("later"));
  await setImmediate();
  expect(names()).toEqual(["first"]);
  await end("first");
  expect(names()).toEqual(["alone"]);
  await end("alone");
  expect(names()).toEqual(["later"]);
});
