/** A fault that the user can mend, or a refusal. The message says what, where and the way out. Exit 1, no stack. */
export class UserError extends Error {
  /** What `--json` prints beside the message. */
  readonly errorCode: string = "refused";
}

/** What was named does not exist. */
export class NotFoundError extends UserError {}

/** The state is not the one that its caller saw or took for granted, as when someone else has decided first. */
export class StaleError extends UserError {}

/** A file that the user wrote has a fault. */
export class InvalidFileError extends UserError {
  override readonly errorCode = "invalidFile";
}

/** Stored bytes are gone or do not match their hash. Trying again cannot help. */
export class CorruptBlobError extends UserError {
  override readonly errorCode = "damagedStore";
}

/** A build cannot be installed, compiled or loaded. In a sweep this decides the verdict; elsewhere it is exit 1. */
export class BuildError extends UserError {
  override readonly errorCode = "brokenBuild";
}

/** For a `catch` where the work can do without the result. A fault of our own still ends it. */
export function ignoreUserError(error: unknown): undefined {
  if (!(error instanceof UserError)) throw error;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
