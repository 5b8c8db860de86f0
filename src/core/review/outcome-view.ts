import { describeOutcome, recordsOf } from "../compare/compare.ts";
import type { Json, JsonObject } from "../model/json.ts";
import type { Outcome } from "../model/outcome.ts";
import type { Program } from "../model/source.ts";
import { outputField, recordsByOutput } from "../programs/outputs.ts";
import type { OutcomeView } from "./views.ts";

/** With the first `most` records, and as many of each of a program's outputs. */
export function outcomeView(outcome: Outcome, program: Program | undefined, most: number): OutcomeView {
  const all = recordsOf(outcome);
  const byOutput = program ? recordsByOutput(all, program.records) : [];
  return {
    summary: describeOutcome(outcome),
    total: all.length,
    records: all.slice(0, most),
    outputs: [...byOutput].map(([name, own]) => ({
      name,
      total: own.length,
      records: own.slice(0, most).map(asPutOut),
    })),
    console: outcome.prints ?? null,
    unanswered: outcome.unanswered ?? [],
  };
}

function asPutOut(record: Json): Json {
  const { [outputField]: _, ...own } = record as JsonObject;
  return own;
}
