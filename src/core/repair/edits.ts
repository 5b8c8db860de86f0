import { canonical, isObject, type Json } from "../model/json.ts";

/** How a source finds its listing, its next page and its letters. All else in the config says what is checked, or who is asked. */
const mayChange = ["mustMatch", "next", "render", "encoding"];

/** The keys of a config, as `compare` or `sources`, in which a repair has changed more than it may. */
export function forbiddenKeys(before: Json, after: Json): string[] {
  const [old, now] = [before, after].map((config) => (isObject(config) ? config : {}));
  const fixedPart = (key: string, value: Json | undefined) =>
    key === "sources" && Array.isArray(value) ? value.map(withoutSelectors) : value;
  const keys = new Set([...Object.keys(old ?? {}), ...Object.keys(now ?? {})]);
  return [...keys].filter((key) => canonical(fixedPart(key, old?.[key])) !== canonical(fixedPart(key, now?.[key])));
}

/** One that reads a variable stays in, since its value would come back in a finding. */
function withoutSelectors(source: Json): Json {
  if (!isObject(source)) return source;
  return Object.fromEntries(
    Object.entries(source).filter(([key, value]) => !mayChange.includes(key) || canonical(value).includes("${")),
  );
}
