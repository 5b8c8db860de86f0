import { appendFileSync, existsSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { z } from "zod";
import { readIfFile } from "../../builds/packages.ts";
import { type WrittenProgram, writeProgram } from "../../config/edit.ts";
import { adapterNames, configHead, type DetectedProject, starterAdapter, starterConfig } from "../../config/starter.ts";
import { timezone } from "../../config/values.ts";
import { starterWorkflow } from "../../config/workflow.ts";
import { displayName, openYaml, yamlValue } from "../../config/yaml-file.ts";
import { UserError } from "../../core/model/errors.ts";
import { databaseName } from "../../store/store.ts";
import { pathInside } from "../../system/paths.ts";
import { surveyProject } from "./project.ts";

export interface Initialised {
  files: { path: string; did: "wrote" | "kept" | "added to" }[];
  /** The adapter, if it is new and so needs a look. */
  newAdapter?: string;
  /** For a new Scrapy adapter, which needs none: a spider to try it on. */
  spider?: string;
  /** What the project holds, where the config is new. */
  found?: DetectedProject;
  warnings: string[];
}

/** The little that `init` needs of a config, which may be unfinished. */
const writtenSchema = z.object({
  store: z.string().catch("snapshots"),
  parser: z.object({ adapter: z.string().optional(), command: z.string().optional() }).catch({}),
  sources: z.union([z.string(), z.array(z.looseObject({}))]).catch([]),
});
type Written = z.output<typeof writtenSchema>;

/** Writes what is missing of the config, its adapter, the ignore entry and, with `ci`, the workflow. */
export async function init(
  configFile: string,
  { ci = false, remote, program }: { ci?: boolean; remote?: string; program?: WrittenProgram },
): Promise<Initialised> {
  const folder = dirname(configFile);
  const project = await surveyProject(folder);
  const { top } = project;
  if (ci && !top) throw new UserError("This is no git repository, so it has no pull requests. Run `git init` first.");
  try {
    const config = create(
      configFile,
      (program ? configHead : starterConfig)(project, machineZone(), freeStoreName(folder)),
    );
    if (program) writeProgram(configFile, program);
    if (program && config.did === "kept") config.did = "added to";
    const written = writtenSchema.parse(Object(yamlValue(openYaml(configFile))));
    const adapter = hasPrograms(written) ? undefined : createAdapter(folder, written, project);
    const files = [config, ...(adapter ? [adapter] : []), ...ignore(folder, written.store)];
    if (ci && top) {
      const nodeMajor = Number.parseInt(process.versions.node, 10);
      const workflow = starterWorkflow(project, { top, configFile, nodeMajor, remote });
      files.push(create(join(top, ".github/workflows/sweepgate.yml"), workflow));
    }
    const newAdapter = adapter?.did === "wrote" ? adapter.path : undefined;
    const spider = newAdapter?.endsWith(".py") && project.scrapy ? (project.scrapy.spider ?? "SPIDER") : undefined;
    return {
      files,
      newAdapter: spider ? undefined : newAdapter,
      spider,
      found: config.did === "wrote" ? project : undefined,
      warnings: warningsFor(project, written, ci, remote),
    };
  } catch (error) {
    if (!(error instanceof Error && "syscall" in error)) throw error;
    throw new UserError(`A file cannot be written (${error.message}). Mend that and rerun: what is there is kept.`);
  }
}

function hasPrograms({ sources }: Written): boolean {
  return Array.isArray(sources) && sources.some(({ run }) => run);
}

function machineZone(): string {
  return timezone.safeParse(Intl.DateTimeFormat().resolvedOptions().timeZone).data ?? "UTC";
}

/** Many scrapers keep their own fixtures in `snapshots`. A store there would hide them from git and from builds. */
function freeStoreName(folder: string): string {
  const usual = join(folder, "snapshots");
  return existsSync(usual) && !existsSync(join(usual, databaseName)) ? ".sweepgate" : "snapshots";
}

/** The adapter that the config names. A command in another language has none that we could write. */
function createAdapter(folder: string, { parser: { adapter, command } }: Written, project: DetectedProject) {
  const name = command === undefined ? (adapter ?? adapterNames.node) : /-m sweepgate ([\w./-]+)/.exec(command)?.[1];
  if (name === undefined) return undefined;
  const language = command === undefined ? "node" : "python";
  const entry = language === project.language ? project.entry : undefined;
  return create(resolve(folder, name), starterAdapter({ ...project, language, entry }));
}

function create(path: string, text: string): Initialised["files"][number] {
  mkdirSync(dirname(path), { recursive: true });
  try {
    writeFileSync(path, text, { flag: "wx" });
    return { path: displayName(path), did: "wrote" };
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "EEXIST") throw error;
    return { path: displayName(path), did: "kept" };
  }
}

function ignore(folder: string, store: string): Initialised["files"] {
  const inside = pathInside(folder, resolve(folder, store));
  if (!inside || store.includes("${")) return [];
  const path = join(folder, ".gitignore");
  if (!existsSync(path)) return [create(path, `/${inside}/\n`)];
  const text = readIfFile(path);
  if (text.split("\n").some((line) => line.trim().replace(/^\/|\/\*?$/g, "") === inside)) return [];
  const end = text.includes("\r\n") ? "\r\n" : "\n";
  appendFileSync(path, `${text === "" || text.endsWith("\n") ? "" : end}/${inside}/${end}`);
  return [{ path: displayName(path), did: "added to" }];
}

function warningsFor({ top, packages }: DetectedProject, written: Written, ci: boolean, remote?: string): string[] {
  const { parser, sources } = written;
  const hasFixtures = typeof sources === "string" || sources.some(({ files }) => files);
  return [
    !parser.adapter &&
      !parser.command &&
      !hasPrograms(written) &&
      `The config names no adapter. Add \`adapter: ${adapterNames.node}\` under \`parser\`.`,
    !top && "This is no git repository. Commit the parser, or give each sweep a copy with --baseline dir:PATH.",
    ci &&
      !packages.home &&
      "package.json does not list Sweepgate, and the workflow needs it. Add it as a development dependency.",
    ci &&
      !remote &&
      !hasFixtures &&
      "CI has no store, so give a source `files`, or add --snapshots FILE to the workflow.",
  ].filter((warning) => typeof warning === "string");
}
