import { allSchemas } from "../schemas/all.ts";

interface Schema {
  description?: string;
  default?: unknown;
  anyOf?: Schema[];
  items?: Schema;
  properties?: Record<string, Schema>;
}

const introduction = `# Files

<!-- Written by \`npm run reference\` from scripts/schemas/descriptions.ts. -->

Every key of the YAML files that you write. An unknown key is an error, and paths start at the file's folder. Write durations as \`10s\`
or \`1h30m\`, sizes as \`512mb\`, and times with the year first, as \`2026-08-05\` or \`2026-08-05T03:00:00+09:00\`. A list of one needs no brackets.

For help in your editor, start a file with \`# yaml-language-server: $schema=node_modules/sweepgate/schemas/NAME.json\`.`;

const sections = [
  ["config", "Config", "`sweepgate.yaml`. `guards` and `faults` may also stand in `sweepgate.probes.yaml`"],
  ["intents", "Intents", "Any `*.intents.yaml` in the repository"],
  ["golden", "Golden set", "`golden/golden.yaml`"],
  ["readings", "Readings", "Items that were read elsewhere, for the audit"],
];

/** docs/reference/files.md. Throws if a key is explained nowhere. */
export function filesReference(): string {
  const schemas = allSchemas();
  const parts = sections.map(([name, title, file]) => {
    const lines = linesOf(JSON.parse(schemas[`${name}.json`] ?? ""), "", new Set());
    return `## ${title}\n\n${file}. The schema is \`${name}.json\`.\n\n${lines.join("\n")}`;
  });
  return `${[introduction, ...parts].join("\n\n")}\n`;
}

/** `said` holds the lines so far, so that a source's keys do not repeat those of `capture`. */
function linesOf(parent: Schema, indent: string, said: Set<string>): string[] {
  const repeated: string[] = [];
  const lines = keysOf(parent).flatMap(([key, schema]) => {
    if (!schema.description) {
      if (parent.description?.includes(`\`${key}\``)) return [];
      throw new Error(`Describe \`${key}\` in scripts/schemas/descriptions.ts, or name it in "${parent.description}".`);
    }
    const usual = ["string", "number", "boolean"].includes(typeof schema.default) && schema.default !== false;
    const line = `- \`${key}\`: ${schema.description}${usual ? ` Default: \`${schema.default}\`.` : ""}`;
    if (said.has(line)) {
      repeated.push(`\`${key}\``);
      return [];
    }
    said.add(line);
    return [indent + line, ...(key === "approvals" ? [] : linesOf(schema, `${indent}  `, said))];
  });
  return repeated.length > 0 ? [...lines, `${indent}- As above, for this one alone: ${repeated.join(", ")}.`] : lines;
}

function keysOf({ properties = {}, anyOf = [], items }: Schema): [string, Schema][] {
  return [...Object.entries(properties), ...[...anyOf, ...(items ? [items] : [])].flatMap(keysOf)];
}
