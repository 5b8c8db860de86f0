import { expect, test } from "vitest";
import { startDaemon } from "../support/daemon.ts";
import { parser, project } from "./project.ts";

test("a decision outlives a push that changes no code, and a branch is not blamed for what main did since", async () => {
  const { repo, home } = project({ pages: 1 });
  repo.git("switch", "--quiet", "--create", "docs");
  repo.commit("Write docs", { "guide.md": "Hello" });
  repo.git("switch", "--quiet", "main");
  repo.commit("Add the fee", { "parse.mjs": parser("record.price += 1;") });
  const daemon = await startDaemon(home);

  const { id, report } = await daemon.sweep({ baseline: "v1", candidate: "main" });
  expect(report.verdict).toBe("fail");
  const accepted = await daemon.ask(`/api/sweeps/${id}/accept`, { group: report.groups[0].id, reason: "A fee" });
  expect(accepted.status).toBeLessThan(300);

  repo.commit("Write a README", { "README.md": "Hello" });
  const pushed = await daemon.sweep({ baseline: "v1", candidate: "main" });
  expect(pushed.report).toMatchObject({ verdict: "pass", counts: { intended: 2 } });

  expect((await daemon.ask(`/api/sweeps/${pushed.id}/promote`, {})).status).toBeLessThan(300);
  const branch = await daemon.sweep({ candidate: "docs" });
  expect(branch.report).toMatchObject({ verdict: "pass", counts: { intended: 0, sideEffects: 0 } });
});
