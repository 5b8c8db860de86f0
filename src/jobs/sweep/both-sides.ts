import { BuildError } from "../../core/model/errors.ts";
import type { Side } from "../../core/model/side.ts";
import { allEnded } from "../../system/yield.ts";

/** One side cannot be built or loaded, which is a verdict and no fault of ours. */
export class BrokenBuild extends Error {
  readonly side: Side;

  constructor(side: Side, cause: BuildError) {
    super(cause.message);
    this.side = side;
  }
}

/** Does something for both builds at once. When both are broken, the baseline is the one that counts. */
export async function onBothSides<T>(work: (side: Side) => Promise<T>): Promise<Record<Side, T>> {
  const [baseline, candidate] = await allEnded([onSide("baseline", work), onSide("candidate", work)]);
  return { baseline, candidate };
}

export function onSide<T>(side: Side, work: (side: Side) => Promise<T>): Promise<T> {
  return work(side).catch((error) => {
    throw error instanceof BuildError ? new BrokenBuild(side, error) : error;
  });
}
