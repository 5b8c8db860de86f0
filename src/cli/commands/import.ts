import type { Command } from "commander";
import type { SkipReason } from "../../capture/found.ts";
import { sourceOf } from "../../config/config.ts";
import { name } from "../../config/values.ts";
import { UserError } from "../../core/model/errors.ts";
import { encodingHelp, isEncoding } from "../../core/text/page-text.ts";
import { isHttpUrl } from "../../core/text/pattern.ts";
import { clip, formatCount, listSome, plural, shortId, visible } from "../../core/text/words.ts";
import type { ImportResult } from "../../jobs/snapshots/import.ts";
import { instantFlag } from "../arguments.ts";
import { withContext } from "../context.ts";
import { print, printJson } from "../output.ts";

interface Flags {
  source?: string;
  at?: string;
  baseUrl?: string;
  encoding?: string;
  json?: boolean;
}

const skipWords: Record<SkipReason, string> = {
  notDocument: "not a document (a script, style, image or the like)",
  notSuccessful: "not successful (a redirect or an error)",
  noBody: "with no body",
  revisit: "revisits, which hold no body",
  damaged: "damaged or cut short",
  login: "replies to a login, which hold secrets",
  pagePart: "files that a browser saved as parts of a page",
  tooLarge: "over maxSize, which the source may raise",
};

export default function addImport(program: Command): void {
  program
    .command("import")
    .description("make snapshots of saved pages, folders, Scrapy's HTTP cache, and HAR, WARC, MHTML or zip files")
    .argument("<path...>", "files and folders")
    .option("--source <id>", "the source that they belong to; an exported WARC names its own")
    .option("--at <time>", "when they were captured (default: each file's or entry's own time)")
    .option("--base-url <url>", "a file's URL is this plus its relative name")
    .option("--encoding <label>", "the encoding of the pages, where they declare a wrong one or none")
    .option("--json", "print the counts as JSON")
    .action((paths: string[], flags: Flags, command: Command) =>
      withContext(command, async (context) => {
        checkFlags(flags);
        const { importPaths } = await import("../../jobs/snapshots/import.ts");
        const at = instantFlag("--at", flags.at, sourceOf(context.config, flags.source ?? "").timezone);
        const result = await importPaths(context, { ...flags, paths, at });
        if (flags.json) printJson(countsOf(result));
        else print(describe(result));
      }),
    );
}

function checkFlags({ source, baseUrl, encoding }: Flags): void {
  if (source !== undefined && name.safeParse(source).data !== source) {
    throw new UserError(`--source cannot be "${source}". Use letters, digits, ".", "_" and "-".`);
  }
  if (baseUrl !== undefined && !isHttpUrl(baseUrl)) {
    throw new UserError(`--base-url cannot be "${baseUrl}". Give a full URL that starts with http:// or https://.`);
  }
  if (encoding !== undefined && !isEncoding(encoding)) {
    throw new UserError(`--encoding cannot be "${encoding}". ${encodingHelp}.`);
  }
}

function countsOf({ added, known, skipped }: ImportResult) {
  const reasons = Object.keys(skipWords).map((reason) => [
    reason,
    skipped.filter((each) => each.reason === reason).length,
  ]);
  const quarantined = added.filter((snapshot) => snapshot.quarantined !== null).length;
  return { added: added.length, known, quarantined, skipped: Object.fromEntries(reasons) };
}

function describe({ added, known, skipped }: ImportResult): string {
  const sources = [...new Set(added.map(({ source }) => source))];
  const lines = [
    `Imported ${plural(added.length, "snapshot")}${sources.length > 0 ? ` into ${listSome(sources)}` : ""}.` +
      (known > 0 ? ` ${formatCount(known)} already in the store.` : ""),
  ];
  for (const [reason, words] of Object.entries(skipWords)) {
    const names = skipped.filter((each) => each.reason === reason).map((each) => clip(each.name, 80));
    if (names.length > 0) lines.push(`Skipped ${formatCount(names.length)} ${words}: ${listSome(names, 2)}`);
  }
  if (added.length + known === 0 && skipped.some(({ reason }) => reason === "noBody")) {
    lines.push("No page had a body. Save it again with its content.");
  }
  const quarantined = added.filter((snapshot) => snapshot.quarantined !== null);
  if (quarantined[0]) {
    lines.push(`${formatCount(quarantined.length)} quarantined, the first because ${quarantined[0].quarantined}.`);
    lines.push(`Inspect it: sweepgate snapshots show ${shortId(quarantined[0].id)}`);
  }
  return lines.map(visible).join("\n");
}
