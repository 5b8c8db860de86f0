import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { Folder } from "../support/folder.ts";

const tutorial = readFileSync(new URL("../../docs/tutorial.md", import.meta.url), "utf8");

test("the tutorial prints what it shows", async () => {
  const folder = new Folder();
  folder.git("init", "--initial-branch", "main");
  const run = async (line) => {
    const [program, ...words] = line.match(/"[^"]*"|\S+/g).map((word) => word.replaceAll('"', ""));
    return program === "git" ? folder.git(...words) : (await folder.sweepgate(words)).stdout;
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
});
