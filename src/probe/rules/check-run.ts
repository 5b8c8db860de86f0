/** One run of a user's test command. */
export interface CheckRun {
  /** Null when a signal or the time limit ended it. */
  exitCode: number | null;
  timedOut: boolean;
  /** How many tests it executed. Null when it does not say. */
  tests: number | null;
  /** The last lines that it printed. */
  output: string;
}

export function describeEnding({ exitCode, timedOut }: CheckRun): string {
  if (timedOut) return "timed out";
  return exitCode === null ? "was ended by a signal" : `exited with ${exitCode}`;
}

export const uncounted =
  "The command's tests were not counted. Have it print TAP or JUnit, or name its JUnit file with --junit.";

export const copyHint = "It runs in a copy without .git and the files that git ignores.";
