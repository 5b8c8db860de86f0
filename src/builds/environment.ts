import { conceal, type Environment, visibleTo } from "../core/model/environment.ts";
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

/** The environment of a build's install and build steps. */
export function commandEnvironment({ environment, parser, variables }: BuildContext): Environment {
  const login = loginOf(parser.url ?? parser.repo);
  const inLogin = Object.keys(variables).filter((name) => variables[name] && login?.text.includes(variables[name]));
  const hiddenVariables = [...parser.hiddenVariables, ...inLogin];
  const allowed = Object.entries(visibleTo("install", environment, { ...parser, hiddenVariables }));
  return { ...Object.fromEntries(allowed.filter(([name]) => !inherited.test(name))), ...neverPrompt };
}

/** git runs none of a build's code, and its credential helper may read any variable. */
export function gitEnvironment(context: BuildContext): Environment {
  return commandEnvironment({ ...context, parser: { ...context.parser, namedVariables: undefined } });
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
