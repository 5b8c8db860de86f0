import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { Folder } from "../support/folder.ts";

const tutorial = readFileSync(new URL("../../docs/tutorial.md", import.meta.url), "utf8");

/** Terms that the rest of the manual teaches, and a newcomer should not need. */
const laterTerms =
  /\b(baseline|candidate|proof|change set|approv|spent|waive|fixture|quarantin|finding|gap|made-up page|what.if|stand-in)/i;

test("the tutorial prints what it shows, in a newcomer's words", async () => {
  const folder = new Folder();
  folder.git("init", "--initial-branch", "main");
  const outputs = [];
  const run = async (line) => {
    const [program, ...words] = line.match(/"[^"]*"|\S+/g).map((word) => word.replaceAll('"', ""));
    if (program === "git") return folder.git(...words);
    const { stdout, stderr } = await folder.sweepgate(words);
    outputs.push(stdout, stderr);
    return stdout;
  };
  const shown = [];
  for (const [, file, language, text] of tutorial.matchAll(/(?:\n`(\S+)`:\n\n)?```(\w+)\n(.*?)```/gs)) {
    if (file) folder.write({ [file]: text });
    else if (language === "js")
      folder.write({ "parse.mjs": folder.read("parse.mjs").replace(/.*const end.*\n/, text) });
    else {
      let printed = "";
      for (const line of text.trimEnd().split("\n")) {
        if (language === "sh" || line.startsWith("$ "))
          for (const command of line.replace("$ ", "").split(" && ")) printed = await run(command);
        else if (line !== "…") shown.push([printed, line]);
      }
    }
  }
  expect(shown.length).toBeGreaterThan(6);
  for (const [printed, line] of shown) expect(printed).toContain(line);
  for (const text of [tutorial, ...outputs]) expect(text).not.toMatch(laterTerms);
});
