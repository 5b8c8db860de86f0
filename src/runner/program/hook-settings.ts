import { writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import type { Environment } from "../../core/model/environment.ts";
import type { RunProgram } from "../protocol.ts";
import type { Scratch } from "./scratch.ts";

/** What our hooks in a program's processes read, from the file that `SWEEPGATE_RUN` names. python/sweepgate/program.py does too. */
export interface HookSettings extends Pick<RunProgram, "replay" | "foreignPorts"> {
  ports: { program: number; browser: number };
  root: string;
  files: string[];
  instrument: boolean;
  chainHelpers: Record<number, string>;
  reports: string;
}

/** What every name resolves to. It is reserved for tests, and leads nowhere. */
export const anyAddress = "198.18.0.1";
const firstEphemeralPort = 49_152;

/** Whether a server is the program's own, such as its browser's or a scratch database. It is then really reached. */
export function isOwnAddress(host: string, port: number, { foreignPorts }: Pick<RunProgram, "foreignPorts">): boolean {
  const isLocal = /^(localhost|127\.[\d.]+|0\.0\.0\.0|\[?::1?\]?)$/.test(host);
  return isLocal && (foreignPorts ? !foreignPorts.includes(port) : port >= firstEphemeralPort);
}

export function writeSettings(
  { build: { files, instrument }, replay, foreignPorts }: RunProgram,
  scratch: Scratch,
  ports: HookSettings["ports"],
  chainHelpers: HookSettings["chainHelpers"],
): string {
  const places = { root: scratch.root, reports: scratch.at("reports") };
  const settings: HookSettings = { ...places, ports, files, instrument, chainHelpers, replay, foreignPorts };
  writeFileSync(scratch.at("settings.json"), JSON.stringify(settings));
  return scratch.at("settings.json");
}

export function environmentOf(
  { env, python }: RunProgram,
  scratch: Scratch,
  { settings, proxyPort, trusted }: { settings: string; proxyPort: number; trusted: string },
): Environment {
  const each = (names: string, value: string) => Object.fromEntries(names.split(" ").map((name) => [name, value]));
  const programs = [scratch.root, scratch.top].flatMap((folder) =>
    [".venv/bin", "node_modules/.bin"].map((bin) => join(folder, bin)),
  );
  return {
    LC_ALL: "C.UTF-8",
    npm_config_update_notifier: "false",
    ...env,
    HOME: scratch.at("home"),
    TMPDIR: scratch.at("tmp"),
    PATH: [...programs, env.PATH].join(delimiter),
    ...each("http_proxy https_proxy HTTP_PROXY HTTPS_PROXY", `http://127.0.0.1:${proxyPort}`),
    ...each("NODE_EXTRA_CA_CERTS SSL_CERT_FILE REQUESTS_CA_BUNDLE CURL_CA_BUNDLE", trusted),
    SWEEPGATE_RUN: settings,
    NODE_OPTIONS: `--import=${new URL("preload.js", import.meta.url)} ${env.NODE_OPTIONS ?? ""}`,
    PYTHONPATH: [join(python, "sweepgate/site"), python, env.PYTHONPATH].filter(Boolean).join(delimiter),
    PYTHONHASHSEED: "0",
    PYTHONUNBUFFERED: "1",
    PYTHONDONTWRITEBYTECODE: "1",
  };
}
