// How sweeps and the store's upkeep scale. With `store`, only the upkeep is measured.
// Usage: npm run build && node bench/scale.mjs [PAGE_BYTES | store]
if (process.argv[2] !== "store") await import("./scale-sweep.mjs");
await import("./scale-store.mjs");
