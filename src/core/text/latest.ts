import type { SweepView } from "../review/answers.ts";
import { clip, minuteOf } from "./words.ts";

export function isLatest(name: string): boolean {
  return name.toLowerCase() === "latest";
}

/** The way out for someone who must name a sweep by its id. */
export function nameOneOf(sweeps: readonly SweepView[]): string {
  if (sweeps.length === 0) return "There are no sweeps yet. Run `sweepgate sweep`.";
  const lines = sweeps.map(({ id, createdAt, verdict, state, name, asked, candidate }) => {
    const what = name ?? candidate?.spec ?? asked.candidate ?? "";
    return `  ${id}  ${minuteOf(createdAt)}  ${verdict ?? state}  ${clip(what, 60)}`;
  });
  return ["Nothing was changed. Name the sweep by its id:", ...lines].join("\n");
}
