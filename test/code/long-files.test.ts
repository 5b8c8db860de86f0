import { spawnSync } from "node:child_process";
import { expect, test, vi } from "vitest";
import { codeChanges } from "../../src/code/changes.ts";
import { Folder } from "../support/folder.ts";

vi.mock("node:child_process", { spy: true });

test("a long file is traced, and one nested past the stack is not, with no wait that would stop a daemon", async () => {
  const buildWith = (last) => {
    const texts = {
      "long.js": `${"x = 1;\n".repeat(7000)}x = ${last};`,
      "deep.js": `x = ${"[".repeat(20_000)}${last}${"]".repeat(20_000)}`,
    };
    const files = Object.fromEntries(Object.keys(texts).map((name) => [name, `${name} ${last}`]));
    return {
      ref: { id: last, origin: { kind: "dir" } },
      root: new Folder(texts).path,
      files,
      code: Object.keys(texts),
      data: [],
      others: [],
    };
  };
  expect(await codeChanges(buildWith(2), buildWith(3))).toMatchObject({
    lines: [{ file: "long.js", line: 7001 }],
    untraced: ["deep.js"],
  });
  expect(spawnSync).not.toHaveBeenCalled();
});
