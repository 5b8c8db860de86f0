import { groupBy } from "../model/collections.ts";
import { namesIn, reveal, type Variables } from "../model/environment.ts";
import type { Outcome } from "../model/outcome.ts";
import type { Program } from "../model/source.ts";
import { isAmong } from "./requests.ts";

/** Among a recording's headers: how long its run took, and the variables that it had, with their secrets masked. */
const runHeader = "sweepgate-run";
const leastReplayMs = 60_000;

interface RunFacts {
  tookMs: number;
  variables: Variables;
}

export function headerOfRun(facts: RunFacts): Record<string, string> {
  return { [runHeader]: encodeURIComponent(JSON.stringify(facts)) };
}

/** A program as it is replayed: with no secret, and not for much longer than it ran. */
export function replayOf(program: Program, headers: Record<string, string>): Program {
  const stored = headers[runHeader];
  const { tookMs = program.timeoutMs, variables = {} }: Partial<RunFacts> = JSON.parse(
    decodeURIComponent(stored ?? "{}"),
  );
  const unknown = Object.fromEntries(variablesOf(program).map((name) => [name, "REDACTED"]));
  const timeoutMs = Math.min(program.timeoutMs, leastReplayMs + 3 * tookMs);
  return { ...withVariables(program, { ...unknown, ...variables }), timeoutMs, tookMs };
}

export function variablesOf({ env }: Program): string[] {
  return Object.values(env).flatMap(namesIn);
}

export function withVariables(program: Program, variables: Variables): Program {
  const env = Object.entries(program.env).map(([name, value]) => [name, reveal(value, variables)]);
  return { ...program, env: Object.fromEntries(env) };
}

/** The hosts beyond its own that a run asked or sent to, each with the methods that it used. */
export function hostsElsewhere({ sent = [] }: Outcome, { hosts }: Program): { host: string; methods: string[] }[] {
  const elsewhere = sent.filter(({ url }) => !isAmong(hosts, url));
  const byHost = groupBy(elsewhere, ({ url }) => URL.parse(url)?.host ?? url);
  return [...byHost].map(([host, own]) => ({ host, methods: [...new Set(own.map(({ method }) => method))] }));
}
