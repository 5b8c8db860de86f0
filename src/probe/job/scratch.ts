import { cpSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join, relative } from "node:path";
import { runStep } from "../../builds/command.ts";
import type { BuildContext } from "../../builds/context.ts";
import { managerSettings } from "../../builds/install.ts";
import { cloneModules } from "../../builds/node-modules.ts";
import type { Build } from "../../core/model/build.ts";
import { pathFrom } from "../../system/paths.ts";

/** A probe's own folder, for copies of a build and for logs. */
export class Scratch {
  readonly #folder = realpathSync(mkdtempSync(join(tmpdir(), "sweepgate-probe-")));
  readonly #builds: BuildContext;
  #count = 0;

  constructor(builds: BuildContext) {
    this.#builds = builds;
    // Node's search for a package.json ends here.
    writeFileSync(join(this.#folder, "package.json"), "{}");
  }

  newPath(kind: string): string {
    return join(this.#folder, `${kind}-${++this.#count}`);
  }

  newLog(): Log {
    return new Log(this.newPath("log"));
  }

  /** A copy of a prepared build with some files replaced, built again if it has a build step. */
  async copy(build: Build, replaced: Record<string, string> = {}): Promise<Build> {
    const top = this.newPath("copy");
    const subfolder = pathFrom(build.top, build.root);
    const modules: string[] = [];
    // Packages are too many to copy, so their files are linked afterwards.
    const filter = (path: string) => {
      const isModules = basename(path) === "node_modules";
      if (isModules) modules.push(relative(build.top, path));
      return !isModules;
    };
    mkdirSync(top);
    cpSync(build.top, top, { recursive: true, verbatimSymlinks: true, filter });
    await cloneModules(modules, { from: build.top, to: top, files: "link" });
    const root = join(top, subfolder);
    for (const [file, text] of Object.entries(replaced)) writeFileSync(join(root, file), text);

    const command = this.#builds.parser.build;
    if (command && Object.keys(replaced).length > 0) {
      const { spec } = build.ref;
      await runStep(
        { name: "build", command, spec, top, folder: subfolder, environment: managerSettings },
        this.#builds,
      );
    }
    return { ...build, top, root };
  }

  async withCopy<T>(build: Build, replaced: Record<string, string>, work: (copy: Build) => Promise<T>): Promise<T> {
    const copy = await this.copy(build, replaced);
    return work(copy).finally(() => remove(copy.top));
  }

  close(): void {
    remove(this.#folder);
  }
}

export async function withScratch<T>(builds: BuildContext, work: (scratch: Scratch) => Promise<T>): Promise<T> {
  const scratch = new Scratch(builds);
  return work(scratch).finally(() => scratch.close());
}

function remove(folder: string): void {
  rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
}

/** A file to which probed processes append what they see. */
export class Log {
  readonly path: string;

  constructor(path: string) {
    this.path = path;
    writeFileSync(path, "");
  }

  /** The lines since the last call. Nothing may be writing meanwhile. */
  take(): string[] {
    const lines = readFileSync(this.path, "utf8").split("\n").filter(Boolean);
    writeFileSync(this.path, "");
    return lines;
  }
}
