import { hash } from "node:crypto";

export function sha256(content: string | Uint8Array): string {
  return hash("sha256", content);
}

/** One id for a list of facts. Objects among them must have their fields in a fixed order. */
export function idOf(...facts: unknown[]): string {
  return sha256(JSON.stringify(facts));
}
