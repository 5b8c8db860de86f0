import type { Finding } from "../model/finding.ts";
import type { Group, Report } from "../model/report.ts";
/** What a person may accept in a sweep: groups of side effects, and findings that are only doubts. */
export function waivableIn({ groups, findings }: Report): { groups: Group[]; doubts: (Finding & { id: string })[] } {
  const isDoubt = (finding: Finding): finding is Finding & { id: string } =>
    finding.id !== undefined && finding.verdict !== "fail";
  return {
    groups: groups.filter(({ standing, erratic }) => standing === "sideEffect" && !erratic),
    doubts: findings.filter(isDoubt),
  };
}
