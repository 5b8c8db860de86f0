/** A fault that the user can mend, or a refusal. The message says what, where and the way out. Exit 1, no stack. */
export class UserError extends Error {}

/** Stored bytes are gone or do not match their hash. Trying again cannot help. */
export class CorruptBlobError extends UserError {}

/** A build cannot be installed, compiled or loaded. In a sweep this decides the verdict; elsewhere it is exit 1. */
export class BuildError extends UserError {}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
