const dayjs = require("dayjs");

dayjs.extend(require("dayjs/plugin/utc"));

exports.localTime = (date, time, offset) => dayjs.utc(`${date.format("YYYY-MM-DD")}T${time}`).subtract(offset, "hour");
