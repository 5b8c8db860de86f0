import { statSync } from "node:fs";
import { basename, resolve } from "node:path";
import { Content } from "../../capture/content.ts";
import { readPageFile, unknownBaseUrl } from "../../capture/files.ts";
import { didYouMean } from "../../config/check.ts";
import { sourceOf } from "../../config/config.ts";
import { UserError } from "../../core/model/errors.ts";
import { sha256 } from "../../core/model/hash.ts";
import type { Snapshot } from "../../core/model/snapshot.ts";
import type { Source } from "../../core/model/source.ts";
import type { Trial } from "../../core/model/trial.ts";
import type { AnswerLive } from "../../runner/runner.ts";
import { findSnapshot, listSnapshots, newestCapture, snapshotsOf } from "../../store/snapshots.ts";
import type { Context } from "../context.ts";
import type { Parsable } from "../parsing/pages.ts";
import { knownSourceIds, requireKnownSources } from "../snapshots/choose.ts";
import { type Fixture, fixtureAt, fixturesOf, pathsOf } from "../snapshots/fixtures.ts";

/** The id of the source of a page that belongs to none. */
const noSource = "none";

export interface PageRequest {
  /** A source's id, a file or a URL. */
  target: string;
  /** The source that a file or URL belongs to. */
  source?: string;
  /** Fetch a source although it has a snapshot. */
  fetch?: boolean;
  /** The start of the id of one of the source's snapshots or fixtures. */
  snapshot?: string;
}

export interface TrialPage extends Pick<Trial["page"], "from" | "snapshot" | "quarantined"> {
  parsable: Parsable;
  body: Uint8Array;
  /** Fetches what the parser asks for, as a capture with `record: true` would. */
  answer?: AnswerLive;
}

/** The page that a user names, or the source to fetch it from. */
export async function findTrialPage(context: Context, request: PageRequest): Promise<TrialPage | { fetch: Source }> {
  const { config } = context;
  const { target } = request;
  // Straight after `init` there are no sources, and a page may still need one's name, as a spider's does.
  if (request.source !== undefined && config.sources.length > 0) requireKnownSources(context, [request.source]);
  const named = request.source === undefined ? undefined : sourceOf(config, request.source);
  if (request.snapshot !== undefined) return ofSnapshot(context, sourceOf(config, target), request.snapshot);
  if (/^https?:\/\//i.test(target)) return { fetch: sourceAt(context, target, named) };

  const ids = knownSourceIds(context);
  if (ids.includes(target)) return ofSource(context, sourceOf(config, target), request.fetch);
  if (statSync(target, { throwIfNoEntry: false })?.isFile()) return ofFile(context, resolve(target), named);
  const advice = /[/\\]/.test(target) ? undefined : didYouMean(target, ids);
  const wayOut = advice ?? "Name a source's id, a saved page or a URL with its https://.";
  throw new UserError(`"${target}" is neither a source nor a file. ${wayOut}`);
}

async function ofSource(context: Context, source: Source, mustFetch = false): Promise<TrialPage | { fetch: Source }> {
  const held = mustFetch
    ? undefined
    : ((await newestSnapshot(context, source)) ?? (await newestFixture(context, source)));
  if (held) return held;
  if (source.program)
    throw new UserError(`A program is tried on its recording. Make one: sweepgate capture ${source.id}`);
  if (source.url !== undefined) return { fetch: source };
  throw new UserError(`The source ${source.id} has no url to fetch. Give it a \`url\` or \`files\`, or name a file.`);
}

async function ofSnapshot(context: Context, source: Source, prefix: string): Promise<TrialPage> {
  const fixture = (await fixturesOf(context, source)).find(({ id }) => id.startsWith(prefix.toLowerCase()));
  if (fixture) return ofFixture(context, fixture);
  const snapshot = findSnapshot(context.store, prefix);
  if (snapshot.source === source.id) return ofStored(context.store, snapshot);
  throw new UserError(`The snapshot ${prefix} is of ${snapshot.source}, not of ${source.id}. Name that source.`);
}

async function ofStored(store: Context["store"], snapshot: Snapshot): Promise<TrialPage> {
  const body = await store.blobs.get(snapshot.blob);
  return { from: "snapshot", snapshot: snapshot.id, quarantined: snapshot.quarantined, parsable: snapshot, body };
}

/** The first page of the newest capture, even a quarantined one: after a redesign, that is the page to look at. */
async function newestSnapshot({ store }: Context, { id }: Source): Promise<TrialPage | undefined> {
  const capture = newestCapture(store, id);
  const [first] = capture ? snapshotsOf(store, capture.id) : [];
  const snapshot = first ?? listSnapshots(store, [id]).at(-1);
  return snapshot && ofStored(store, snapshot);
}

async function newestFixture(context: Context, source: Source): Promise<TrialPage | undefined> {
  const [fixture] = (await fixturesOf(context, source)).sort((a, b) => b.capturedAt - a.capturedAt);
  return fixture && ofFixture(context, fixture);
}

async function ofFixture(context: Context, fixture: Fixture): Promise<TrialPage> {
  return { from: "fixture", quarantined: null, parsable: fixture, body: await context.store.blobs.get(fixture.blob) };
}

/** A file that is a source's fixture is parsed as a sweep would parse it, and any other as if it were imported. */
async function ofFile(context: Context, path: string, named: Source | undefined): Promise<TrialPage> {
  const { config } = context;
  const fixture = await asFixture(context, path, named ? [named] : config.sources);
  if (fixture) return fixture;

  const [only, other] = config.sources;
  const source = named ?? (only && !other ? only : sourceOf(config, noSource));
  const options = {
    baseUrl: unknownBaseUrl,
    maxBytes: source.maxBytes,
    encoding: source.encoding,
    unpack: source.unpack,
  };
  const page = await readPageFile({ path, name: basename(path), named: true }, options);
  if (page.kind !== "page") throw new UserError(`${path} is empty, or larger than \`maxSize\`. Name another page.`);
  const url = source.url !== undefined && !source.url.includes("{") ? source.url : page.url;
  const { status, headers, encoding, body, at } = page;
  const served = { url, status, headers, encoding, blob: sha256(body) };
  return {
    from: "file",
    quarantined: page.fault ?? new Content(page).fault(source.mustMatch),
    parsable: { ...served, source: source.id, capturedAt: at, responses: [] },
    body,
  };
}

async function asFixture(context: Context, path: string, sources: Source[]): Promise<TrialPage | undefined> {
  const { folder } = context.config;
  for (const source of sources) {
    for (const files of source.files) {
      const match = (await pathsOf(context, files)).find((each) => resolve(folder, each) === path);
      if (match !== undefined) return ofFixture(context, await fixtureAt(context, source, files, match));
    }
  }
  return undefined;
}

/** The source for a URL: the named one, or the only one on that host. Its headers go to no other host. */
function sourceAt({ config }: Context, target: string, named: Source | undefined): Source {
  const url = URL.parse(target);
  if (!url) throw new UserError(`"${target}" is no valid URL. Check it, and put it in quotes.`);
  const isThere = (source: Source) => URL.parse(source.url ?? "")?.origin === url.origin;
  const [only, other] = config.sources.filter(isThere);
  const exact = config.sources.find((source) => source.url === target);
  const source = named ?? exact ?? (only && !other ? only : sourceOf(config, noSource));
  return { ...source, url: url.href, method: "GET", body: undefined, headers: isThere(source) ? source.headers : {} };
}
