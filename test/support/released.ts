import { fileURLToPath } from "node:url";
import { execaSync } from "execa";
import { Folder } from "./folder.ts";

/** A fresh copy of a project as release 0.1.0 left it. docs/development.md says what it holds. */
export function releasedProject() {
  const folder = new Folder();
  const archive = fileURLToPath(new URL("../store/release-0.1.0/project.tar.gz", import.meta.url));
  execaSync("tar", ["--no-same-owner", "-xzf", archive], { cwd: folder.path });
  return folder;
}
