import { approvalsYaml } from "../../src/config/approvals.ts";
import { intentsSchema } from "../../src/config/intents.ts";
import { checkYaml, parseYaml } from "../../src/config/yaml-file.ts";
import { ApprovalDraft } from "../../src/core/intents/approval-draft.ts";
import { approvalId, approvalOf, choose } from "../../src/core/intents/choice.ts";
import { emptyTrace } from "../../src/core/model/trace.ts";
import { unconfirmed } from "../../src/core/proof/confirm.ts";
import { doubtId } from "../../src/core/proof/waivers.ts";
import { Judgement } from "../../src/core/verdict/judgement.ts";
import { reportOf } from "../../src/core/verdict/report-of.ts";
import { noRulings } from "../../src/core/verdict/rulings.ts";

export const threw = (message) => ({ kind: "failure", cause: "threw", message });

export const outcomeOf = (value) => (Array.isArray(value) ? { kind: "records", records: value } : value);

const exactRules = { ignore: [], ignoreParams: {}, tolerance: {}, order: true };

export const settingsOf = ({ key = ["id"], rules = {} } = {}) => ({ key, rules: { ...exactRules, ...rules } });

export const intentsFrom = (yaml) => checkYaml(parseYaml(yaml, "test.intents.yaml"), intentsSchema("UTC"));

/**
 * A sweep's pure half over made-up outcomes. A page is `{before, after}`, each a list of records or an outcome, with an
 * optional `source`, `at`, `newest`, `hits` and `staged`. `intents` is a list in YAML.
 */
export function judgePages(pages, options = {}) {
  const {
    intents = "[]",
    unexercised = [],
    spent = [],
    limitedBy = [],
    lines = [],
    confirmation = unconfirmed,
  } = options;
  const sourceIds = [...new Set(pages.map(({ source = "shop" }) => source))];
  const plan = {
    intents: typeof intents === "string" ? intentsFrom(`intents: ${intents}`).intents : intents,
    approvals: options.approvals ?? [],
    unexercised,
    spent,
    settings: settingsOf(options),
    commonRules: options.commonRules && settingsOf({ rules: options.commonRules }).rules,
    sources:
      options.sources ??
      sourceIds.map((source) => ({ source, allowEmpty: false, newest: { error: null, quarantined: null } })),
    limitedBy,
    flags: [],
    snapshots: { planned: options.planned ?? pages.length, quarantined: 0, retired: 0 },
    asOf: pages.reduce((latest, { at = 0 }) => Math.max(latest, at), 0),
    ...options.plan,
  };
  const traces = {
    baseline: { ...emptyTrace(), ...options.baselineTrace },
    candidate: { ...emptyTrace(), ranBuild: true, ...options.trace },
  };
  const code = {
    lines,
    untraced: [],
    unparsable: [],
    stamps: {},
    hunks: {},
    dependenciesChanged: false,
    ...options.code,
  };
  const all = plan.sources.map(({ source }) => source);
  const loaded = Object.values(traces).flatMap((trace) => [...Object.keys(trace.loaded), ...trace.alsoUsed]);
  const used = [...lines.map(({ file }) => file), ...code.untraced].filter((file) => loaded.includes(file));
  const evidence = {
    traces,
    code,
    users: options.users ?? Object.fromEntries(used.map((file) => [file, { loadedBy: all, runBy: all }])),
    unapplied: options.unapplied,
    sharedState: options.sharedState,
    lastRead: options.lastRead,
    untracedCode: options.untracedCode ?? [],
    uninstalled: options.uninstalled ?? [],
    isUnedited: false,
    confirmation,
    rulings: noRulings,
    whatIf: options.whatIf,
    golden: options.golden ?? null,
  };

  const swept = pages.map(sweptOf);
  const readPages = (positions) => positions.map((position) => swept[position]);
  const build = (spec) => ({
    spec,
    id: spec.repeat(8),
    codeId: spec,
    origin: { kind: "dir", path: "/", subfolder: "" },
  });
  const subject = { id: "5eed", builds: { baseline: build("a"), candidate: build("b") }, plan };
  function settle(choice?) {
    const judgement = new Judgement(plan, evidence, choice && new ApprovalDraft(choice));
    const judged = [...swept.flatMap((page) => judgement.add(page)), ...judgement.madeUp.sideEffects()];
    const changes = judged.map(({ standing, line }) => ({ standing, ...line }));
    const isSettled = JSON.stringify(judgement.rulings()) === JSON.stringify(evidence.rulings);
    evidence.rulings = judgement.rulings();
    return isSettled ? { ...reportOf(subject, evidence, judgement, readPages), changes, judgement } : settle(choice);
  }
  const judged = settle();

  /** What `accept` would write for these groups and findings, or for all. It has been through its file. */
  function approve(ids = [], sources?) {
    const chosen = choose(judged.report, ids, sources);
    const { judgement, doubts } = settle({
      id: approvalId("Wanted", [ids, sources, pages.length]),
      reason: "Wanted",
      ...chosen,
    });
    const approval = approvalOf(
      judgement,
      plan,
      evidence,
      doubts.filter((doubt) => chosen.doubts.includes(doubtId(doubt))),
    );
    return intentsFrom(approvalsYaml([approval])).approvals[0];
  }
  return { ...judged, swept, plan, evidence, approve };
}

function sweptOf({ before, after = before, source = "shop", at = 0, newest = true, hits = {}, ...rest }, position) {
  const url = rest.url ?? `https://shop.example/${position}`;
  const staged = rest.staged ?? { now: at, timezone: "UTC" };
  return {
    position,
    snapshot: `snapshot${position}`,
    url,
    capturedAt: at,
    newest,
    fixture: rest.fixture,
    wasQuarantined: rest.wasQuarantined,
    page: { source, url, now: at, timezone: rest.timezone ?? "UTC" },
    baseline: { outcome: outcomeOf(before), hits: rest.baselineHits ?? {}, staged },
    candidate: { outcome: outcomeOf(after), hits, staged },
  };
}
