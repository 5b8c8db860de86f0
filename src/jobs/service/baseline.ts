import { resolve } from "node:path";
import type { BuildRef } from "../../core/model/build.ts";
import { UserError } from "../../core/model/errors.ts";
import type { ScheduledSweep } from "../../core/model/sweep.ts";
import { currentRelease } from "../../store/decisions.ts";
import type { Context } from "../context.ts";
import { resolveSpec } from "../parsing/builds.ts";
import { archiveOf, recordRelease } from "../release/record.ts";
import type { Service } from "./service.ts";

/** The promoted build. Until there is one, the entry's `baseline` is resolved and made that. */
export async function pinBaseline(service: Service, { name, baseline }: ScheduledSweep): Promise<BuildRef> {
  const { store, log } = service;
  if (!currentRelease(store)) {
    if (baseline === "promoted") {
      throw new UserError(`No build is promoted yet. Give the sweep "${name}" a \`baseline\` to start from.`);
    }
    const build = await resolveConfigured(service, baseline);
    const archive = await archiveOf(service, build);
    store.db.transaction(() => {
      if (currentRelease(store)) return;
      recordRelease(service, { build, archive });
      log.info({ build: build.id }, `Pinned ${baseline} as the baseline`);
    });
  }
  return resolveSpec(service, "promoted");
}

/** A git URL is fetched first. Like every path in the config, a folder's starts at the config's own. */
export async function resolveConfigured(context: Context, spec: string): Promise<BuildRef> {
  const folder = /^dir:(?!~)(.*)$/s.exec(spec)?.[1];
  const absolute = folder === undefined ? spec : `dir:${resolve(context.config.folder, folder)}`;
  return { ...(await resolveSpec(context, absolute)), spec };
}
