import { UserError } from "./errors.ts";
import { maskUrls } from "./secrets.ts";

export type Environment = Record<string, string | undefined>;

/** The environment variables that a config names, with their values. Those that are not set are left out. */
export type Variables = Record<string, string>;

export const ownSecrets = [
  "SWEEPGATE_TOKEN",
  "SWEEPGATE_REPO",
  "SWEEPGATE_MODEL_KEY",
  "SWEEPGATE_WEBHOOK_SECRET",
  "SWEEPGATE_PING_URL",
  "SLACK_WEBHOOK_URL",
  "SLACK_SIGNING_SECRET",
  "REDIS_URL",
];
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

/** Makes text fit to be stored or shown: it puts `${NAME}` back, and masks the other secrets of its URLs. */
export function conceal(text: string, variables: Variables): string {
  return maskUrls(withReferences(text, variables));
}

/** Values under four characters would match by chance. */
function withReferences(text: string, variables: Variables): string {
  const secrets = Object.entries(variables).filter(([, value]) => value.length >= 4);
  const longestFirst = secrets
    .flatMap(([name, value]) => formsOf(value).map((form) => [name, form] as const))
    .sort(([, a], [, b]) => b.length - a.length);
  // References are matched too and left alone, so that concealing twice changes nothing.
  const pattern = [...longestFirst.map(([, value]) => `(${anySpelling(value)})`), reference.source].join("|");
  return text.replace(new RegExp(pattern, "gu"), (found, ...groups) => {
    const [name] = longestFirst.find((_, index) => groups[index] !== undefined) ?? [];
    return name === undefined ? found : `\${${name}}`;
  });
}

/** A whole URL is tidied before it is sent, and may hold a key. */
function formsOf(value: string): string[] {
  const url = /^https?:\/\//i.test(value) ? URL.parse(value) : null;
  return url && (url.search || url.pathname !== "/") ? [value, url.origin + url.pathname + url.search] : [value];
}

/** Matches a value with any of its characters percent-encoded, once or more, as URLs and forms do. */
function anySpelling(value: string): string {
  const eitherCase = (hex: string) => hex.replace(/[a-f]/g, (digit) => `[${digit}${digit.toUpperCase()}]`);
  const spellings = [...value].map((character) => {
    const bytes = [...new TextEncoder().encode(character)].map((byte) => byte.toString(16).padStart(2, "0"));
    const escaped = bytes.map((hex) => `%(?:25)*${eitherCase(hex)}`).join("");
    return `(?:${escaped}|\\u{${character.codePointAt(0)?.toString(16)}}${character === " " ? "|\\+" : ""})`;
  });
  return spellings.join("");
}

/** Without our own secrets, and those in `hidden`. */
export function withoutSecrets(environment: Environment, hidden: readonly string[] = []): Environment {
  return Object.fromEntries(
    Object.entries(environment).filter(([name]) => !ownSecrets.includes(name) && !hidden.includes(name)),
  );
}

/** Where programs and their libraries are, and how the machine speaks. No program runs without these. */
const ofTheSystem =
  /^(PATH|HOME|USER|LOGNAME|SHELL|TMPDIR|TZ|LANG(UAGE)?|LC_\w+|XDG_\w+|(DY)?LD_LIBRARY_PATH|NODE_(ENV|EXTRA_CA_CERTS)|PYTHON(PATH|HOME)|VIRTUAL_ENV|(PYENV|ASDF|MISE|VOLTA|NVM)_\w+|SSL_CERT_(FILE|DIR))$/;

/** How a package manager reaches its registry. */
const ofInstallers =
  /^((npm|pnpm)_config_.+|(YARN|COREPACK|BUN|PIP|UV|POETRY|PDM|PIPENV|GIT_SSH)(_\w+)?|PNPM_HOME|\w+_proxy|SSH_AUTH_SOCK|REQUESTS_CA_BUNDLE)$/i;

/** Which variables a build may see. */
export interface Visibility {
  /** Those that the sources' requests read. No parser, install or build command sees them. */
  hiddenVariables: string[];
  /** Set on a server: those that the config names. A build there gets no others, but for the system's own. */
  namedVariables?: string[];
}

/** The environment for a build's own code: its parser, its sources module, or its install and build steps. */
export function visibleTo(
  user: "parser" | "install",
  environment: Environment,
  { hiddenVariables, namedVariables }: Visibility,
): Environment {
  const isGiven = (name: string) =>
    !namedVariables ||
    namedVariables.includes(name) ||
    ofTheSystem.test(name) ||
    (user === "install" && ofInstallers.test(name));
  return Object.fromEntries(
    Object.entries(withoutSecrets(environment, hiddenVariables)).filter(([name]) => isGiven(name)),
  );
}
