import { existsSync, symlinkSync } from "node:fs";
import { join, posix, relative } from "node:path";
import type { Environment } from "../core/model/environment.ts";
import { packageListIn, packageLists } from "../core/model/python.ts";
import { foldersUpFrom } from "../system/paths.ts";
import { run } from "../system/program.ts";
import type { BuildContext } from "./context.ts";
import { commandEnvironment } from "./environment.ts";
import type { Packages } from "./packages.ts";

/** Each installer makes `.venv` in the build, and leaves alone the virtualenv that the user has activated. */
export const virtualenvSettings: Environment = {
  VIRTUAL_ENV: undefined,
  CONDA_PREFIX: undefined,
  UV_PROJECT_ENVIRONMENT: ".venv",
  POETRY_VIRTUALENVS_CREATE: "true",
  POETRY_VIRTUALENVS_IN_PROJECT: "true",
  PDM_USE_VENV: "true",
  PDM_VENV_IN_PROJECT: "true",
  PDM_IGNORE_ACTIVE_VENV: "true",
  PDM_CHECK_UPDATE: "false",
  PIPENV_VENV_IN_PROJECT: "1",
  PIPENV_IGNORE_VIRTUALENVS: "1",
  PIPENV_PIPFILE: undefined,
  PIP_DISABLE_PIP_VERSION_CHECK: "1",
};

/** The install that a build's own lockfile calls for, and the folder to run it in. */
export function pythonInstall(packages: Packages): { command: string; folder: string } | undefined {
  const { subfolder } = packages.checkout;
  const textOf = (folder: string, file: string) =>
    packages.has(folder, file) ? packages.text(folder, file) : undefined;
  const list = packageListIn(foldersUpFrom(subfolder), textOf);
  // uv finds its workspace from a member's folder, and installs what that member needs.
  return list && { command: list.command, folder: list.file === "uv.lock" ? subfolder : list.folder };
}

/** Where the packages are listed above the parser's folder, so is their virtualenv. */
export function linkVirtualenv({ checkout: { subfolder } }: Packages, top: string): void {
  const [own = "", ...above] = foldersUpFrom(subfolder).map((folder) => join(top, folder, ".venv"));
  const made = existsSync(own) ? undefined : above.find(existsSync);
  if (made) symlinkSync(relative(join(top, subfolder), made), own);
}

const plainPipInstall = /^(python[\d.]*) -m venv \.venv && \.venv\/bin\/pip install -r ([\w./-]+)$/;
/** A package from an index. Any other line, such as `-e .` or `-r base.txt`, may read the build's own files. */
const fromAnIndex = /^((?!.*\.(whl|zip|gz)\b)\w[\w.-]*\s*(\[[^\]]*\])?\s*([<>=!~;\\].*)?|--hash=.*|)$/;
/** In a lockfile, a package or an index that lies in the build. `editable = "."` is the project itself. */
const localPackage =
  /\b(path|directory|editable(?! = "\.")|develop|registry|url)"? *[=:] *(true|"(?![\w+]+:\/\/[^/]))|"file":/;

/**
 * The virtualenv that an install makes, and all that it depends on, if it can serve other builds too.
 * Its scripts name the folder that it was made in, so only its `python` may be run, and no build step.
 */
export async function sharedVirtualenv(packages: Packages, install: string, top: string, context: BuildContext) {
  const { subfolder } = packages.checkout;
  const [, python = "python3", named] = plainPipInstall.exec(install) ?? [];
  const file = named ?? packageLists.find(({ command }) => command === install)?.file;
  if (
    !file ||
    !packages.has(subfolder, file) ||
    context.parser.build ||
    !context.parser.command?.startsWith(".venv/bin/python ")
  )
    return undefined;
  const text = packages.text(subfolder, file);
  const lines = text.split("\n").map((line) => line.replace(/(^|\s)#.*/, "").trim());
  const isFromAnIndex = file.endsWith(".lock")
    ? !localPackage.test(text)
    : file.endsWith(".txt") && lines.every((line) => fromAnIndex.test(line));
  if (!isFromAnIndex) return undefined;
  const manifests = file.endsWith(".lock") ? ["pyproject.toml", "Pipfile", "uv.toml", "poetry.toml", "pdm.toml"] : [];
  const settings = [...manifests, ".python-version"].map((name) => packages.text(subfolder, name));
  const which = `${python} -c "import sys; print(sys.executable, sys.version)"`;
  const { stdout: interpreter } = await run(which, posix.join(top, subfolder), commandEnvironment(context));
  return { folder: posix.join(subfolder, ".venv"), inputs: [subfolder, interpreter, install, lines, settings] };
}
