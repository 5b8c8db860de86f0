import { spawnSync } from "node:child_process";
import { randomInt } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { shellWord } from "../core/text/words.ts";
import { isUnder } from "./paths.ts";

// Linux namespaces, through util-linux. They hold whatever a process is written in and whatever it starts, as no hook can.

/** What a process must not touch. */
export interface Shield {
  /** Folders that seem empty. */
  hidden: readonly string[];
  /** Folders that cannot be written. "/" stands for every file system. */
  readOnly: readonly string[];
  /** Folders among those that still can. */
  writable: readonly string[];
}

export interface Confinement extends Shield {
  /** `closed` has nothing but loopback. In `answered`, every address and port is there for the process to listen on. */
  network: "open" | "closed" | "answered";
  /** It can read /tmp, and what it writes there goes to `ownTmp` instead. Where the system cannot do that, it cannot write there. */
  hasOwnTmp?: boolean;
}

export const ownTmp = "/dev/shm/.tmp/written";
const systemPath = "/usr/sbin:/usr/bin:/sbin:/bin";
let refusal: { why: string | undefined } | undefined;

/** Why this system cannot confine a process, if it cannot. */
export function whyNoNamespaces(): string | undefined {
  refusal ??= { why: process.platform === "linux" ? tryNamespaces() : "it is not Linux" };
  return refusal.why;
}

/** The words that run a command in namespaces of its own, where the system gives them. All that it starts then ends with it. */
export function confined(command: string[], confinement: Confinement): [string, ...string[]] {
  return (whyNoNamespaces() ? command : inNamespaces(command, confinement)) as [string, ...string[]];
}

/** The same for a shell line, as a shell line. */
export function confinedLine(line: string, confinement: Confinement): string {
  return confined(["/bin/sh", "-c", line], confinement).map(shellWord).join(" ");
}

function tryNamespaces(): string | undefined {
  const confinement = { hidden: [], readOnly: ["/"], writable: [], network: "answered" } as const;
  const [program, ...words] = inNamespaces(["true"], confinement);
  const { status, stderr, error } = spawnSync(program, words, { encoding: "utf8", env: { PATH: systemPath } });
  return status === 0 ? undefined : (error?.message ?? stderr.trim().split("\n")[0]);
}

function inNamespaces(command: string[], confinement: Confinement): [string, ...string[]] {
  const { hidden, readOnly, writable, network, hasOwnTmp } = confinement;
  const existing = (paths: readonly string[]) =>
    paths.filter((path) => path !== "/" && existsSync(path)).map(shellWord);
  const mounts = readOnly.includes("/") ? writableMounts().filter((mount) => !writable.includes(mount)) : [];
  const steps = [
    `set -e; own=; given=$PATH; PATH=${systemPath}; unshare=$(command -v unshare)`,
    network !== "open" && "ip link set lo up",
    network === "answered" &&
      "ip route add local 0.0.0.0/0 dev lo; echo 0 >/proc/sys/net/ipv4/ip_unprivileged_port_start",
    hasOwnTmp && overlayTmp(writable),
    // A database or Docker listens on a file too, which no network namespace hides.
    ...(network === "open" ? [] : localSockets()).map((path) => `mount --bind /dev/null ${shellWord(path)} 2>&- || :`),
    ...existing(writable).map((path) => `mount --rbind ${path} ${path}`),
    ...mounts.map(
      (mount) => `[ ${shellWord(mount)} = "$own" ] || mount -o remount,bind,ro ${shellWord(mount)} 2>&- || :`,
    ),
    ...existing(readOnly).map((path) => `mount --rbind ${path} ${path}; mount -o remount,bind,ro ${path}`),
    ...existing(hidden).map((path) => `mount -t tmpfs -o ro none ${path}`),
    // Each would be process 2 otherwise, and files in /tmp are often named by that number.
    `{ echo ${randomInt(300, 30_000)} >/proc/sys/kernel/ns_last_pid; } 2>&- || :`,
    // In a second user namespace the process is its own user again, and cannot undo a mount.
    `cd "$PWD"; PATH=$given "$unshare" --map-user=${process.getuid?.()} --map-group=${process.getgid?.()} -- "$@"`,
    // The shell stays as process 1, which collects orphans and which signals do not end.
    "exit",
  ];
  const spaces = [
    "--map-root-user",
    "--mount",
    "--pid",
    "--mount-proc",
    "--kill-child",
    ...(network === "open" ? [] : ["--net"]),
  ];
  return ["/usr/bin/unshare", ...spaces, "/bin/sh", "-c", steps.filter(Boolean).join("\n"), "sweepgate", ...command];
}

/** The overlay covers the `writable` folders too, so they are mounted again from the real /tmp, which stays open on 9. */
function overlayTmp(writable: readonly string[]): string {
  const layers = `lowerdir=/tmp,upperdir=${ownTmp},workdir=${ownTmp}-work,userxattr`;
  const again = writable
    .filter((path) => isUnder(path, "/tmp"))
    .map(
      (path) =>
        `mount --no-canonicalize --bind ${shellWord(path.replace("/tmp", "/proc/self/fd/9"))} ${shellWord(path)};`,
    );
  return [
    `exec 9</tmp; mount -t tmpfs none /dev/shm; mkdir -p ${ownTmp} ${ownTmp}-work`,
    `if mount -t overlay -o ${layers} none /tmp 2>&-; then own=/tmp; ${again.join(" ")} fi; exec 9<&-`,
  ].join("\n");
}

function writableMounts(): string[] {
  const mounts = readFileSync("/proc/self/mounts", "utf8").matchAll(/^\S+ (\S+) \S+ rw\b/gm);
  return [...mounts]
    .map(([, path = ""]) => path.replace(/\\([0-7]{3})/g, (_, octal) => String.fromCharCode(Number.parseInt(octal, 8))))
    .filter((path) => !["/proc", "/sys", "/dev"].some((system) => isUnder(path, system)));
}

function localSockets(): string[] {
  const listening = readFileSync("/proc/net/unix", "utf8").matchAll(/ 00010000 \S+ \S+ +\d+ (\/.*)$/gm);
  return [...listening].map(([, path = ""]) => path);
}

/** The ports on which something listens here. Undefined where the system does not say. */
export function listeningPorts(): number[] | undefined {
  const tables = ["/proc/net/tcp", "/proc/net/tcp6"].filter((table) => existsSync(table));
  const rows = tables.flatMap((table) => [...readFileSync(table, "utf8").matchAll(/:(\w{4}) \w+:0000 0A /g)]);
  return tables.length > 0 ? rows.map(([, port = ""]) => Number.parseInt(port, 16)) : undefined;
}
