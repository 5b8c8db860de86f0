/** A file that lists a Python project's packages, and how to install from it into `.venv`. */
export interface PackageList {
  file: string;
  command: string;
  /** Matches a command of the user's own that reads it. */
  readBy: RegExp;
}

const withPip = "python3 -m venv .venv && .venv/bin/pip install";
const byPipenv = /\bpipenv +(install|sync|requirements)\b/;

/** In the order in which they are believed. The project itself is not installed: its folder comes first on `sys.path`. */
export const packageLists: PackageList[] = [
  { file: "uv.lock", command: "uv sync --locked --no-dev --no-install-project", readBy: /\buv +(sync|run|export)\b/ },
  {
    file: "poetry.lock",
    command: "poetry install --only main --no-root --no-interaction",
    readBy: /\bpoetry +(install|sync|export)\b/,
  },
  { file: "pdm.lock", command: "pdm install --check --prod --no-self", readBy: /\bpdm +(install|sync|export)\b/ },
  { file: "Pipfile.lock", command: "pipenv install --deploy", readBy: byPipenv },
  { file: "requirements.txt", command: `${withPip} -r requirements.txt`, readBy: /\brequirements\.txt\b/ },
  { file: "Pipfile", command: "pipenv install", readBy: byPipenv },
  {
    file: "pyproject.toml",
    command: `${withPip} .`,
    readBy: /\b(uv +(sync|run)|(poetry|pdm) +(install|sync))\b|\binstall\b.* ["']?\.(\[|["'\s]|$)/,
  },
];

/** The list that a project installs from. `folders` starts at the parser's own, and leads upward. */
export function packageListIn(
  folders: readonly string[],
  textOf: (folder: string, file: string) => string | undefined,
): (PackageList & { folder: string }) | undefined {
  const present = folders.flatMap((folder) =>
    packageLists.flatMap((list) => {
      const text = textOf(folder, list.file);
      // A pyproject.toml may hold only the settings of tools.
      const listsPackages = list.file !== "pyproject.toml" || /^\[(project|tool\.poetry)\]/m.test(text ?? "");
      return text !== undefined && listsPackages ? [{ ...list, folder }] : [];
    }),
  );
  // A member of a uv workspace has its lockfile above it.
  const [nearest] = present;
  return nearest?.file === "pyproject.toml" ? (present.find(({ file }) => file === "uv.lock") ?? nearest) : nearest;
}

/** Whether Sweepgate makes the virtualenv that the command runs in. */
export function makesVirtualenv(parser: { command?: string; install?: string; build?: string }): boolean {
  return parser.install === undefined && !parser.build && /^(\.\/)?\.venv\/bin\/python/.test(parser.command ?? "");
}

/** The way to get a Python, or one of its installers, as the start of a sentence. */
export function howToInstall(program: string): string {
  return program.includes("python")
    ? "Install Python 3.9 or later (on Debian: `apt-get install python3 python3-venv`)"
    : `Install ${program} (\`pipx install ${program}\`)`;
}
