import { type Document, isCollection, isSeq, type Node, visit } from "yaml";
import { z } from "zod";
import { shapes } from "../core/compare/shape.ts";
import type { Approval, Reviewed, Share } from "../core/intents/approval.ts";
import { waiverCodes } from "../core/intents/approval.ts";
import { changeKinds } from "../core/model/change.ts";
import { idOf } from "../core/model/hash.ts";
import { canonical } from "../core/model/json.ts";
import { formatInstant } from "../core/model/time.ts";
import type { Path } from "./check.ts";
import { mapping } from "./check.ts";
import { instant, parsed } from "./values.ts";
import type { YamlFile } from "./yaml-file.ts";
import { parseYaml, yamlText } from "./yaml-file.ts";

const share = parsed((written): Share | undefined => {
  const [, changed, total] = /^(\d+) of (\d+)$/.exec(written) ?? [];
  return changed === undefined ? undefined : [Number(changed), Number(total)];
}, "Write it as 13 of 120");
const strings = z.array(z.string());
const sampled = { sample: z.string().transform((sample) => sample.replace(/\s/g, "")), digest: z.string().optional() };

const changes = mapping({
  title: z.string(),
  share,
  occurrences: z.number().optional(),
  sources: z.record(z.string(), share),
  otherSources: share.optional(),
  examples: strings.default([]),
  kind: z.enum(changeKinds).exclude(["sourceAdded"]),
  fields: strings.default([]),
  nested: z.literal(true).optional(),
  shape: z.enum(shapes).optional(),
  loosened: z.literal(true).optional(),
  source: z.string().optional(),
  only: strings.optional(),
  transitions: strings.optional(),
  step: z.string().optional(),
  setsAside: instant("UTC").optional(),
});

/** An entry of `approvals`, as `accept` wrote it. */
export const approvalSchema = mapping({
  id: z.string(),
  reason: z.string(),
  asOf: instant("UTC"),
  changes: z.array(changes).default([]),
  waivers: z
    .array(mapping({ code: z.enum(waiverCodes), subjects: strings, pins: z.record(z.string(), z.string()).optional() }))
    .default([]),
  code: z.string().transform((stamps) => stamps.split(/\s+/).filter(Boolean)),
  reviewed: mapping({ ...sampled, pages: mapping(sampled).optional() }),
  seal: z.string(),
}).transform(({ seal, ...approval }, context): Approval => {
  const [written, due] = [seal.split(/\s+/), sealsOf(approval)];
  const broken =
    written.length === due.length ? due.find(({ hash }, index) => hash !== written[index]) : { path: ["seal"] };
  const message =
    "is not as `sweepgate accept` wrote it, so this approval covers nothing. Restore it from git, or delete it and accept again.";
  if (broken) context.addIssue({ code: "custom", path: broken.path, message });
  return approval;
});

/** A hash for each part, so that an edit can be placed. It guards against slips and bad merges, and is no signature. */
function sealsOf(approval: Approval): { path: Path; hash: string }[] {
  const { changes, ...rest } = approval;
  const parts: [Path, unknown][] = [
    ...(["id", "reason", "asOf", "waivers", "code", "reviewed"] as const).map((key): [Path, unknown] => [
      [key],
      rest[key],
    ]),
    ...changes.map((group, index): [Path, unknown] => [["changes", index], group]),
  ];
  return parts.map(([path, value]) => ({ path, hash: idOf(canonical(JSON.parse(JSON.stringify(value)))).slice(0, 8) }));
}

/** An approval as it is written: first what a reviewer reads, and then what only a sweep does. */
function approvalNode(document: Document, approval: Approval): Node {
  const { id, reason, asOf, changes, waivers, code, reviewed } = approval;
  const inWords = ([changed, total]: Share) => `${changed} of ${total}`;
  const unlessEmpty = <T>(list: T[]) => (list.length > 0 ? list : undefined);
  // The spaces let the text be folded into lines.
  const folded = ({ sample, digest }: Reviewed) => ({ sample: sample.replace(/.{96}/g, "$& ").trim(), digest });
  const groups = changes.map(({ title, share, sources, otherSources, examples, fields, setsAside, ...sort }) => ({
    title,
    share: inWords(share),
    sources: Object.fromEntries(Object.entries(sources).map(([source, own]) => [source, inWords(own)])),
    otherSources: otherSources && inWords(otherSources),
    examples: unlessEmpty(examples),
    fields: unlessEmpty(fields),
    ...sort,
    setsAside: setsAside === undefined ? undefined : formatInstant(setsAside),
  }));
  const written = {
    id,
    reason,
    changes: unlessEmpty(groups),
    waivers: unlessEmpty(waivers),
    asOf: formatInstant(asOf),
    code: code.join(" "),
    reviewed: { ...folded(reviewed), pages: reviewed.pages && folded(reviewed.pages) },
    seal: sealsOf(approval)
      .map(({ hash }) => hash)
      .join(" "),
  };
  const node = document.createNode(written, { aliasDuplicateObjects: false });
  visit(node, {
    Pair: (_, { key, value }) => {
      if (isCollection(value)) value.flow = ["sources", "fields", "only", "subjects", "pins"].includes(String(key));
    },
  });
  return node;
}

/** A file of approvals. With `present`, the text of that file with them added, its comments and line endings kept. */
export function approvalsYaml(approvals: readonly Approval[], present?: YamlFile): string {
  const file = present ?? parseYaml("", "");
  const { document } = file;
  if (!document.toJS()) document.contents = document.createNode({});
  const known = document.get("approvals", true);
  const list = isSeq(known) ? known : document.createNode([]);
  document.set("approvals", list);
  list.flow = false;
  for (const approval of approvals) list.add(approvalNode(document, approval) as never);
  return yamlText(file, present ? 0 : 200);
}

/** The text of a file less one approval. Undefined where nothing is left. */
export function withoutApproval(file: YamlFile, id: string): string | undefined {
  const { document } = file;
  const { approvals, ...rest } = document.toJS() as { approvals: Approval[] };
  if (approvals.length > 1) document.deleteIn(["approvals", approvals.findIndex((approval) => approval.id === id)]);
  else if (Object.keys(rest).length > 0) document.delete("approvals");
  else return undefined;
  return yamlText(file);
}
