import { chmodSync, rmSync } from "node:fs";
import { execaSync } from "execa";

rmSync("dist", { recursive: true, force: true });
execaSync("tsc", { preferLocal: true, stdio: "inherit" });
chmodSync("dist/cli/main.js", 0o755);
