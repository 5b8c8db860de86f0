import type { z } from "zod";
import { sha256 } from "../core/model/hash.ts";
import { jsonIn } from "../core/model/json.ts";
import { capturesSchema, factsField, factsSchema } from "./export-format.ts";
import { DamagedArchiveError, type ExportedResponse, type Found } from "./found.ts";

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
