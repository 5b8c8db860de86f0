import { z } from "zod";
import { name as plainName } from "../../config/values.ts";
import { UserError } from "../../core/model/errors.ts";
import { formatInstant } from "../../core/model/time.ts";
import { namedScopes } from "../../core/model/token.ts";
import { addToken, listTokens, revokeToken } from "../../store/tokens.ts";
import { operation } from "./operation.ts";

/** Decisions are recorded under these already. */
const reserved = /^(owner|daemon)$/i;

export const readTokens = operation({
  name: "tokens",
  scope: "owner",
  input: z.object({}),
  run: ({ store }) =>
    listTokens(store).map(({ name, scope, createdAt, revokedAt }) => ({
      name,
      scope,
      createdAt: formatInstant(createdAt),
      revokedAt: revokedAt === null ? null : formatInstant(revokedAt),
    })),
});

/** Returns the secret, which nothing can give again. */
export const addNamedToken = operation({
  name: "add-token",
  scope: "owner",
  input: z.object({ name: z.string(), scope: z.enum(namedScopes) }),
  run({ store }, { name, scope }) {
    if (plainName.safeParse(name).data !== name || reserved.test(name)) {
      throw new UserError(
        `A token cannot be named "${name}". Use letters, digits, ".", "_" and "-", and neither owner nor daemon.`,
      );
    }
    const secret = addToken(store, { name, scope });
    if (secret) return secret;
    throw new UserError(
      `There is a token named ${name} already. Choose another name, or run \`sweepgate tokens revoke ${name}\`.`,
    );
  },
});

export const revokeNamedToken = operation({
  name: "revoke-token",
  scope: "owner",
  input: z.object({ name: z.string() }),
  run({ store }, { name }) {
    if (!revokeToken(store, name))
      throw new UserError(`No token named "${name}" is in use. List them with \`sweepgate tokens\`.`);
  },
});
