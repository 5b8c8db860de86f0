// Compiles src into build/, file by file, for the scripts and benchmarks that call our modules. dist/ is what users get.
import { chmodSync, cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { execa } from "execa";
import { build } from "vite";
import { manifestOf, shipPackages, shipped } from "./ship-packages.mjs";

/** A user installs only `dependencies`. Every other package that we import is bundled, with its licence. */
const external = [...Object.keys(manifestOf(".").dependencies), ...shipped];
const license = { fileName: "LICENSES.md" };

async function bundle(folder, ...entries) {
  const input = entries.map((name) => `build/${folder}/${name}.js`);
  const output = { entryFileNames: "[name].js", chunkFileNames: "[name]-[hash].js", comments: false };
  await build({
    configFile: false,
    logLevel: "warn",
    ssr: { noExternal: true, external },
    build: {
      ssr: true,
      outDir: `dist/${folder}`,
      license,
      rolldownOptions: { input, output },
    },
  });
  addLicencesFromReadmes(`dist/${folder}/${license.fileName}`);
}

/** A package with no licence file gets only a heading from Vite. Its terms are at the end of its README. */
function addLicencesFromReadmes(file) {
  const withTerms = (heading, name) => {
    const folder = `node_modules/${name}`;
    const readme = readdirSync(folder).find((entry) => /^readme/i.test(entry));
    const terms = readFileSync(`${folder}/${readme}`, "utf8").split(/^#* ?licen[cs]e\b.*$/im)[1];
    if (!terms) throw new Error(`${name} is bundled, and neither a file nor its README has its licence.`);
    return `${heading}\n${terms.trim()}\n`;
  };
  const bareHeading = /^## (\S+) - .*\n(?=\s*(## \S+ - |$(?!\n)))/gm;
  writeFileSync(file, readFileSync(file, "utf8").replace(bareHeading, withTerms));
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
    build: { outDir: "../../dist/web", emptyOutDir: true, assetsInlineLimit: 0, modulePreload: false, license },
  });
}

for (const folder of ["build", "dist"]) rmSync(folder, { recursive: true, force: true });
await Promise.all([buildPrograms(), buildReviewPage()]);
