import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";

// Stands between the runner and the user's adapter. Each page says, in a param of ours, which mutant it is to meet.

type Page = { params: Record<string, unknown> };

export default async function setUp(build: object): Promise<unknown> {
  const { SWEEPGATE_PROBED_ADAPTER = "" } = process.env;
  const switchboard = createRequire(import.meta.url)("./switchboard.cjs");
  const { default: exported } = await import(pathToFileURL(SWEEPGATE_PROBED_ADAPTER).href);
  const setUpTheirs = exported?.default ?? exported;
  const parse = typeof setUpTheirs === "function" ? await setUpTheirs(build) : undefined;
  if (typeof parse !== "function") throw "The adapter's default export must be a function that returns a function.";
  return ({ params: { sweepgateProbe, ...params }, ...page }: Page) => {
    switchboard.turnTo(sweepgateProbe);
    return parse({ ...page, params });
  };
}
