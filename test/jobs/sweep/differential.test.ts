import { expect, test } from "vitest";
import { dialects, ManySites } from "../../support/many-sites/project.ts";

// The first sweep has nothing cached, and the others do. `bench/differential.mjs` goes on to 1,000 edits.
test.each(dialects)("in %s, a sweep never passes an edit that changes a plain script's records", async (dialect) => {
  const project = new ManySites(dialect, dialects.indexOf(dialect) + 1);
  const wanted = ["alone", "alone", "together"];
  while (wanted.length > 0) {
    const { differs, words } = project.edit();
    if (!wanted.includes(differs)) continue;
    wanted.splice(wanted.indexOf(differs), 1);
    const verdict = differs === "alone" ? "fail" : "inconclusive";
    expect(await project.verdict(), words).toBe(verdict);
  }
});
