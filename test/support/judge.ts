import { intentsSchema } from "../../src/config/intents.ts";
import { checkYaml, parseYaml } from "../../src/config/yaml-file.ts";
import { Causes } from "../../src/core/compare/groups/causes.ts";
import { emptyTrace } from "../../src/core/model/trace.ts";
import { traceLines } from "../../src/core/proof/changed-code.ts";
import { unconfirmed } from "../../src/core/proof/confirm.ts";
import { Judgement } from "../../src/core/verdict/judgement.ts";
import { reportOf } from "../../src/core/verdict/report-of.ts";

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
    unexercised,
    spent,
    settings: settingsOf(options),
    sources:
      options.sources ??
      sourceIds.map((source) => ({ source, allowEmpty: false, newest: { error: null, quarantined: null } })),
    limitedBy,
    flags: [],
    snapshots: { planned: options.planned ?? pages.length, quarantined: 0, retired: 0 },
    asOf: 0,
  };
  const traces = {
    baseline: { ...emptyTrace(), ...options.baselineTrace },
    candidate: { ...emptyTrace(), ranBuild: true, ...options.trace },
  };
  const code = { lines, untraced: [], dependenciesChanged: false, ...options.code };
  const evidence = {
    traces,
    code,
    untracedCode: options.untracedCode ?? [],
    uninstalled: options.uninstalled ?? [],
    confirmation,
    golden: options.golden ?? null,
  };

  const pass = (opposed) => {
    const judgement = new Judgement({ ...plan, confirmation, opposed });
    const causes = new Causes(traceLines(lines, traces));
    const changes = pages.map(sweptOf).flatMap((swept) => {
      causes.add(swept);
      return judgement.add(swept).map(({ standing, line }) => ({ standing, ...line }));
    });
    return { judgement, causes, changes };
  };
  const opposed = pass([]).judgement.grouping.opposed();
  const { judgement, causes, changes } = pass(opposed);
  const build = (spec) => ({
    spec,
    id: spec.repeat(8),
    codeId: spec,
    origin: { kind: "dir", path: "/", subfolder: "" },
  });
  const subject = { id: "5eed", builds: { baseline: build("a"), candidate: build("b") }, plan };
  return { report: reportOf(subject, evidence, judgement, causes), changes, judgement };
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
    page: { source, url, now: at, timezone: rest.timezone ?? "UTC" },
    baseline: { outcome: outcomeOf(before), hits: rest.baselineHits ?? {}, staged },
    candidate: { outcome: outcomeOf(after), hits, staged },
  };
}
