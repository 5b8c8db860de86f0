import { shellWord, shortId } from "../text/words.ts";
import type { DriftSign } from "./drift.ts";
import { strangePage } from "./likeness.ts";

interface Place {
  source: string;
  capture: number;
  snapshot?: string;
}

/** How to end a drift, in words that lead up to a command. */
export function wayOutOf({ kind, sentence }: DriftSign, place: Place): [advice: string, command: string] {
  const id = shellWord(place.source);
  const show = `sweepgate snapshots show ${shortId(place.snapshot ?? "")}`;
  switch (kind) {
    case "captureFailed":
      return ["Mend the source, or give it `retired: REASON`. Try it:", `sweepgate capture ${id}`];
    case "quarantined":
      if (!sentence.includes(strangePage))
        return ["Mend the source's url or mustMatch, or release the page. See it:", show];
      return [
        `It is a block page or a redesign, as \`${show}\` will tell. For a redesign, mend the parser and test it:`,
        `sweepgate sweep --quarantined ${id}`,
      ];
    case "threw":
      return ["Mend the parser and promote it. See the page:", show];
    case "ruleBroken":
      return ["Mend the parser and promote it, or change `expect`. See the page:", show];
    default:
      return [
        "Mend the parser and promote it. If this is the new normal:",
        `sweepgate drift --accept ${id} --capture ${place.capture}`,
      ];
  }
}
