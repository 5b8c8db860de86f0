import { chmodSync, rmSync } from "node:fs";
import { execa } from "execa";
import { build } from "vite";

rmSync("dist", { recursive: true, force: true });
await Promise.all([
  execa("tsc", { preferLocal: true, stdio: "inherit" }),
  build({
    root: "src/web",
    configFile: false,
    logLevel: "warn",
    // The page's Content-Security-Policy allows nothing inline.
    build: { outDir: "../../dist/web", emptyOutDir: true, assetsInlineLimit: 0, modulePreload: false },
  }),
]);
chmodSync("dist/cli/main.js", 0o755);
