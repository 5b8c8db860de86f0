import { readFile } from "node:fs/promises";
import { basename, extname, resolve } from "node:path";
import { UserError } from "../core/errors.ts";
import { idOf } from "../core/hash.ts";
import type { JsonObject } from "../core/json.ts";
import type { Snapshot } from "../core/snapshot.ts";
import type { Source } from "../core/source.ts";
import { parseInstant } from "../core/time.ts";
import type { Context } from "./context.ts";
import { keepBytes } from "./pages.ts";

/** A file's own times change with every checkout, so one without `at` gets this one, in its source's zone. */
const defaultAt = "2026-01-01T12:00";

export type Fixture = Snapshot & { params: JsonObject };

/** A source's `files`, read where they are, as snapshots that are in no capture. */
export async function fixturesOf(context: Context, source: Source): Promise<Fixture[]> {
  const fixtures = new Map<string, Fixture>();
  for (const { path: pattern, url, at, params } of source.files) {
    for (const path of await filesMatching(context, source, pattern)) {
      const bytes = await readFile(resolve(context.config.folder, path));
      const page = {
        source: source.id,
        url:
          url?.replaceAll("{name}", encodeURIComponent(basename(path, extname(path)))) ?? `file:///${encodeURI(path)}`,
        capturedAt: at ?? (parseInstant(defaultAt, source.timezone) as number),
        blob: await keepBytes(context, bytes),
        params,
      };
      const id = idOf(path, page);
      const unknown = { status: 200, headers: {}, encoding: null, screenshot: null, responses: [], quarantined: null };
      fixtures.set(id, { id, ...page, bytes: bytes.length, ...unknown });
    }
  }
  return [...fixtures.values()];
}

async function filesMatching({ config }: Context, source: Source, pattern: string): Promise<string[]> {
  const { glob } = await import("tinyglobby");
  const paths = await glob(pattern.replaceAll("\\", "/"), { cwd: config.folder, ignore: ["**/node_modules/**"] });
  if (paths.length > 0) return paths.sort();
  throw new UserError(
    `No file matches "${pattern}" in ${config.folder}. Correct \`files\` of the source ${source.id}.`,
  );
}
