import { existsSync } from "node:fs";
import { type Repin, repinCase } from "../../config/golden-edit.ts";
import type { GoldenCase } from "../../core/golden/case.ts";
import { UserError } from "../../core/model/errors.ts";
import type { Context } from "../context.ts";
import { noGoldenFile, requireOwnGoldenFile } from "./cases.ts";

/** Labels a case of the config's golden file. */
export function repinGolden(context: Context, id: string, repin: Repin): { was: GoldenCase; is: GoldenCase } {
  const { golden, timezone } = context.config;
  requireOwnGoldenFile(context);
  if (!existsSync(golden.file)) throw noGoldenFile(context);
  if (repin.reason.trim() === "") throw new UserError("The reason is empty. Say why this label is the truth.");
  return repinCase(golden.file, timezone, id, repin);
}
