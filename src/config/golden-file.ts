import { existsSync, statSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { isMap, isScalar, visit } from "yaml";
import { z } from "zod";
import type { GoldenSet } from "../core/golden/case.ts";
import { equal } from "../core/model/json.ts";
import { mapping, shown } from "./check.ts";
import { choice, instant, jsonObject, name, text, uniqueBy } from "./values.ts";
import { checkYaml, displayName, parseYaml, readText, type YamlFile } from "./yaml-file.ts";

const headers = z
  .record(z.string(), z.string())
  .transform((all) => Object.fromEntries(Object.entries(all).map(([key, value]) => [key.toLowerCase(), value])))
  .default({});

const status = z.number().int().min(100).max(599).default(200);

export function goldenSchema(folder: string, zone: string) {
  const pathOf = (written: string) => resolve(folder, written.replaceAll("\\", "/"));
  const file = text
    .refine((written) => existsSync(pathOf(written)) && statSync(pathOf(written)).isFile(), {
      error: ({ input }) => `names no file: ${shown(input)}. Paths start at the golden file's folder.`,
    })
    .transform(pathOf);
  const url = text.refine(
    (written) => URL.canParse(written.replace(/^\$\{\w+\}/, "https://host").replace(/\$\{\w+\}/g, "1")),
    {
      error: ({ input }) => `must be a full URL, not ${shown(input)}.`,
    },
  );
  const response = mapping({
    url: text,
    method: text.default("GET"),
    requestBody: text.nullable().default(null),
    status,
    headers,
    file,
  });
  const golden = mapping({
    id: name,
    page: file.optional(),
    text: z.string().optional(),
    url: url.optional(),
    source: name.optional(),
    params: jsonObject.optional(),
    now: instant(zone).optional(),
    status,
    headers,
    encoding: text.optional(),
    responses: z.array(response).default([]),
    record: jsonObject.optional(),
    expect: jsonObject.default({}),
    absent: z.boolean().default(false),
    knownFailure: text.optional(),
    retired: text.optional(),
    labelledBy: choice(["model"]).optional(),
    note: text.optional(),
    repins: z.array(mapping({ reason: text, was: z.json().optional() })).default([]),
  })
    .transform((written) =>
      equal(written.expect, { absent: true }) ? { ...written, expect: {}, absent: true } : written,
    )
    .refine(({ page, text }) => (page === undefined) !== (text === undefined), "needs exactly one of page and text.")
    .refine(({ absent, expect }) => !absent || Object.keys(expect).length === 0, "cannot have both expect and absent.");
  return mapping({ evalNow: instant(zone), cases: uniqueBy("id", golden).default([]) });
}

/** A sweep reads up to three copies of the file, which are mostly equal, and parsing is the slow part. */
let lastParsed: YamlFile | undefined;

/** Reads a golden file. Times without an offset are in `zone`. `shownAs` names the file in messages. */
export function readGolden(file: string, zone: string, shownAs = displayName(file)): GoldenSet {
  const written = readText(file, shownAs);
  if (lastParsed?.text !== written) lastParsed = parseYaml(written, shownAs);
  return checkGolden({ ...lastParsed, name: shownAs }, file, zone);
}

export function checkGolden(yaml: YamlFile, file: string, zone: string): GoldenSet {
  keepSpelling(yaml);
  const { evalNow, cases } = checkYaml(yaml, goldenSchema(dirname(file), zone));
  return { file, evalNow, cases: cases.map((golden) => ({ ...golden, now: golden.now ?? evalNow })) };
}

/** YAML reads `id: 007` as 7 and rounds a long id. In a selector, that would pick another record, or none. */
function keepSpelling({ document }: YamlFile): void {
  visit(document, {
    Pair(_, { key, value }) {
      if (!isScalar(key) || key.value !== "record" || !isMap(value)) return;
      for (const { value: node } of value.items) {
        if (isScalar(node) && typeof node.value === "number" && String(node.value) !== node.source) {
          node.value = node.source;
        }
      }
    },
  });
}
