import { types } from "node:util";
import type { Json } from "../../core/model/json.ts";
import { limits, type TaskResult } from "../protocol.ts";
import { unsupported } from "./build.ts";
import { Encoder, isIterable, overLimit } from "./encode.ts";

/** Reads whatever an adapter returned as records. */
export async function conclusionOf(result: unknown): Promise<TaskResult> {
  if (result === unsupported) return { type: "unsupported" };
  if (result === null || result === undefined) return { type: "records", records: [] };
  const encoder = new Encoder();
  if (typeof result !== "object" || !(isIterable(result) || Symbol.asyncIterator in result)) {
    return { type: "records", records: [encoder.encode(result)], lone: true, unreadable: encoder.unreadable };
  }

  const records: Json[] = [];
  const add = (record: unknown) => {
    if (records.length === limits.records) throw overLimit(`${limits.records.toLocaleString("en")} records`);
    records.push(encoder.encode(record));
  };
  if (Symbol.asyncIterator in result) {
    for await (const record of result as AsyncIterable<unknown>) add(record);
  } else {
    for (const record of types.isMap(result) ? result.values() : result)
      add(types.isPromise(record) ? await record : record);
  }
  return { type: "records", records, unreadable: encoder.unreadable };
}
