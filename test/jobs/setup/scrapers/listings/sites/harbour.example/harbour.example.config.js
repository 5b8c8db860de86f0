const { localTime } = require("../../lib/time");

module.exports = {
  url: ({ date }) => `https://harbour.example/guide/${date.format("YYYY-MM-DD")}`,
  parser({ content, date }) {
    return [...content.matchAll(/<time>(.+?)<\/time> <b>(.+?)<\/b> (\d+) min/g)].map(([, time, title, minutes]) => {
      const start = localTime(date, time, 1);
      return { title, start, stop: start.add(minutes, "minute") };
    });
  },
};
