import { conceal, type Environment, withoutSecrets } from "../core/model/environment.ts";
import type { BuildContext } from "./context.ts";

/** A git hook or an npm script that started us points these at the user's own project. */
const inherited =
  /^(GIT_(DIR|WORK_TREE|INDEX_FILE|PREFIX|COMMON_DIR|OBJECT_DIRECTORY)|INIT_CWD|PROJECT_CWD|BERRY_BIN_FOLDER|npm_(package_.*|lifecycle_.*|config_(local_prefix|workspaces?|global|call|package)))$/;

const neverPrompt = {
  GIT_TERMINAL_PROMPT: "0",
  GCM_INTERACTIVE: "never",
  SSH_ASKPASS: "false",
  SSH_ASKPASS_REQUIRE: "force",
  COREPACK_ENABLE_DOWNLOAD_PROMPT: "0",
};

/** The environment of every program that we start for a build. */
export function commandEnvironment({ environment, parser, variables }: BuildContext): Environment {
  const login = loginOf(parser.url ?? parser.repo);
  const inLogin = Object.keys(variables).filter((name) => variables[name] && login?.text.includes(variables[name]));
  const allowed = Object.entries(withoutSecrets(environment, [...parser.hiddenVariables, ...inLogin]));
  return { ...Object.fromEntries(allowed.filter(([name]) => !inherited.test(name))), ...neverPrompt };
}

/** The `user:password` of an HTTP URL, and the URL without it. */
export function loginOf(url: string): { text: string; url: string } | undefined {
  const [, scheme, text, rest] = /^(https?:\/\/)([^/]*)@(.*)$/is.exec(url) ?? [];
  return text === undefined ? undefined : { text, url: `${scheme}${rest}` };
}

/** Text that is fit to show or store: no value from the config's variables, and no login in a URL. */
export function withoutCredentials(text: string, context: BuildContext): string {
  return conceal(text.replace(/(?<=:\/\/)[^\s/]*@/g, ""), context.variables);
}
