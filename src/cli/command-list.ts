import type { Command } from "commander";

type Load = () => Promise<{ default: (program: Command) => void }>;

/** Each command under its heading in the help, with what it is for. Only the one that is asked for is loaded. */
const commands: Record<string, Record<string, [summary: string, load: Load]>> = {
  "Set up:": {
    init: ["write a config and an adapter", () => import("./commands/init.ts")],
    doctor: ["say what is missing on this machine", () => import("./commands/doctor.ts")],
    try: ["run one build on one page and print its records", () => import("./commands/try.ts")],
    backtest: ["show how past commits would have been judged", () => import("./commands/backtest.ts")],
  },
  "Collect pages:": {
    capture: ["fetch the sources' pages now, and store them", () => import("./commands/capture.ts")],
    import: ["store saved pages, and HAR, WARC, MHTML or zip files", () => import("./commands/import.ts")],
    snapshots: ["list, inspect, pull, export and prune stored pages", () => import("./commands/snapshots.ts")],
  },
  "Check a change:": {
    sweep: ["compare the old and the new parser on every page", () => import("./commands/sweep.ts")],
    show: ["look into a sweep, a group of changes or one page", () => import("./commands/show.ts")],
    accept: ["approve the changes that you wanted", () => import("./commands/accept.ts")],
    withdraw: ["take an approval back", () => import("./commands/withdraw.ts")],
    sweeps: ["list past sweeps, newest first", () => import("./commands/sweeps.ts")],
    ui: ["open the review page in a browser", () => import("./commands/ui.ts")],
  },
  "Release:": {
    promote: ["release the parser that a sweep passed", () => import("./commands/promote.ts")],
    releases: ["list releases, and print what one changes in a database", () => import("./commands/releases.ts")],
    records: ["print the released parser's newest records", () => import("./commands/records.ts")],
    rollback: ["put an earlier release back in service", () => import("./commands/rollback.ts")],
  },
  "Check the parser against the truth:": {
    drift: ["show where a site has changed under the parser", () => import("./commands/drift.ts")],
    repair: ["have your coding agent follow a site's change", () => import("./commands/repair.ts")],
    why: ["tell what happened to an item, and why", () => import("./commands/why.ts")],
    golden: ["hold the parser against labelled cases", () => import("./commands/golden.ts")],
    audit: ["compare records with what a visitor sees", () => import("../audit/command.ts")],
    probe: ["check the checks: would they notice a fault?", () => import("../probe/command/probe.ts")],
  },
  "Run a server:": {
    daemon: ["run the schedules, the HTTP API and the Slack alerts", () => import("./commands/daemon.ts")],
    worker: ["parse pages for a daemon, on any machine", () => import("./commands/worker.ts")],
    tokens: ["list, add and revoke the daemon's tokens", () => import("./commands/tokens.ts")],
    backup: ["copy the store, also while a daemon runs", () => import("./commands/backup.ts")],
    resume: ["let a restored store release again", () => import("./commands/resume.ts")],
  },
};

/** Adds the command that these words name in full, and the others as their lines in the help. */
export async function addCommands(program: Command, words: string[]): Promise<void> {
  const asked = words.find(
    (word, index) =>
      !word.startsWith("-") && word !== "help" && !/^(-c|--config|--store)$/.test(words[index - 1] ?? ""),
  );
  for (const [heading, group] of Object.entries(commands)) {
    for (const [name, [summary, load]] of Object.entries(group)) {
      if (name === asked) (await load()).default(program);
      else program.command(name).summary(summary).helpGroup(heading);
    }
  }
}
