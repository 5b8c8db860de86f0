import type { Approval, Waiver } from "../intents/approval.ts";
import { isAsReviewed } from "../intents/approval.ts";
import { groupBy } from "../model/collections.ts";
import { idOf } from "../model/hash.ts";
import type { Plan } from "../model/plan.ts";
import { shortId } from "../text/words.ts";

/** A doubt that a person may waive, with the changed code that it is about. */
export interface Doubt {
  code: Waiver["code"];
  subject: string;
  stamps: string[];
}

export function doubtId({ code, subject }: Pick<Doubt, "code" | "subject">): string {
  return shortId(idOf(code, subject));
}

/** Knows which doubts the approvals waive, and remembers the others. */
export class Waivers {
  readonly open: Doubt[] = [];
  /** The ids of the approvals that waived something. */
  readonly used = new Set<string>();
  readonly #approvals: Approval[];
  readonly #allStamps: string[];

  constructor({ approvals, spent }: Pick<Plan, "approvals" | "spent">, allStamps: string[]) {
    this.#approvals = approvals.filter(({ id }) => !spent.includes(id));
    this.#allStamps = allStamps;
  }

  /** The reason why a doubt is waived, if it is. A waiver holds only for the code as it was reviewed. */
  reasonFor(doubt: Doubt): string | undefined {
    const waives = (approval: Approval) =>
      approval.waivers.some(({ code, subjects }) => code === doubt.code && subjects.includes(doubt.subject)) &&
      isAsReviewed(approval, doubt.stamps, this.#allStamps);
    const approval = this.#approvals.find(waives);
    if (approval) this.used.add(approval.id);
    else this.open.push(doubt);
    return approval?.reason;
  }
}

export function waiversOf(doubts: readonly Doubt[]): Waiver[] {
  const byCode = [...groupBy(doubts, ({ code }) => code)];
  return byCode.map(([code, own]) => ({ code, subjects: own.map(({ subject }) => subject) }));
}
