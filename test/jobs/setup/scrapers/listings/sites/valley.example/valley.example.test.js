const assert = require("node:assert");
const dayjs = require("dayjs");
const { url } = require("./valley.example.config.js");

dayjs.extend(require("dayjs/plugin/utc"));

const date = dayjs.utc("2026-08-05");
const channel = { id: "v7" };

assert.match(url({ date, channel }), /2026-?08-?05\?channel=v7$/);
