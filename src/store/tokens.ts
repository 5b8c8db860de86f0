import { randomBytes } from "node:crypto";
import { sha256 } from "../core/model/hash.ts";
import type { Instant } from "../core/model/time.ts";
import type { Caller, Token } from "../core/model/token.ts";
import type { Store } from "./store.ts";

const selectTokens = "SELECT hash, name, scope, created_at AS createdAt, revoked_at AS revokedAt FROM tokens";

/** Returns the secret, or undefined if the name is in use. With 256 random bits, a plain hash is enough to hide it. */
export function addToken({ db }: Store, { name, scope }: Caller): string | undefined {
  const secret = `sweepgate_${randomBytes(32).toString("base64url")}`;
  const sql = "INSERT OR IGNORE INTO tokens (hash, name, scope, created_at) VALUES (?, ?, ?, ?)";
  return db.run(sql, sha256(secret), name, scope, Date.now()).changes > 0 ? secret : undefined;
}

/** Revoked or not. */
export function tokenWithSecret({ db }: Store, secret: string): Token | undefined {
  return db.get<Token>(`${selectTokens} WHERE hash = ?`, sha256(secret));
}

/** Oldest first. */
export function listTokens({ db }: Store): Token[] {
  return db.all<Token>(`${selectTokens} ORDER BY rowid`);
}

/** False if no token in use has this name. */
export function revokeToken({ db }: Store, name: string): boolean {
  return db.run("UPDATE tokens SET revoked_at = ? WHERE name = ? AND revoked_at IS NULL", Date.now(), name).changes > 0;
}

export function endSession({ db }: Store, session: string, expiresAt: Instant): void {
  db.run("DELETE FROM ended_sessions WHERE expires_at < ?", Date.now());
  db.run("INSERT OR IGNORE INTO ended_sessions VALUES (?, ?)", sha256(session), expiresAt);
}

export function hasSessionEnded({ db }: Store, session: string): boolean {
  return db.get("SELECT 1 FROM ended_sessions WHERE hash = ?", sha256(session)) !== undefined;
}
