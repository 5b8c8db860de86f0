import type { Instant } from "./time.ts";

/** What a named token can be given. Each holds those before it. */
export const namedScopes = ["read", "sweep", "decide"] as const;

/** `owner` is `SWEEPGATE_TOKEN` alone. It also serves workers, and adds and revokes tokens. */
export const scopes = [...namedScopes, "owner"] as const;

export type Scope = (typeof scopes)[number];

/** Whose token a request came with. */
export interface Caller {
  name: string;
  scope: Scope;
}

/** A named token, without its secret. */
export interface Token extends Caller {
  hash: string;
  createdAt: Instant;
  revokedAt: Instant | null;
}

export function allows({ scope }: Pick<Caller, "scope">, needed: Scope): boolean {
  return scopes.indexOf(scope) >= scopes.indexOf(needed);
}
