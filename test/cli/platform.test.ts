import { readFileSync } from "node:fs";
import { subset } from "semver";
import { expect, test } from "vitest";
import { nodeVersions, unsupportedPlatform } from "../../src/system/platform.ts";
import { Folder } from "../support/folder.ts";

const { packages } = JSON.parse(readFileSync(new URL("../../package-lock.json", import.meta.url), "utf8"));

test("on Windows itself, a command stops at once and names WSL", async () => {
  const folder = new Folder({ "windows.cjs": 'Object.defineProperty(process, "platform", { value: "win32" });' });
  const result = await folder.sweepgate(["sweep"], { NODE_OPTIONS: "--require ./windows.cjs" });
  expect(result).toMatchObject({ exitCode: 1, stderr: expect.stringContaining("Run it in WSL") });
});

test("a Node that a dependency does not run on is refused", () => {
  const isRefused = (node) => unsupportedPlatform("linux", node) !== undefined;
  expect(["20.19.0", "20.20.2", "21.7.3", "22.11.0", "22.12.0", "26.1.0"].map(isRefused).map(Number)).toEqual([
    1, 0, 1, 1, 0, 0,
  ]);
  expect(packages[""].engines.node).toBe(nodeVersions);
  expect(subset(nodeVersions, packages["node_modules/oxc-parser"].engines.node)).toBe(true);
});

test("no dependency has an install script, since pnpm refuses to pass over one", () => {
  const scripted = Object.entries(packages).filter(([, { hasInstallScript, dev }]) => hasInstallScript && !dev);
  expect(scripted.map(([name]) => name)).toEqual([]);
  // esbuild ships in dist without its program, which must be of its very version.
  const others = Object.entries(packages[""].optionalDependencies).filter(([name]) => name.startsWith("@esbuild/"));
  expect(new Set(others.map(([, version]) => version))).toEqual(new Set([packages["node_modules/esbuild"].version]));
});
