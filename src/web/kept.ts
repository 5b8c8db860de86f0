import { createContext } from "preact";
import { useContext, useState } from "preact/hooks";

/** Names the part of the view that a component is in: its section, and the rows around it. */
export const Within = createContext("");

/** State that outlives a reload and a visit to another view, such as how far a list is unfolded. */
export function useKept<T>(name: string, initial: T): [T, (value: T) => void] {
  const key = [location.pathname, useContext(Within), name].join("\n");
  const [value, setValue] = useState(() => recall<T>(key) ?? initial);
  return [
    value,
    (next) => {
      keep(key, next);
      setValue(next);
    },
  ];
}

// A browser may refuse storage, and the page must work even so.

export function recall<T>(key: string): T | undefined {
  try {
    return JSON.parse(sessionStorage.getItem(key) ?? "null") ?? undefined;
  } catch {
    return undefined;
  }
}

export function keep(key: string, value: unknown): void {
  try {
    sessionStorage.setItem(key, JSON.stringify(value));
  } catch {}
}
