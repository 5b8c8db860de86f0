import { idOf } from "../core/hash.ts";
import type { Page, ReadBlob } from "../core/run.ts";
import type { PageMessage, Start } from "./protocol.ts";
import { base64Of } from "./responses.ts";
import type { RunSetup } from "./setup.ts";

export function startMessage(setup: RunSetup, { now, timezone }: Pick<Page, "now" | "timezone">): Start {
  const { root, top, files, code, ref } = setup.build;
  const { adapter } = setup.parser;
  const packageName = ref.origin.kind === "npm" ? ref.origin.name : null;
  const instrument = setup.instrument && packageName === null;
  const node = adapter ? { adapter, root, top, packageName, files: Object.keys(files), code, instrument } : undefined;
  return { type: "start", now, timezone, root, node };
}

export async function pageLine({ parser }: RunSetup, page: Page, readBlob: ReadBlob): Promise<string> {
  const { source, url, status, headers, params, now, timezone, encoding } = page;
  const bytes = await readBlob(page.blob);
  const seed = Number.parseInt(idOf(source, url, page.blob).slice(0, 8), 16);
  const text = parser.command ? (await import("../core/page-text.ts")).pageText(bytes, headers, encoding) : undefined;
  const message: Omit<PageMessage, "bytes"> = {
    type: "page",
    source,
    url,
    status,
    headers,
    params,
    now,
    timezone,
    seed,
    encoding,
    text,
  };
  // Base64 needs no escaping, and JSON.stringify would take longer to find that out than all the rest.
  return `${JSON.stringify(message).slice(0, -1)},"bytes":"${base64Of(bytes)}"}\n`;
}
