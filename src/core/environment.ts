import { UserError } from "./errors.ts";

export type Environment = Record<string, string | undefined>;

/** The environment variables that a config names, with their values. Those that are not set are left out. */
export type Variables = Record<string, string>;

const ownSecrets = ["SWEEPGATE_TOKEN", "SWEEPGATE_MODEL_KEY", "SLACK_WEBHOOK_URL", "SLACK_SIGNING_SECRET", "REDIS_URL"];
const reference = /\$\{([A-Za-z_]\w*)\}/g;

export function namesIn(text: string): string[] {
  return [...text.matchAll(reference)].map(([, name]) => name ?? "");
}

/** Fills in each `${NAME}`. */
export function reveal(text: string, variables: Variables): string {
  return text.replace(reference, (_, name: string) => {
    const value = variables[name];
    if (value === undefined)
      throw new UserError(`The config reads \${${name}}, which is not set. Export it and rerun.`);
    return value;
  });
}

/** Puts `${NAME}` back in text that is to be stored or shown. Values under four characters would match by chance. */
export function conceal(text: string, variables: Variables): string {
  const longestFirst = Object.entries(variables).sort(([, a], [, b]) => b.length - a.length);
  let concealed = text;
  for (const [name, value] of longestFirst.filter(([, value]) => value.length >= 4)) {
    const formEncoded = new URLSearchParams({ v: value }).toString().slice(2);
    for (const spelling of new Set([value, encodeURI(value), encodeURIComponent(value), formEncoded])) {
      concealed = concealed.replaceAll(spelling, () => `\${${name}}`);
    }
  }
  return concealed;
}

/** The environment for a parser, an install or a build command: without our secrets and those in `hidden`. */
export function withoutSecrets(environment: Environment, hidden: readonly string[] = []): Environment {
  return Object.fromEntries(
    Object.entries(environment).filter(([name]) => !ownSecrets.includes(name) && !hidden.includes(name)),
  );
}
