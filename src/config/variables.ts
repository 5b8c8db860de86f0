import { type Environment, namesIn, reveal, type Variables } from "../core/model/environment.ts";
import { type ConfigProblem, type Path, pathName } from "./check.ts";

/** A request is filled in only when it is sent, so that a sweep in CI needs no shop's key. */
const requestKeys = /^(sources\.\d+\.(url|headers|body|env)|capture\.headers|release\.webhook)(\.|$)/;

/** These are part of a page, which is stored, so they are filled in as it is handed to a parser. */
const pageKeys = /^sources\.\d+\.((files\.(\d+\.)?)?params|responses\.\d+\.(url|headers))(\.|$)/;

const mayBeEmpty = /^(parser\.install|sources\.\d+\.responses\.\d+\.body)(\.|$)/;

/** A module reads these from pages, whose text may well hold `${token}`. */
const bodyKeys = /^sources\.\d+\.responses\.\d+\.body(\.|$)/;

/** The shell reads this, and fills in the variables of the source's `env`. */
const shellKeys = /^sources\.\d+\.run$/;

export interface Expansion {
  value: unknown;
  variables: Variables;
  /** The names that requests and the repository's URL read. */
  hidden: string[];
  faults: ConfigProblem[];
}

/** Fills in `${NAME}` in every value but those that are filled in later. */
export function expandVariables(root: unknown, environment: Environment, isFromModule = false): Expansion {
  const variables: Variables = {};
  const hidden = new Set<string>();
  const faults: ConfigProblem[] = [];

  function expandText(text: string, path: Path): string {
    const key = path.join(".");
    if ((isFromModule && bodyKeys.test(key)) || shellKeys.test(key)) return text;
    const names = namesIn(text);
    for (const name of names) {
      const value = environment[name];
      if (value !== undefined) variables[name] = value;
    }
    if (requestKeys.test(key) || key === "parser.repo") for (const name of names) hidden.add(name);
    if (requestKeys.test(key)) return text;

    const fault = (words: string) => {
      faults.push({ path, message: `${pathName(path)} reads ${words}` });
      return text;
    };
    const missing = names.find((name) => environment[name] === undefined);
    if (missing !== undefined) return fault(`\${${missing}}, which is not set. Export it.`);
    if (pageKeys.test(key)) return text;
    const filled = reveal(text, variables);
    const isEmptied = names.length > 0 && filled.trim() === "" && !mayBeEmpty.test(key);
    return isEmptied ? fault(`${text}, which is empty. Give it a value.`) : filled;
  }

  function expand(value: unknown, path: Path): unknown {
    if (typeof value === "string") return expandText(value, path);
    if (Array.isArray(value)) return value.map((item, index) => expand(item, [...path, index]));
    if (typeof value !== "object" || value === null) return value;
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, expand(item, [...path, key])]));
  }

  const value = expand(root, []);
  return { value, variables, hidden: [...hidden], faults };
}
