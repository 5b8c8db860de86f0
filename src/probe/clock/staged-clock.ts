import { writeFileSync } from "node:fs";
import type { Environment } from "../../core/model/environment.ts";
import { childFile } from "../child-files.ts";
import type { Log } from "../job/log.ts";
import type { ClockSetting } from "../rules/stages.ts";

/** The variables under which a Node command finds itself at a stage, and confirms that in the log. */
export function stagedEnvironment(stage: ClockSetting, log: Log, { NODE_OPTIONS = "" }: Environment): Environment {
  const preload = `${log.path}.cjs`;
  const flag = `--require ${JSON.stringify(preload)}`;
  const shift = { offsetMs: stage.now - Date.now(), timezone: stage.timezone, log: log.path, flag };
  writeFileSync(preload, `require(${JSON.stringify(childFile("shift-clock.cjs"))})(${JSON.stringify(shift)});\n`);
  return { TZ: stage.timezone, NODE_OPTIONS: `${NODE_OPTIONS} ${flag}`.trim(), SWEEPGATE_CLOCK_CONFIRMED: "" };
}
