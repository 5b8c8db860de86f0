import { readFile } from "node:fs/promises";
import { sourceOf } from "../../config/config.ts";
import { entryOf } from "../../core/model/collections.ts";
import { reveal, type Variables, withoutSecrets } from "../../core/model/environment.ts";
import { messageOf, UserError } from "../../core/model/errors.ts";
import type { JsonObject } from "../../core/model/json.ts";
import type { Page } from "../../core/model/page.ts";
import { withVariablesNoted } from "../../core/model/page.ts";
import type { Snapshot } from "../../core/model/snapshot.ts";
import { withCookies } from "../../core/model/snapshot.ts";
import type { Source } from "../../core/model/source.ts";
import type { Instant } from "../../core/model/time.ts";
import { replayOf } from "../../core/programs/recording.ts";
import type { Context } from "../context.ts";

/** A stored snapshot, or a file that is read in place and may have params of its own. */
export type Parsable = Omit<Snapshot, "id" | "bytes" | "screenshot" | "quarantined"> & { params?: JsonObject };

/** The snapshots as a parser gets them. `now` replaces each one's own instant. */
export async function pagesOf(context: Context, snapshots: readonly Parsable[], now?: Instant): Promise<Page[]> {
  const known = new Map<string, Promise<{ source: Source; declared: Page["declared"] }>>();
  const learn = async (source: Source) => ({ source, declared: await declaredResponses(context, source) });
  // An old snapshot's URL may name a variable that the config no longer does.
  const variables = { ...withoutSecrets(context.environment), ...context.config.variables } as Variables;
  const pages: Page[] = [];
  for (const snapshot of snapshots) {
    const id = snapshot.source;
    const { source, declared } = await entryOf(known, id, () => learn(sourceOf(context.config, id)));
    pages.push({
      source: id,
      url: withOrigin(snapshot.url, variables),
      status: snapshot.status,
      headers: withCookies(snapshot.headers),
      blob: snapshot.blob,
      encoding: snapshot.encoding ?? source.encoding ?? null,
      params: { ...source.params, ...snapshot.params },
      now: now ?? snapshot.capturedAt,
      timezone: source.timezone,
      recorded: snapshot.responses.map((response) => ({
        ...response,
        url: withOrigin(response.url, variables),
        headers: withCookies(response.headers),
      })),
      declared,
      ...(source.program && { program: replayOf(source.program, snapshot.headers) }),
    });
  }
  return pages.map((page) => withVariablesNoted(page, context.config.variables));
}

/** A parser resolves links against the URL, so it needs the true host. A key in the path or query stays concealed. */
function withOrigin(url: string, variables: Variables): string {
  return url.replace(/^(?:\$\{\w+\}|([a-z]+:\/\/(?:[^/@]*@)?)([^/?#]*))/i, (whole, start?: string, host?: string) =>
    host === undefined ? withoutKeys(whole, variables) : start + reveal(host, variables),
  );
}

/** For a variable that holds a whole URL, or the start of one. */
function withoutKeys(reference: string, variables: Variables): string {
  return reveal(reference, variables)
    .replace(/\/\/[^/@]*@/, "//")
    .replace(/\?.*/s, () => `?${reference}`);
}

async function declaredResponses(context: Context, source: Source): Promise<Page["declared"]> {
  const declared: Page["declared"] = [];
  for (const { file, body, refuse, ...response } of source.responses) {
    const bytes = file === undefined ? Buffer.from(body ?? "") : await readResponse(source, file);
    declared.push({ ...response, blob: refuse ? null : await context.store.blobs.ensure(bytes) });
  }
  return declared;
}

function readResponse(source: Source, file: string): Promise<Buffer> {
  return readFile(file).catch((error) => {
    throw new UserError(`A response of ${source.id} cannot be read (${messageOf(error)}). Correct its \`file\`.`);
  });
}
