import { accessSync, constants } from "node:fs";
import { delimiter, join } from "node:path";
import type { Browser } from "playwright-core";
import type { Environment } from "../core/model/environment.ts";
import { messageOf, UserError } from "../core/model/errors.ts";

const programs = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome"];
const macPrograms = ["Chromium", "Google Chrome"].map((name) => `/Applications/${name}.app/Contents/MacOS/${name}`);

const flags = [
  // Chromium can reach nothing by itself. What a page loads is fetched for it, under our rules.
  "--host-resolver-rules=MAP * ~NOTFOUND",
  "--no-proxy-server",
  "--webrtc-ip-handling-policy=disable_non_proxied_udp",
  "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
  "--disable-quic",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
  "--no-first-run",
  "--disable-gpu",
  // Frames stay in their page's process, where its requests are intercepted.
  "--disable-site-isolation-trials",
];

/** The browser needs none of our secrets, and no proxy. */
const passedVariables = /^(PATH|HOME|TMPDIR|LANG|LC_\w+|XDG_\w+|FONTCONFIG_\w+|LD_LIBRARY_PATH|CHROME_DEVEL_SANDBOX)$/;

/** Chromium is not there, or does not start. It stops only what needs a browser. */
export class ChromiumError extends UserError {}

/** The program in `SWEEPGATE_CHROMIUM`, or else the first on PATH. */
export function findChromium(environment: Environment): string | undefined {
  const named = environment.SWEEPGATE_CHROMIUM;
  const folders = environment.PATH?.split(delimiter).filter(Boolean) ?? [];
  const onPath = (name: string) => folders.map((folder) => join(folder, name));
  return (named ? [named, ...onPath(named)] : [...programs.flatMap(onPath), ...macPrograms]).find(isExecutable);
}

export async function launchChromium(environment: Environment): Promise<Browser> {
  const executablePath = findChromium(environment);
  if (!executablePath) {
    throw new ChromiumError(
      environment.SWEEPGATE_CHROMIUM
        ? `SWEEPGATE_CHROMIUM names ${environment.SWEEPGATE_CHROMIUM}, which is no program. Correct it, or unset it.`
        : "Rendering needs Chromium, and none is on PATH. Install it (apt-get install chromium), or set SWEEPGATE_CHROMIUM.",
    );
  }
  // Pages are not trusted, so the sandbox is on wherever it can be: Chromium refuses it to root.
  const chromiumSandbox = process.getuid?.() !== 0 && !environment.SWEEPGATE_NO_SANDBOX;
  const env = Object.fromEntries(Object.entries(environment).filter(([name]) => passedVariables.test(name)));
  const signals = { handleSIGINT: false, handleSIGTERM: false, handleSIGHUP: false };
  const { chromium } = await import("playwright-core");
  return chromium.launch({ executablePath, args: flags, chromiumSandbox, env, ...signals }).catch((error) => {
    throw new ChromiumError(
      chromiumSandbox && /sandbox/i.test(messageOf(error))
        ? `${executablePath} cannot start its sandbox here. Allow user namespaces, or set SWEEPGATE_NO_SANDBOX=1.`
        : `${executablePath} did not start: ${messageOf(error).split("\n")[0]}. Mend it, or set SWEEPGATE_CHROMIUM.`,
    );
  });
}

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}
