import { fileURLToPath } from "node:url";
import { execaSync } from "execa";
import { Folder } from "./folder.ts";

/** A fresh copy of a project as a release left it. docs/development.md says what it holds. */
export function releasedProject(release = "release-0.1.0") {
  const folder = new Folder();
  const archive = fileURLToPath(new URL(`../store/${release}/project.tar.gz`, import.meta.url));
  execaSync("tar", ["--no-same-owner", "-xzf", archive], { cwd: folder.path });
  return folder;
}
