import { listSome } from "../text/words.ts";
import { type PatchLine, type Pile, rankOf, type Sides } from "./patch.ts";
import { jsonLine } from "./plain.ts";
import type { PatchSummary } from "./release.ts";

/** A patch is stored, and sent, in pieces of about this many characters. */
const pieceSize = 1_000_000;

const skipNotes = {
  noKey: (sources: string) => `It skips changed records that have no key, in ${sources}. Set \`parser.key\`.`,
  keyCollision: (sources: string) =>
    `It skips keys that different records share, in ${sources}. Add a field to \`parser.key\` that tells them apart.`,
};

/** A patch's lines, counted as they come, and given back in the order in which they are to be applied. */
export class PatchLines {
  readonly #pile: Pile<string>;
  readonly #counts = { upsert: 0, update: 0, delete: 0, skip: 0 };
  readonly #skipped = { noKey: new Set<string>(), keyCollision: new Set<string>() };

  constructor(pile: Pile<string>) {
    this.#pile = pile;
  }

  add(line: PatchLine | undefined, sides: Sides): void {
    if (!line) return;
    this.#counts[line.op]++;
    if (line.why) this.#skipped[line.why].add(line.source ?? "the table");
    this.#pile.add(rankOf(line, sides), jsonLine(line));
  }

  summary(): PatchSummary {
    const notes = (["noKey", "keyCollision"] as const).flatMap((why) =>
      this.#skipped[why].size > 0 ? skipNotes[why](listSome([...this.#skipped[why]])) : [],
    );
    return {
      upserts: this.#counts.upsert + this.#counts.update,
      deletes: this.#counts.delete,
      skips: this.#counts.skip,
      notes,
    };
  }

  /** JSON Lines. */
  *pieces(): Generator<string> {
    let text = "";
    for (const [, line] of this.#pile.sorted()) {
      text += line;
      if (text.length < pieceSize) continue;
      yield text;
      text = "";
    }
    if (text) yield text;
  }
}
