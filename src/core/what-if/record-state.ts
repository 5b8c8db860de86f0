import type { Json } from "../model/json.ts";

/** Equal for records that agree in their short words, such as a status and a category. */
export function stateOfRecord(scalars: readonly [field: string, value: Json][]): string {
  return scalars.map(([, value]) => (/^\D{0,12}$/.test(String(value)) ? value : "")).join();
}
