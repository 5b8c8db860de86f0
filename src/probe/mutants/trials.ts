import type { Build } from "../../core/model/build.ts";
import { BuildError } from "../../core/model/errors.ts";
import type { Scratch } from "../job/scratch.ts";
import { inSlots } from "../job/slots.ts";
import type { ProbeOptions } from "../job/subject.ts";
import type { Mutant, MutantResult } from "../rules/mutants.ts";
import type { PlantedFault } from "./plant.ts";

/** What a check is to be tried on. */
export interface Trials extends ProbeOptions {
  /** Prepared, with nothing planted. */
  build: Build;
  scratch: Scratch;
  switched: Record<string, string>;
  mutants: Mutant[];
  faults: PlantedFault[];
  jobs?: number;
}

export interface Tried {
  check: string;
  results: MutantResult[];
  notes: string[];
}

export type TrialResult = Omit<MutantResult, keyof Mutant>;

interface Attempts<Slot> {
  mutant: (id: string, slot: Slot) => Promise<TrialResult>;
  fault: (copy: Build, isData: boolean) => Promise<TrialResult>;
}

export const doesNotLoad: TrialResult = { status: "invalid", why: "it does not load" };

/** A fault gets a copy of its own, which is the one that passed the check but for the fault's files. */
export function tryEach<Slot>(trials: Trials, slots: Slot[], attempts: Attempts<Slot>): Promise<MutantResult[]> {
  const { build, scratch, switched, mutants, faults, onProgress } = trials;
  async function tryFault({ files, isData, invalid }: PlantedFault): Promise<TrialResult> {
    if (invalid !== undefined) return { status: "invalid", why: invalid };
    try {
      return await scratch.withCopy(build, { ...switched, ...files }, (copy) => attempts.fault(copy, isData));
    } catch (error) {
      if (error instanceof BuildError) return { status: "invalid", why: "with it, the build step fails" };
      throw error;
    }
  }
  const tryOne = async (item: Mutant | PlantedFault, slot: Slot): Promise<MutantResult> =>
    "mutant" in item
      ? { ...item.mutant, ...(await tryFault(item)) }
      : { ...item, ...(await attempts.mutant(item.id, slot)) };
  return inSlots(slots, [...mutants, ...faults], tryOne, (done, total) => onProgress("Planting", done, total));
}
