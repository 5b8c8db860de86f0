/**
 * Works through the items in parallel, one at a time in each slot. A slot is whatever one worker keeps to itself, such
 * as a copy of the project. After a fault no item starts, and none is left running.
 */
export async function inSlots<Slot, Item, Result>(
  slots: readonly Slot[],
  items: readonly Item[],
  work: (item: Item, slot: Slot) => Promise<Result>,
  onProgress?: (done: number, total: number) => void,
): Promise<Result[]> {
  const results: Result[] = [];
  const faults: unknown[] = [];
  let [next, done] = [0, 0];
  onProgress?.(0, items.length);
  const workIn = async (slot: Slot) => {
    while (next < items.length && faults.length === 0) {
      const index = next++;
      results[index] = await work(items[index] as Item, slot);
      onProgress?.(++done, items.length);
    }
  };
  await Promise.all(slots.map((slot) => workIn(slot).catch((error) => faults.push(error))));
  if (faults.length > 0) throw faults[0];
  return results;
}

export function slotNumbers(count: number): number[] {
  return Array.from({ length: count }, (_, number) => number);
}
