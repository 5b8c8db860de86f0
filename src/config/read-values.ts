import { spawn } from "node:child_process";
import { once } from "node:events";
import { pathToFileURL } from "node:url";
import { type Environment, visibleTo } from "../core/model/environment.ts";
import { InvalidFileError } from "../core/model/errors.ts";
import { plural } from "../core/text/words.ts";
import { confined, type Shield } from "../system/sandbox.ts";
import { check, mapping } from "./check.ts";
import { sourcesSchema } from "./sources.ts";
import { timezone } from "./values.ts";
import { expandVariables } from "./variables.ts";
import { displayName, faultsError } from "./yaml-file.ts";

/** Where a config is read. */
export interface ConfigPlace {
  /** The sources module runs here. */
  folder: string;
  /** Gives the sources module's absolute path. */
  locate(path: string): string | Promise<string>;
  environment: Environment;
  /** Set on a server, where the sources module gets only these variables. */
  namedVariables?: string[];
  /** Set where the module is a build's, and not the config's own. */
  shield?: Shield;
}

/** A config's values before they are checked: with the list from its sources module, and its variables filled in. */
export async function readValues(written: unknown, place: ConfigPlace) {
  const raw = { ...(written as Record<string, unknown>) };
  const zone = timezone.safeParse(raw.timezone).data ?? "UTC";
  const sourcesModule = typeof raw.sources === "string" ? await place.locate(raw.sources) : undefined;
  if (sourcesModule) raw.sources = await listSources(sourcesModule, place);
  const expansion = expandVariables(raw, place.environment, sourcesModule !== undefined);
  if (sourcesModule) {
    const unset = expansion.faults.filter(({ path }) => path[0] === "sources");
    const faults = [...unset, ...check(mapping({ sources: sourcesSchema(zone) }), { sources: raw.sources }).faults];
    const title = `The list from ${displayName(sourcesModule)} has ${plural(faults.length, "fault")}`;
    if (faults.length > 0)
      throw faultsError(
        title,
        faults.map(({ message }) => message),
      );
  }
  return { zone, sourcesModule, ...expansion };
}

const script = `
  const [tsx, file] = process.argv.slice(1);
  try {
    const module = await (await import(tsx)).tsImport(file, tsx);
    const exported = module.default?.default ?? module.default;
    const sources = (typeof exported === "function" ? await exported() : exported) ?? null;
    process.send({ sources }, () => process.exit());
  } catch (error) {
    process.send({ error: String(error?.message ?? error) }, () => process.exit());
  }`;

/** In a process of its own, so that it can run in any commit's folder, and leaves nothing behind in a daemon. */
async function listSources(path: string, place: ConfigPlace): Promise<unknown> {
  const { folder, environment, namedVariables, shield } = place;
  const tsx = import.meta.resolve("tsx/esm/api");
  const command = [process.execPath, "--input-type=module", "--eval", script, tsx, pathToFileURL(path).href];
  const [program = "", ...words] =
    shield && namedVariables ? confined(command, { ...shield, network: "open" }) : command;
  const child = spawn(program, words, {
    cwd: folder,
    env: visibleTo("install", environment, { hiddenVariables: [], namedVariables }),
    stdio: ["ignore", 2, 2, "ipc"],
    timeout: 120_000,
  });
  const [reply] = await Promise.race([once(child, "message"), once(child, "close")]);
  const { sources, error = "it ended before it gave its list" } = Object(reply);
  const name = displayName(path);
  if (sources === undefined) {
    throw new InvalidFileError(`The sources module ${name} failed: ${error}\nMend it, or the path in \`sources\`.`);
  }
  if (!Array.isArray(sources))
    throw new InvalidFileError(`The default export of ${name} must return a list of sources.`);
  return sources;
}
