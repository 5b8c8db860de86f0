import { type ChildProcess, spawn } from "node:child_process";
import { readFileSync } from "node:fs";
import type { Socket } from "node:net";

/**
 * Makes sure that a child ends when we do, even if we are killed and it is stuck in a loop: a shell waits for our end
 * of a pipe to close. On Windows the system does this itself.
 */
export function tieToThisProcess(child: ChildProcess): void {
  if (process.platform === "win32" || child.pid === undefined) return;
  const guard = spawn("/bin/sh", ["-c", `read line; kill -s KILL -- -${child.pid}`], {
    stdio: ["pipe", "ignore", "ignore"],
    env: {},
    detached: true,
  });
  guard.on("error", (error) => child.emit("error", error));
  guard.unref();
  (guard.stdin as Socket).unref();
  child.once("exit", () => guard.stdin.destroy());
}

export function killGroup(child: ChildProcess): void {
  if (child.pid === undefined || child.exitCode !== null || child.signalCode !== null) return;
  try {
    process.kill(-child.pid, "SIGKILL");
  } catch {
    child.kill("SIGKILL");
  }
}

/** The resident memory of a process and its descendants. Zero where there is no /proc to ask. */
export function residentMb(pid: number | string): number {
  try {
    const ownKb = /^VmRSS:\s*(\d+)/m.exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1] ?? 0;
    return childrenOf(pid).reduce((total, child) => total + residentMb(child), Number(ownKb) / 1024);
  } catch {
    return 0;
  }
}

function childrenOf(pid: number | string): string[] {
  try {
    return readFileSync(`/proc/${pid}/task/${pid}/children`, "utf8").match(/\d+/g) ?? [];
  } catch {
    return [];
  }
}
