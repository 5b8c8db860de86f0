import { z } from "zod";
import { currentRelease } from "../../store/decisions.ts";
import { capturedSources } from "../../store/snapshots.ts";
import { operation } from "./operation.ts";

/** What a request is read against: the zone of its times, what `promoted` stands for, and which sources have pages. */
export const readSetting = operation({
  name: "setting",
  scope: "read",
  input: z.object({}),
  run({ config, store }) {
    const origin = currentRelease(store)?.build.origin;
    return {
      timezone: config.timezone,
      promotedCommit: origin?.kind === "git" ? origin.commit : null,
      capturedSources: capturedSources(store),
    };
  },
});
