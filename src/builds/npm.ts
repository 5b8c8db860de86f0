import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { BuildOrigin, BuildRef } from "../core/model/build.ts";
import { UserError } from "../core/model/errors.ts";
import { idOf } from "../core/model/hash.ts";
import { run } from "../system/program.ts";
import { ensureEntry, findEntry } from "./cache.ts";
import { checkoutKey } from "./checkout.ts";
import { machineFault, runStep, tailOf } from "./command.ts";
import type { BuildContext } from "./context.ts";
import { commandEnvironment } from "./environment.ts";
import { machine, managerSettings } from "./install.ts";
import { isLocal } from "./repository.ts";

type NpmOrigin = Extract<BuildOrigin, { kind: "npm" }>;

/** Neither half can be an option, a path, an archive or a URL. */
const specForm = /^npm:((?:@\w[\w.-]*\/)?\w[\w.-]*)(?:@([\w^~<>=*][\w.^~<>=*|+ -]*))?$/;

export async function resolveNpm(spec: string, context: BuildContext): Promise<BuildRef> {
  const [, name, wanted = "latest"] = specForm.exec(spec) ?? [];
  if (name === undefined || /\.(tgz|tar|tar\.gz)$/i.test(spec)) {
    throw new UserError(`"${spec}" names no package. Write npm:NAME@VERSION, as in npm:@acme/parser@1.4.0`);
  }
  const exact = refOf(spec, name, wanted);
  if (findEntry("prepared", preparedKey(exact), context)) return exact;
  return refOf(spec, name, await newestMatch(name, wanted, context));
}

function refOf(spec: string, name: string, version: string): BuildRef {
  const id = idOf("npm", name, version);
  return { spec, id, codeId: id, origin: { kind: "npm", name, version } };
}

async function newestMatch(name: string, wanted: string, context: BuildContext): Promise<string> {
  const words = ["npm", "view", "--json", ...registrySettings(context), "--", `${name}@${wanted}`, "version"];
  const ending = await run(words, tmpdir(), { ...commandEnvironment(context), ...managerSettings });
  const versions = ending.code === 0 ? [JSON.parse(ending.stdout.trim() || "[]")].flat() : [];
  const newest = versions.sort(compareVersions).at(-1);
  if (newest) return newest;
  if (ending.code === 0 || /\bE404\b/.test(ending.output)) {
    throw new UserError(`The registry has no ${name}@${wanted}. See what it has with \`npm view ${name} versions\`.`);
  }
  const wayOut = machineFault(ending, "install") ?? "Mend that";
  throw new UserError(`Cannot look up ${name}@${wanted}:\n${tailOf(ending.output, context)}${wayOut}, then rerun.`);
}

function compareVersions(a: string, b: string): number {
  // "z" puts a release after its prereleases.
  const [first = "", second = ""] = [a, b].map((version) => (version.includes("-") ? version : `${version}z`));
  return first.localeCompare(second, "en", { numeric: true });
}

/** The project's .npmrc may send a scope to a private registry. Without it, a stranger's package would be run. */
function registrySettings(context: BuildContext): string[] {
  const file = join(isLocal(context) ? context.parser.repo : process.cwd(), ".npmrc");
  return existsSync(file) ? [`--globalconfig=${file}`] : [];
}

function preparedKey({ id }: BuildRef): string {
  return `${checkoutKey(id)}-${idOf(machine()).slice(0, 12)}`;
}

/** A folder whose `node_modules` holds the package. */
export async function installNpm(ref: BuildRef, { name, version }: NpmOrigin, context: BuildContext): Promise<string> {
  const entry = await ensureEntry("prepared", preparedKey(ref), context, async (entry) => {
    const top = join(entry, "files");
    mkdirSync(top);
    writeFileSync(join(top, "package.json"), JSON.stringify({ private: true, dependencies: { [name]: version } }));
    const command = ["npm", "install", "--ignore-scripts", "--no-audit", "--no-fund", ...registrySettings(context)];
    await runStep({ name: "install", command, spec: ref.spec, top, folder: "", environment: managerSettings }, context);
  });
  return join(entry, "files");
}
