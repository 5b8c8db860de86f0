import { STATUS_CODES } from "node:http";
import { WARCRecord, type WARCRecordOpts } from "warcio";
import { WARCSerializer } from "warcio/node";
import { sha256 } from "../core/model/hash.ts";
import type { ReadBlob } from "../core/model/run.ts";
import type { Capture, RecordedResponse, Snapshot } from "../core/model/snapshot.ts";
import { formatInstant } from "../core/model/time.ts";
import { capturesSchema, type Facts, factsField } from "./export-format.ts";

export async function* writeWarc(
  { snapshots, captures }: { snapshots: Snapshot[]; captures: Capture[] },
  readBlob: ReadBlob,
  gzip: boolean,
): AsyncGenerator<Uint8Array> {
  function record(facts: Facts, body: Uint8Array, options: WARCRecordOpts, contentType?: string) {
    // A WARC field is read as ASCII.
    const json = JSON.stringify(facts).replace(
      /[^ -~]/g,
      (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`,
    );
    const warcHeaders = { [factsField]: json, ...(contentType && { "Content-Type": contentType }) };
    const created = WARCRecord.create({ warcVersion: "WARC/1.1", warcHeaders, ...options }, [body]);
    return WARCSerializer.serialize(created, {
      gzip,
      digest: { algo: "sha-1", prefix: "sha1:", base32: true },
      maxMemSize: 2 ** 31,
    });
  }

  const info = Buffer.from("software: Sweepgate\r\nformat: WARC File Format 1.1\r\n");
  yield record({ kind: "export", format: 1, blob: sha256(info) }, info, { type: "warcinfo" });
  for (const { screenshot, responses, bytes: _, ...snapshot } of snapshots) {
    const date = formatInstant(snapshot.capturedAt);
    if (screenshot) {
      const options = { type: "resource", url: `urn:screenshot:${snapshot.id}`, date } as const;
      yield record({ kind: "screenshot", blob: screenshot }, await readBlob(screenshot), options, "image/png");
    }
    for (const response of responses) {
      const body = await readBlob(response.blob);
      yield record({ kind: "response", ...response }, body, { ...asResponse(response, body, null), date });
    }
    const body = await readBlob(snapshot.blob);
    yield record({ kind: "snapshot", ...snapshot }, body, { ...asResponse(snapshot, body, snapshot.encoding), date });
  }
  const list = Buffer.from(JSON.stringify(capturesSchema.parse(captures)));
  yield record(
    { kind: "captures", blob: sha256(list) },
    list,
    { type: "metadata", url: "urn:sweepgate:captures" },
    "application/json",
  );
}

/** The HTTP message that other tools see. Its charset is the true one, so that they decode it as we do. */
function asResponse(
  { url, status, headers }: Pick<RecordedResponse, "url" | "status" | "headers">,
  body: Uint8Array,
  encoding: string | null,
): WARCRecordOpts {
  const type = encoding && `${headers["content-type"]?.split(";")[0] ?? "text/html"}; charset=${encoding}`;
  const all = { ...headers, ...(type && { "content-type": type }), "content-length": String(body.length) };
  const oneLine = (text: string) => text.replace(/\p{Cc}+/gu, " ");
  return {
    type: "response",
    url: oneLine(url),
    statusline: `HTTP/1.1 ${status} ${STATUS_CODES[status] ?? "Unknown"}`,
    httpHeaders: Object.fromEntries(Object.entries(all).map((header) => header.map(oneLine))),
  };
}
