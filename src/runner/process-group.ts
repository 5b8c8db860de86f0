import { type ChildProcess, spawn } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import type { Socket } from "node:net";
import { signalOf } from "../system/program.ts";

/** A browser leaves its process group, but stays in the folder that it was started in. */
const clearUp = `kill -s KILL $(find /proc/[0-9]*/cwd -maxdepth 0 -lname "$1*" | cut -d/ -f3); chmod -R u+w "$1"; rm -rf "$1"`;

/**
 * Makes sure that a child ends when we do, even if we are killed and it is stuck in a loop: a shell waits for our end
 * of a pipe to close. On Windows the system does this itself.
 */
export function tieToThisProcess(child: ChildProcess, scratch?: string): void {
  if (process.platform === "win32" || child.pid === undefined) return;
  const guard = spawn(
    "/bin/sh",
    ["-c", `read line; kill -s KILL -- -${child.pid}; ${scratch ? clearUp : ""}`, "sweepgate", scratch ?? ""],
    {
      stdio: ["pipe", "ignore", "ignore"],
      env: { PATH: "/usr/bin:/bin" },
      detached: true,
    },
  );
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

function childrenOf(pid: number | string, thread = pid): string[] {
  try {
    return readFileSync(`/proc/${pid}/task/${thread}/children`, "utf8").match(/\d+/g) ?? [];
  } catch {
    return [];
  }
}

/** Whether no thread of a process or its descendants is at work. True where there is no /proc to ask. */
export function isAtRest(pid: number | string): boolean {
  try {
    return readdirSync(`/proc/${pid}/task`).every((thread) => {
      const state = /\) (\w) [^)]*$/.exec(readFileSync(`/proc/${pid}/task/${thread}/stat`, "utf8"))?.[1];
      return state !== "R" && state !== "D" && childrenOf(pid, thread).every(isAtRest);
    });
  } catch {
    // One that ends this moment is still at work.
    return !existsSync(`/proc/${pid}`);
  }
}

export function endingOf(code: number | null, signal: string | null): string {
  const name = signalOf(code, signal);
  return name ? `was ended by ${name}` : `exited with code ${code}`;
}
