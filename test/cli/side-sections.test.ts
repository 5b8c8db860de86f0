import { expect, test } from "vitest";
import { Folder } from "../support/folder.ts";

const config = `parser:
  adapter: adapter.mjs
audit:
  shedule: "0 4 * * *"
guards:
  - { files: a.js, forbid: clok }
`;

test.each(["sweeps", "doctor", "worker", "probe clock"])(
  "%s reports a typo in a side product's section",
  async (words) => {
    const text = words === "probe clock" ? config.split("guards")[0] : config;
    const { exitCode, stdout, stderr } = await new Folder({ "sweepgate.yaml": text }).sweepgate(words.split(" "));
    expect(stdout + stderr).toContain('sweepgate.yaml:4  audit.shedule is not a known key. Did you mean "schedule"?');
    if (text === config) expect(stdout + stderr).toContain("sweepgate.yaml:6  guards[0].forbid cannot be");
    expect(exitCode).toBe(1);
  },
);
