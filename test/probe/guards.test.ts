import { describe, expect, test } from "vitest";
import { Inspector } from "../../src/probe/guards/inspect.ts";
import { Folder } from "../support/folder.ts";

/** Findings as "function:line". `others` are the files beside a.ts. */
function found(guard, code, others = {}) {
  const files = { ...others, "a.ts": code };
  const { findings } = new Inspector((file) => files[file]).inspect(guard, "a.ts");
  return findings.map((finding) => `${finding.function}:${finding.line}`);
}

describe("symbol", () => {
  const guard = { symbol: "state.crisis", onlyIn: ["lock", "Vault.open"] };

  test.each([
    ["a write", "function f() { state.crisis = true }"],
    ["optional chaining", "function f() { return state?.crisis?.level }"],
    ["brackets", "function f() { return state['crisis'] }"],
    ["a constant key", "const key = 'crisis'; function f() { return state[key] }"],
    ["a cast", "function f() { return (state as any)!.crisis }"],
    ["destructuring", "function f() { const { crisis } = state; return crisis }"],
    ["destructuring with a new name", "function f() { const { crisis: c = 1 } = state }"],
    ["destructuring in an assignment", "function f() { let c; ({ crisis: c } = state) }"],
    ["destructuring in a parameter", "function f({ state: { crisis } }) {}"],
    ["a rest", "function f() { const { other, ...rest } = state; return rest.crisis }"],
    ["a variable", "const s = state; function f() { return s.crisis }"],
    ["a variable that is assigned later", "let s; function f() { return s.crisis } s = state;"],
    ["a renamed import", "import { state as s } from 'store'; const f = () => s.crisis"],
    ["a namespace", "import * as store from 'store'; const f = () => store.state.crisis"],
    ["a renamed require", "const { state: s } = require('store'); exports.f = function () { return s.crisis }"],
    ["a template", "const f = () => `${state.crisis}`"],
    ["a callback", "function f() { list.map(() => state.crisis) }"],
    ["a default value", "function f(level = state.crisis) {}"],
  ])("%s is a use", (_, code) => {
    expect(found(guard, code)).toEqual(["f:1"]);
  });

  test.each([
    ["a comment", "function f() { /* state.crisis */ } // state.crisis"],
    ["a string", "function f() { return ['state.crisis', `state.crisis`, /state.crisis/] }"],
    ["the declaration", "export const state = { crisis: false }"],
    ["a type", "function f(level: typeof state.crisis) { type T = typeof state.crisis }"],
    ["another object's field", "function f() { return other.crisis + state.crisisLevel }"],
    ["a name that hides an alias", "const s = state; function f(s) { return s.crisis }"],
    ["an allowed function, with its callbacks", "function lock() { list.map(() => state.crisis) }"],
    ["an allowed method", "class Vault { open() { state.crisis = false } }"],
  ])("%s is no finding", (_, code) => {
    expect(found(guard, code)).toEqual([]);
  });

  test("findings name the function and the line", () => {
    const code = [
      "state.crisis = false;",
      "class Shop { open() { return this.state",
      "  .crisis } }",
      "const { crisis } = state;",
      "function later() { return crisis }",
      "const state = { crisis: 0, peek() { return this.crisis } };",
    ];
    expect(found(guard, code.join("\r\n"))).toEqual([
      "(top level):1",
      "Shop.open:3",
      "(top level):4",
      "later:5",
      "state.peek:6",
    ]);
  });

  test.each([
    ["import s from './b.js'", { "b.ts": "const state = {}; export default state" }],
    ["import { s } from './b'", { "b/index.ts": "export * from '../c'", "c.ts": "export { state as s } from 'store'" }],
    ["const s = require('./b')", { "b.js": "const state = {}; module.exports = state" }],
  ])("names are followed into other files: %s", (head, others) => {
    expect(found(guard, `${head}; function f() { s.crisis }`, others)).toEqual(["f:1"]);
  });

  test("importing, declaring and exporting a plain name do not use it", () => {
    const code = "import { send } from 'x'; export { send }; module.exports = { send };\nfunction f() { g({ send }) }";
    expect(found({ symbol: "send", onlyIn: ["lock"] }, code)).toEqual(["f:2"]);
  });

  test("variables and files that lead to each other end", () => {
    const code = "import { a } from './b'; let x = y, y = x; function f() { x.crisis; a.crisis }";
    expect(found(guard, code, { "b.ts": "export { a } from './b'" })).toEqual([]);
  });
});

describe("call", () => {
  const guard = { in: ["place"], call: "isRunning", before: "send" };
  const head = "import { isRunning as alive, isStopped as isRunning2 } from 'bot';";
  const inBody = (body, rule = guard) => found(rule, `${head} async function place() { ${body} }`);

  test.each([
    "if (!isRunning()) return; send()",
    "if (ready && isRunning()) send()",
    "if (!ready || !(await bot?.isRunning(\n))) throw e; api\n.send()",
    "alive() && send()",
    "send(isRunning())",
    "api?.send(isRunning())",
    "isRunning(); orders.forEach((order) => send(order))",
    "while (isRunning()) send()",
    "for (const o of orders) { if (!isRunning()) continue; send(o) }",
    "if (a) isRunning(); else return; send()",
    "switch (a) { case 1: isRunning(); break; default: isRunning() } send()",
    "try { isRunning() } catch { return } send()",
  ])("holds: %s", (body) => {
    expect(inBody(body)).toEqual([]);
  });

  test.each([
    "/* isRunning() */ log('isRunning()'); send()",
    "send(); isRunning()",
    "if (isRunning) send()",
    "isRunning2(); send()",
    "if (debug) isRunning(); send()",
    "if (force || isRunning()) send()",
    "const check = () => isRunning(); send()",
    "for (const o of orders) isRunning(); send()",
    "switch (a) { case 1: break; default: isRunning() } send()",
    "try { risky(); isRunning() } catch {} send()",
    "orders.forEach(send)",
    "known ??= isRunning(); send()",
    "known ||= isRunning(); send()",
    "logger?.debug(isRunning()); send()",
    "logger?.line.debug(isRunning()); send()",
    "class Later { alive = isRunning() } send()",
    "const go = send.bind(api); go()",
    "send?.()",
  ])("is broken: %s", (body) => {
    expect(inBody(body)).toEqual(["place:1"]);
  });

  test("without before, the function must make the call", () => {
    const rule = { in: ["place"], call: "isRunning" };
    expect([inBody("alive()", rule), inBody("// isRunning()\n", rule)]).toEqual([[], ["place:1"]]);
  });

  test("without in, every function is held to it", () => {
    const code = "function a() { isRunning(); send() }\nfunction b() { send() }";
    expect(found({ call: "isRunning", before: "send" }, code)).toEqual(["b:2"]);
  });
});

describe("forbid", () => {
  test.each([
    ["Date.now()", true],
    ["new Date", true],
    ["Date(0)", true],
    ["globalThis.Date['now']()", true],
    ["const { now } = Date; now()", true],
    ["const D = Date; new D()", true],
    ["import { DateTime as T } from 'luxon'; T.now()", true],
    ["import day from 'dayjs'; day()", true],
    ["import day from 'dayjs'; day(start).fromNow()", true],
    ["import { DateTime } from 'luxon'; DateTime.local({ zone })", true],
    ["import { DateTime } from 'luxon'; DateTime.fromISO(start).diffNow()", true],
    ["import { DateTime } from 'luxon'; DateTime.local(2026, 1, 1, { zone })", false],
    ["import { isToday } from 'date-fns/isToday'; isToday(start)", true],
    ["new Intl.DateTimeFormat('ko').format()", true],
    ["new Date(0); new Date('2026-01-01'); Date.UTC(2026, 1); x instanceof Date", false],
    ["import day from 'dayjs'; day('2026-01-01')", false],
    ["function f(Date) { Date.now() }", false],
    ["clock.now(); performance.now(); 'Date.now()' // new Date()", false],
  ])("wall-clock in %s: %s", (code, isFound) => {
    expect(found({ forbid: "wall-clock" }, code)).toEqual(isFound ? ["(top level):1"] : []);
  });

  test("randomness, but for the functions in onlyIn", () => {
    const code =
      "import { randomUUID } from 'node:crypto';\nconst id = () => randomUUID();\nconst seed = () => Math.random(); Date()";
    expect(found({ forbid: "randomness", onlyIn: ["seed"] }, code)).toEqual(["id:2"]);
  });
});

describe("probe guards", () => {
  const order = (check) => `export function placeOrder() {\n  ${check}\n  send();\n}\n`;
  const rule = '{ files: ["src/order.ts"], in: placeOrder, call: isRunning, before: send }';

  test("the lie of counting text: a call that lives on only in a comment is found", async () => {
    const project = new Folder({
      "sweepgate.yaml": `timezone: UTC\nparser: { adapter: a.mjs }\nguards:\n  - ${rule}\n`,
    });
    project.commit("Guarded", { "src/order.ts": order("if (!isRunning()) return;") });
    project.write({ "src/order.ts": order("// if (!isRunning()) return;") });
    expect(project.read("src/order.ts")).toContain("isRunning()");

    const { exitCode, stdout } = await project.sweepgate(["probe", "guards", "--out", "out"]);
    expect(exitCode).toBe(2);
    expect(stdout).toContain("src/order.ts:3  placeOrder can reach send without calling isRunning first");
    expect(project.json("out/report.json").guards[0].findings).toMatchObject([{ file: "src/order.ts", line: 3 }]);
    expect(project.read("out/REPORT.md")).toContain("**FINDINGS** 0 of 1 guard held.");
    expect((await project.sweepgate(["probe", "guards", "--build", "HEAD"])).exitCode).toBe(0);
  });

  test("a guard that watches nothing cannot tell, and needs no config to say so", async () => {
    const guards = [
      "{ files: [src/order.ts, lib], forbid: wall-clock }",
      "{ files: src/order.ts, symbol: state.crisis, onlyIn: lock }",
      "{ files: src/order.ts, in: makeOrder, call: isRunning }",
      "{ files: src/order.ts, in: placeOrder, call: isRunning, before: post }",
      "{ files: src, forbid: Wall-Clock }",
    ];
    const project = new Folder({
      "sweepgate.probes.yaml": `guards: [${guards}]`,
      "src/order.ts": order("isRunning(); // state.crisis"),
      "src/bad.js": "function (",
    });
    const { exitCode, stdout } = await project.sweepgate(["probe", "guards", "--json"]);
    expect(exitCode).toBe(3);
    expect(JSON.parse(stdout).reasons.map((reason) => reason.split(". ")[0])).toEqual([
      '"lib" matches no JavaScript or TypeScript file',
      "There is no use of state.crisis in src/order.ts",
      "There is no function makeOrder in src/order.ts",
      "There is no use of post in placeOrder",
      "src/bad.js does not parse",
    ]);
  });

  test("faults in the guards are reported together, with their lines", async () => {
    const project = new Folder({
      "g.yaml": "guards:\n  - { files: src, forbid: wallclock }\n  - { files: src, symbol: a, before: b }\n",
    });
    const { exitCode, stderr } = await project.sweepgate(["probe", "guards", "g.yaml"]);
    expect(exitCode).toBe(1);
    expect(stderr).toMatch(
      /g.yaml:2 .*Did you mean "wall-clock".*\n.*g.yaml:3 .*does not go with symbol.*\n.*needs onlyIn/,
    );
  });
});
