import { existsSync } from "node:fs";
import { type Repin, repinCase } from "../../config/golden-edit.ts";
import { UserError } from "../../core/model/errors.ts";
import type { StatedLabel } from "../../core/review/action.ts";
import { saveAction } from "../../store/actions.ts";
import type { Context } from "../context.ts";
import { noGoldenFile, requireOwnGoldenFile } from "./cases.ts";

/** Labels a case of the config's golden file. Returns the case as it was and as it is, and the id of that action. */
export function repinGolden(context: Context, id: string, repin: Repin) {
  const { was, is } = writeLabel(context, id, repin);
  const stated = ({ expect, absent, labelledBy }: StatedLabel) => ({ expect, absent, labelledBy });
  const labelled = { kind: "labelled", case: id, was: stated(was), is: stated(is) } as const;
  return { was, is, action: saveAction(context.store, labelled, { by: context.by, reason: repin.reason.trim() }) };
}

export function writeLabel(context: Context, id: string, repin: Repin) {
  const { golden, timezone } = context.config;
  requireOwnGoldenFile(context);
  if (!existsSync(golden.file)) throw noGoldenFile(context);
  if (repin.reason.trim() === "") throw new UserError("The reason is empty. Say why this label is the truth.");
  return repinCase(golden.file, timezone, id, repin);
}
