export type Side = "baseline" | "candidate";

export const sides = ["baseline", "candidate"] as const;

export type Pair<T> = Record<Side, T>;
