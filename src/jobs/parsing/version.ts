import { readFileSync } from "node:fs";

export const version: string = JSON.parse(
  readFileSync(new URL("../../../package.json", import.meta.url), "utf8"),
).version;

/** Outcomes from two engines are never mixed: either part can change what a parser returns. */
export const engine = `sweepgate ${version} on node ${process.versions.node.split(".")[0]}`;
