// Compiles src into build/, file by file, for the scripts and benchmarks that call our modules. dist/ is what users get.
import { chmodSync, cpSync, rmSync } from "node:fs";
import { execa } from "execa";
import { build } from "vite";
import { shipPackages } from "./ship-packages.mjs";

/** Packages of many small files, which every sweep would spend a third of a second finding and opening. */
const inlined = [
  /^@typescript-eslint\//,
  ...["@exodus/bytes", "commander", "diff", "encoding-sniffer", "eslint-visitor-keys", "jsonc-parser"],
  ...[
    "node-cron",
    "p-limit",
    "yocto-queue",
    "picomatch",
    "re2js",
    "luxon",
    "semver",
    "yaml",
    "zod",
    "fastify-type-provider-zod",
  ],
  // What those import in turn, which a user's install need not put where our files would find it.
  "@fastify/error",
];

function bundle(folder, ...entries) {
  const input = entries.map((name) => `build/${folder}/${name}.js`);
  const output = { entryFileNames: "[name].js", chunkFileNames: "[name]-[hash].js", comments: false };
  return build({
    configFile: false,
    logLevel: "warn",
    ssr: { noExternal: inlined },
    build: {
      ssr: true,
      outDir: `dist/${folder}`,
      license: { fileName: "LICENSES.md" },
      rolldownOptions: { input, output },
    },
  });
}

async function buildPrograms() {
  await execa("tsc", { preferLocal: true, stdio: "inherit" });
  await bundle("cli", "main");
  await bundle("runner/child", "entry", "../program/supervisor", "../program/preload");
  cpSync("build/probe/child", "dist/probe/child", { recursive: true });
  shipPackages();
  chmodSync("dist/cli/main.js", 0o755);
}

function buildReviewPage() {
  return build({
    root: "src/web",
    configFile: false,
    logLevel: "warn",
    // The page's Content-Security-Policy allows nothing inline.
    build: { outDir: "../../dist/web", emptyOutDir: true, assetsInlineLimit: 0, modulePreload: false },
  });
}

for (const folder of ["build", "dist"]) rmSync(folder, { recursive: true, force: true });
await Promise.all([buildPrograms(), buildReviewPage()]);
