import { statSync } from "node:fs";
import { basename, extname, resolve } from "node:path";
import picomatch from "picomatch";
import { UserError } from "../../core/model/errors.ts";
import { idOf } from "../../core/model/hash.ts";
import type { JsonObject } from "../../core/model/json.ts";
import type { Snapshot } from "../../core/model/snapshot.ts";
import type { Source, SourceFiles } from "../../core/model/source.ts";
import { parseInstant } from "../../core/model/time.ts";
import { formatSize } from "../../core/text/size.ts";
import { pathFrom } from "../../system/paths.ts";
import type { Context } from "../context.ts";

/** A file's own times change with every checkout, so one without `at` gets this one, in its source's zone. */
const defaultAt = "2026-01-01T12:00";

export type Fixture = Snapshot & { params: JsonObject };

/** A source's `files`, read where they are, as snapshots that are in no capture. */
export async function fixturesOf(context: Context, source: Source): Promise<Fixture[]> {
  const fixtures = new Map<string, Fixture>();
  for (const files of source.files) {
    const paths = await pathsOf(context, files);
    if (paths.length === 0) {
      throw new UserError(
        `No file matches "${files.path}" in ${context.config.folder}. Correct \`files\` of the source ${source.id}.`,
      );
    }
    for (const path of paths) {
      const fixture = await fixtureAt(context, source, files, path);
      fixtures.set(fixture.id, fixture);
    }
  }
  return [...fixtures.values()];
}

/** What an entry of `files` matches, from the config's folder, in order. */
export async function pathsOf({ config }: Context, { path: pattern }: SourceFiles): Promise<string[]> {
  // A name such as `list (1).html` would mean something else as a glob.
  const named = resolve(config.folder, pattern);
  if (statSync(named, { throwIfNoEntry: false })?.isFile()) return [pathFrom(config.folder, named)];
  const { glob } = await import("tinyglobby");
  // From further up, each of a thousand sources would list the folders of all the others.
  const { prefix, base, glob: rest } = picomatch.scan(pattern.replaceAll("\\", "/"));
  const folder = resolve(config.folder, base);
  const found = await glob(prefix + (rest || "."), { cwd: folder, ignore: ["**/node_modules/**"] });
  return found.map((name) => pathFrom(config.folder, resolve(folder, name))).sort();
}

export async function fixtureAt(context: Context, source: Source, files: SourceFiles, path: string): Promise<Fixture> {
  const { body, headers, encoding } = await readFixture(context, source, path);
  const name = encodeURIComponent(basename(path, extname(path)));
  const page = {
    source: source.id,
    url: files.url?.replaceAll("{name}", name) ?? `file:///${encodeURI(path)}`,
    capturedAt: files.at ?? (parseInstant(defaultAt, source.timezone) as number),
    blob: await context.store.blobs.ensure(body),
    headers,
    encoding,
    params: files.params,
  };
  const unknown = { status: 200, screenshot: null, responses: [], quarantined: null };
  return { id: idOf(path, page), ...page, bytes: body.length, ...unknown };
}

/** As `import` would read it. */
async function readFixture({ config }: Context, { id, maxBytes, encoding, unpack }: Source, name: string) {
  const { readPageFile } = await import("../../capture/files.ts");
  const file = { path: resolve(config.folder, name), name, named: true };
  const found = await readPageFile(file, { baseUrl: "", maxBytes, encoding, unpack });
  if (found.kind === "page" && found.fault) throw new UserError(`${name} of ${id} cannot be read: ${found.fault}.`);
  if (found.kind === "page") return found;
  if (found.kind === "skipped" && found.reason === "noBody") return { body: Buffer.of(), headers: {}, encoding: null };
  throw new UserError(`${name} is over ${formatSize(maxBytes)}. Raise \`maxSize\` of the source ${id}.`);
}
