const { localTime } = require("../../lib/time");

module.exports = {
  url: ({ date, channel }) => `https://valley.example/api/day/${date.format("YYYYMMDD")}?channel=${channel.id}`,
  parser({ content, date }) {
    return JSON.parse(content).shows.map((show) => ({
      title: show.name,
      start: localTime(date, show.from, 9),
      stop: localTime(date, show.to, 9),
    }));
  },
};
