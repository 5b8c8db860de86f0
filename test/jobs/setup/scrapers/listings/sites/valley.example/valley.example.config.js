const { localTime } = require("../../lib/time");

module.exports = {
  url: ({ date }) => `https://valley.example/api/day/${date.format("YYYYMMDD")}`,
  parser({ content, date }) {
    return JSON.parse(content).shows.map((show) => ({
      title: show.name,
      start: localTime(date, show.from, 9),
      stop: localTime(date, show.to, 9),
    }));
  },
};
