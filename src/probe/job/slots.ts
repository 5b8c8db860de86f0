/** Works through the items, one at a time in each lane. After a fault no item starts, and none is left running. */
export async function inLanes<Lane, Item, Result>(
  lanes: readonly Lane[],
  items: readonly Item[],
  work: (item: Item, lane: Lane) => Promise<Result>,
  onProgress?: (done: number, total: number) => void,
): Promise<Result[]> {
  const results: Result[] = [];
  const faults: unknown[] = [];
  let [next, done] = [0, 0];
  onProgress?.(0, items.length);
  const drive = async (lane: Lane) => {
    while (next < items.length && faults.length === 0) {
      const index = next++;
      results[index] = await work(items[index] as Item, lane);
      onProgress?.(++done, items.length);
    }
  };
  await Promise.all(lanes.map((lane) => drive(lane).catch((error) => faults.push(error))));
  if (faults.length > 0) throw faults[0];
  return results;
}

export function laneNumbers(count: number): number[] {
  return Array.from({ length: count }, (_, number) => number);
}
