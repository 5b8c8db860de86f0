import type { z } from "zod";
import { namesIn } from "../core/model/environment.ts";
import { mapping } from "./check.ts";
import { parsed } from "./values.ts";

/** As `git check-ref-format` has it. */
const badRef = /[\p{C} ~^:?*[\\]|\.\.|@\{|\/\/|\/\.|\.lock(\/|$)|[./]$|^refs\/heads\/(-|HEAD$|@$)/u;

/** A name that does not start with `refs/` is a branch's. */
function fullRef(name: string): string {
  return name.startsWith("refs/") ? name : `refs/heads/${name}`;
}

export const releaseSchema = mapping({
  ref: parsed(
    (name) => (badRef.test(fullRef(name)) ? undefined : fullRef(name)),
    "Give a branch, such as production, or a full ref, such as refs/tags/live",
  ).optional(),
  webhook: parsed(
    (url) => (namesIn(url).length > 0 || (/^https?:\/\//i.test(url) && URL.canParse(url)) ? url : undefined),
    "Give a full URL, such as https://shop.example/releases",
  ).optional(),
});

/** A rollback moves the ref backwards, which must never happen to a branch that people push their work to. */
export function refuseSweptRef(
  { release, sweeps }: { release: { ref?: string }; sweeps: { name: string; candidate: string }[] },
  context: z.RefinementCtx,
): void {
  const swept = sweeps.find(({ candidate }) => fullRef(candidate.replace(/^origin\//, "")) === release.ref);
  if (!swept) return;
  const message = `is the candidate of the sweep "${swept.name}", which a rollback would overwrite. Name a branch that only releases move.`;
  context.addIssue({ code: "custom", path: ["release", "ref"], message });
}
