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
  const secrets = Object.entries(variables).filter(([, value]) => value.length >= 4);
  const names = new Map(secrets.flatMap(([name, value]) => spellingsOf(value).map((spelling) => [spelling, name])));
  if (names.size === 0) return text;
  const longestFirst = [...names.keys()].sort((a, b) => b.length - a.length);
  const anySpelling = longestFirst.map((spelling) => spelling.replace(/[$()*+.?[\\\]^{|}]/g, "\\$&")).join("|");
  // References are matched first and left alone, so that concealing twice changes nothing.
  return text.replace(new RegExp(`\\$\\{\\w+\\}|${anySpelling}`, "g"), (found) =>
    names.has(found) ? `\${${names.get(found)}}` : found,
  );
}

/** A value as it is, and as each part of a URL or a form would write it. */
function spellingsOf(value: string): string[] {
  const url = Object.assign(new URL("http://host"), { pathname: `/${value}`, search: `?${value}` });
  const formEncoded = new URLSearchParams({ v: value }).toString().slice(2);
  const encoded = [
    encodeURI(value),
    encodeURIComponent(value),
    formEncoded,
    url.pathname.slice(1),
    url.search.slice(1),
  ];
  const lowered = encoded.map((spelling) => spelling.replace(/%[0-9A-F]{2}/g, (escaped) => escaped.toLowerCase()));
  return [value, ...encoded, ...lowered].filter((spelling) => spelling.length >= value.length);
}

/** The environment for a parser, an install or a build command: without our secrets and those in `hidden`. */
export function withoutSecrets(environment: Environment, hidden: readonly string[] = []): Environment {
  return Object.fromEntries(
    Object.entries(environment).filter(([name]) => !ownSecrets.includes(name) && !hidden.includes(name)),
  );
}
