import type { Approval, Waiver } from "../intents/approval.ts";
import { isAsReviewed } from "../intents/approval.ts";
import { groupBy, ownEntry } from "../model/collections.ts";
import { idOf } from "../model/hash.ts";
import type { Plan } from "../model/plan.ts";
import { shortId } from "../text/words.ts";

/** A doubt that a person may waive. */
export interface Doubt {
  code: Waiver["code"];
  subject: string;
  /** The changed code that it is about. A waiver with no pin holds while all of that was in the review. */
  stamps: string[];
  /** What the person sees. A waiver holds while this is the same. */
  pin?: string;
}

export function doubtId({ code, subject }: Pick<Doubt, "code" | "subject">): string {
  return shortId(idOf(code, subject));
}

export function pinOf(...facts: unknown[]): string {
  return idOf(...facts).slice(0, 10);
}

/** Knows which doubts the approvals waive, and remembers the others. */
export class Waivers {
  readonly open: Doubt[] = [];
  /** The ids of the approvals that waived something. */
  readonly used = new Set<string>();
  readonly #plan: Pick<Plan, "approvals" | "spent">;
  readonly #allStamps: string[];

  constructor(plan: Pick<Plan, "approvals" | "spent">, allStamps: string[]) {
    this.#plan = plan;
    this.#allStamps = allStamps;
  }

  /** The reason why a doubt is waived, if it is. */
  reasonFor(doubt: Doubt): string | undefined {
    const approval = this.#plan.approvals.find((each) =>
      each.waivers.some((waiver) => this.#waives(each, waiver, doubt)),
    );
    if (approval) this.used.add(approval.id);
    else this.open.push(doubt);
    return approval?.reason;
  }

  #waives(approval: Approval, waiver: Waiver, { code, subject, stamps, pin }: Doubt): boolean {
    // The first releases had a code of its own for a file that no page loads.
    const waived = waiver.code === "parserWithoutPages" ? "untested" : waiver.code;
    if (waived !== code || !waiver.subjects.includes(subject)) return false;
    if (this.#plan.spent.includes(approval.id) && !isLasting(waiver)) return false;
    return waiver.pins ? ownEntry(waiver.pins, subject) === pin : isAsReviewed(approval, stamps, this.#allStamps);
  }
}

/** A gap outlives the change with which it was accepted, and so does its waiver. */
export function isLasting({ code, pins }: Waiver): boolean {
  return code === "gap" && pins !== undefined;
}

export function waiversOf(doubts: readonly Doubt[]): Waiver[] {
  return [...groupBy(doubts, ({ code }) => code)].map(([code, own]) => {
    const pins = own.flatMap(({ subject, pin }) => (pin === undefined ? [] : [[subject, pin]]));
    return {
      code,
      subjects: own.map(({ subject }) => subject),
      ...(pins.length > 0 && { pins: Object.fromEntries(pins) }),
    };
  });
}
