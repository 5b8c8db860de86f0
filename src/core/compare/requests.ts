import { canonical, equal, type Json } from "../model/json.ts";
import type { Outcome } from "../model/outcome.ts";

/** How two builds' requests for one page differ: those that the adapter noted, and those that the parser sent. */
export function changedRequests(baseline: Outcome, candidate: Outcome): { before: Json; after: Json }[] {
  const changes: { before: Json; after: Json }[] = [];
  const [before, after] = [baseline.request, candidate.request];
  if (before !== undefined && after !== undefined && !equal(before, after)) changes.push({ before, after });
  // A build that fails makes fewer requests for that reason alone, and the failure is the change.
  if (baseline.kind !== candidate.kind) return changes;

  const onlyIn = ({ sent = [] }: Outcome, other: Outcome) => {
    const known = new Set((other.sent ?? []).map(canonical));
    return sent.filter((request) => !known.has(canonical(request)));
  };
  const [gone, fresh] = [onlyIn(baseline, candidate), onlyIn(candidate, baseline)];
  return gone.length + fresh.length > 0 ? [...changes, { before: gone, after: fresh }] : changes;
}
