import { shellWord, shortId } from "../text/words.ts";
import type { DriftKind, DriftSign } from "./drift.ts";
import { strangePage } from "./likeness.ts";

interface Place {
  source: string;
  capture: number;
  snapshot?: string;
}

/** The command or edit that ends a drift. */
export function wayOutOf({ kind, sentence }: DriftSign, { source, capture, snapshot = "" }: Place): string {
  const id = shellWord(source);
  const show = `\`sweepgate snapshots show ${shortId(snapshot)}\``;
  const mend = `Mend the parser and promote it. If this is the new normal: \`sweepgate drift --accept ${id} --capture ${capture}\``;
  const ways: Record<DriftKind, string> = {
    captureFailed: `Mend the source, or give it \`retired: REASON\`. Try it: \`sweepgate capture ${id}\``,
    quarantined: sentence.includes(strangePage)
      ? `It is a block page or a redesign. See it: ${show}. For a redesign, mend the parser and test it: \`sweepgate sweep --quarantined ${id}\``
      : `Mend the source's url or mustMatch, or release the page. See it: ${show}`,
    threw: `Mend the parser and promote it. See the page: ${show}`,
    ruleBroken: `Mend the parser and promote it, or change \`expect\`. See the page: ${show}`,
    recordsFell: mend,
    fieldEmptied: mend,
    valuesShifted: mend,
    valueVanished: mend,
    valuesInvalid: mend,
  };
  return ways[kind];
}
