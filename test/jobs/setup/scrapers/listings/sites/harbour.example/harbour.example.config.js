const { localTime } = require("../../lib/time");

module.exports = {
  url: ({ date, channel }) => `https://harbour.example/guide/${date.format("YYYY-MM-DD")}?channel=${channel.id}`,
  parser({ content, date }) {
    return [...content.matchAll(/<time>(.+?)<\/time> <b>(.+?)<\/b> (\d+) min/g)].map(([, time, title, minutes]) => {
      const start = localTime(date, time, 1);
      return { title, start, stop: start.add(minutes, "minute") };
    });
  },
};
