import { STATUS_CODES } from "node:http";
import { WARCRecord, type WARCRecordOpts } from "warcio";
import { WARCSerializer } from "warcio/node";
import { z } from "zod";
import { sha256 } from "../core/model/hash.ts";
import { jsonIn } from "../core/model/json.ts";
import type { ReadBlob } from "../core/model/run.ts";
import type { Capture, RecordedResponse, Snapshot } from "../core/model/snapshot.ts";
import { formatInstant } from "../core/model/time.ts";
import { DamagedArchiveError, type ExportedResponse, type Found } from "./found.ts";

/**
 * An export is a plain WARC 1.1. What WARC has no field for is JSON in each record's `Sweepgate-Facts` field.
 * A snapshot's screenshot and recorded responses come just before it, and the list of captures comes last.
 */
const factsField = "Sweepgate-Facts";

const blob = z.string();
const answer = { blob, url: z.string(), status: z.int(), headers: z.record(z.string(), z.string()) };
const factsSchema = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("export"), format: z.literal(1), blob }),
  z.object({ kind: z.literal("screenshot"), blob }),
  z.object({ kind: z.literal("response"), ...answer, method: z.string(), requestBody: z.string().nullable() }),
  z.object({
    kind: z.literal("snapshot"),
    ...answer,
    id: z.string(),
    source: z.string(),
    capturedAt: z.int(),
    encoding: z.string().nullable(),
    quarantined: z.string().nullable(),
  }),
  z.object({ kind: z.literal("captures"), blob }),
]);
const capturesSchema = z.array(
  z.object({
    source: z.string(),
    at: z.int(),
    error: z.string().nullable(),
    reachedMaxPages: z.boolean(),
    imported: z.boolean(),
    snapshots: z.array(z.string()),
  }),
);
export type Facts = z.infer<typeof factsSchema>;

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

/** Puts the records of an export together again. A sweep over part of one could pass falsely, so damage is an error. */
export class ExportReader {
  #isOpen = false;
  #screenshot?: Uint8Array;
  #responses: ExportedResponse[] = [];

  owns(fields: Record<string, string>): boolean {
    return factsField.toLowerCase() in fields;
  }

  read(fields: Record<string, string>, body: Buffer): Found[] {
    const facts = parseJson(factsSchema, fields[factsField.toLowerCase()] ?? "");
    if (sha256(body) !== facts.blob) throw new DamagedArchiveError("a record does not match its hash");
    if (facts.kind === "export") this.requireWhole();
    this.#isOpen = facts.kind !== "captures";
    switch (facts.kind) {
      case "export":
        return [];
      case "screenshot":
        this.#screenshot = body;
        return [];
      case "response": {
        const { method, url, requestBody, status, headers } = facts;
        this.#responses.push({ method, url, requestBody, status, headers, body });
        return [];
      }
      case "snapshot": {
        const { id, source, quarantined, url, status, headers, encoding, capturedAt } = facts;
        const exported = { id, source, quarantined, screenshot: this.#screenshot, responses: this.#responses };
        this.#screenshot = undefined;
        this.#responses = [];
        return [{ kind: "page", url, status, headers, encoding, at: capturedAt, body, exported }];
      }
      case "captures":
        return parseJson(capturesSchema, String(body)).map((capture) => ({ kind: "capture", ...capture }));
    }
  }

  requireWhole(): void {
    if (this.#isOpen) throw new DamagedArchiveError("the export is cut short");
  }
}

function parseJson<T>(schema: z.ZodType<T>, text: string): T {
  const { data } = schema.safeParse(jsonIn(text));
  if (data === undefined) throw new DamagedArchiveError("a record is damaged, or comes from a newer Sweepgate");
  return data;
}
