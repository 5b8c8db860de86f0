import { type Environment, namesIn, type Variables } from "./environment.ts";
import { UserError } from "./errors.ts";
import { idOf } from "./hash.ts";
import type { Page } from "./run.ts";

/** Names all that a parser can learn about a page, so that equal keys give equal outcomes. */
export function pageKey(page: Page): string {
  return idOf(page);
}

/** Notes the config's variables that a page names, so that its key follows their values and yet holds none. */
export function withVariablesNoted(page: Page, variables: Variables): Page {
  const names = namesIn(JSON.stringify([page.params, page.declared])).filter((name) => name in variables);
  if (names.length === 0) return page;
  return { ...page, variables: Object.fromEntries(names.map((name) => [name, idOf(name, variables[name])])) };
}

/** The page as its parser gets it. A worker's environment must give the same values as the daemon's. */
export function withVariablesFilled(page: Page, environment: Environment): Page {
  if (!page.variables) return page;
  let text = JSON.stringify({ params: page.params, declared: page.declared });
  for (const [name, stamp] of Object.entries(page.variables)) {
    if (idOf(name, environment[name]) !== stamp) {
      throw new UserError(
        `\${${name}} has another value here than when the sweep was planned. Export that, or sweep again.`,
      );
    }
    text = text.replaceAll(`\${${name}}`, () => JSON.stringify(environment[name]).slice(1, -1));
  }
  return { ...page, ...JSON.parse(text) };
}
