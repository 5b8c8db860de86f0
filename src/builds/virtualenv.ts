import { posix } from "node:path";
import type { BuildContext } from "./context.ts";
import { commandEnvironment } from "./environment.ts";
import type { Packages } from "./packages.ts";
import { run } from "./program.ts";

const plainInstall = /^(python[\d.]*) -m venv \.venv && \.venv\/bin\/pip install -r ([\w./-]+)$/;
/** A package from an index. Any other line, such as `-e .` or `-r base.txt`, may read the build's own files. */
const fromAnIndex = /^((?!.*\.(whl|zip|gz)\b)\w[\w.-]*\s*(\[[^\]]*\])?\s*([<>=!~;\\].*)?|--hash=.*|)$/;

/**
 * The virtualenv of the install that `init` writes, and all that it depends on, if it can serve other builds too.
 * Its scripts name the folder that it was made in, so only its `python` may be run, and no build step.
 */
export async function sharedVirtualenv(packages: Packages, top: string, context: BuildContext) {
  const { install = "", command = "", build } = context.parser;
  const [, python, file] = plainInstall.exec(install) ?? [];
  if (!python || !file || build || !command.startsWith(".venv/bin/python ")) return undefined;
  const { subfolder } = packages.checkout;
  const lines = packages
    .text(subfolder, file)
    .split("\n")
    .map((line) => line.replace(/(^|\s)#.*/, "").trim());
  if (!packages.has(subfolder, file) || !lines.every((line) => fromAnIndex.test(line))) return undefined;
  const which = [python, "-c", "import sys; print(sys.executable, sys.version)"];
  const { stdout: interpreter } = await run(which, posix.join(top, subfolder), commandEnvironment(context));
  return { folder: posix.join(subfolder, ".venv"), inputs: [subfolder, interpreter, lines] };
}
