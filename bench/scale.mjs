// How sweeps and the store's upkeep scale. With `store`, only the upkeep is measured, and with `pull` only that.
// Usage: npm run build && node bench/scale.mjs [PAGE_BYTES | store | pull]
if (!["store", "pull"].includes(process.argv[2])) await import("./scale-sweep.mjs");
await import("./scale-store.mjs");
