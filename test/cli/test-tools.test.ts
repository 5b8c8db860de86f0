import { chmodSync, symlinkSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { execa, execaSync } from "execa";
import { expect, test } from "vitest";
import { Folder } from "../support/folder.ts";

const script = fileURLToPath(new URL("../../scripts/install-python-tools", import.meta.url));

// The installers are stand-ins, since the real ones would ask their registries.
const installers = {
  conda: 'while [ "$1" != --prefix ]; do shift; done; mkdir -p "$2/bin"; echo conda > "$2/bin/uv"',
  python3: `mkdir -p "$3/bin"; echo "echo pip > $3/bin/uv" > "$3/bin/pip"; chmod +x "$3/bin/pip"`,
};

test.for([
  [["conda", "python3"], "conda\n"],
  [["python3"], "pip\n"],
  [[], undefined],
])("on a machine with no micromamba, and %j, the tests' tools come from %j", async ([programs, installer]) => {
  const machine = new Folder(Object.fromEntries(programs.map((name) => [name, `#!/bin/sh\n${installers[name]}`])));
  for (const name of programs) chmodSync(machine.at(name), 0o755);
  for (const name of ["bash", "dirname", "mkdir", "ln", "chmod"])
    symlinkSync(execaSync("which", [name]).stdout, machine.at(name));
  const { stderr } = await execa(script, [machine.at("tools")], { env: { PATH: machine.path }, reject: false });
  if (installer) expect(machine.read("tools/bin/uv")).toBe(installer);
  else expect(stderr).toContain("Put uv and ruff 0.16 on PATH");
});
