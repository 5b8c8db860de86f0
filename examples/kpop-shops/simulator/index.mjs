export { breakages } from "./breakages.mjs";
export { createHistory, writeVersion } from "./history.mjs";
export { serveShops } from "./server.mjs";
export { simulateDays, simulateShops, sourcesFor } from "./shops.mjs";
export { expectedChanges, expectedRecords, versions } from "./truth.mjs";
