import { shellWord, shortId } from "../text/words.ts";
import type { DriftSign } from "./drift.ts";

interface Place {
  source: string;
  capture: number;
  snapshot?: string;
  /** The page's, where the capture got one. */
  status?: number;
}

/** How to end a drift, in words that lead up to a command. */
export function wayOutOf({ kind, failure }: DriftSign, place: Place): [advice: string, command: string] {
  const id = shellWord(place.source);
  const [capture, show] = [`sweepgate capture ${id}`, `sweepgate snapshots show ${shortId(place.snapshot ?? "")}`];
  if (failure === "down")
    return ["Nothing needs mending. If it has closed for good, give it `retired: REASON`. Try it again:", capture];
  if (failure === "blocked")
    return [
      "The parser is not at fault. Raise `delay`, check `headers` and logins, or ask the site. Try it again:",
      capture,
    ];
  switch (kind) {
    case "captureFailed":
      return ["Capture it again. If that fails, mend the source, or give it `retired: REASON`:", capture];
    case "quarantined":
      if ((place.status ?? 200) >= 300)
        return ["Give the source its new `url`, or `retired: REASON`. Try it:", capture];
      return ["Mend the parser and `mustMatch`, and sweep, which judges that on the new pages. See one:", show];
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
