import { readFileSync } from "node:fs";
import { entryOf } from "../../core/model/collections.ts";
import type { Environment } from "../../core/model/environment.ts";
import { sha256 } from "../../core/model/hash.ts";
import { stampOf } from "../../runner/inputs.ts";

/** These say where a process runs, and are expected to differ between machines. */
const aboutTheMachine = /^env:(PATH|HOME|USER|LOGNAME|SHELL|PWD|HOSTNAME|TMPDIR|TERM|XDG_\w+)$/;
const mostRemembered = 50_000;
const hashes = new Map<string, string>();

/** An input's stamp on this machine, and one that is equal on two machines exactly when they give a parser the same. */
export function stampsOf(input: string, environment: Environment): { own: string; portable: string } {
  const own = stampOf(input, environment);
  if (aboutTheMachine.test(input)) return { own, portable: "any" };
  const isByFileTimes = own.includes(":");
  if (!isByFileTimes) return { own, portable: own };
  if (hashes.size > mostRemembered) hashes.clear();
  return { own, portable: entryOf(hashes, `${own} ${input}`, () => sha256(readFileSync(input))) };
}

/** What a worker reports for an input that its process stamped as `seen`. A file edited since then matches nothing. */
export function reportedStamp(input: string, seen: string, environment: Environment): string {
  const { own, portable } = stampsOf(input, environment);
  return own === seen ? portable : "changed while in use";
}
