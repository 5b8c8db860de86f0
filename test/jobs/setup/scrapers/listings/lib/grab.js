const path = require("node:path");
const dayjs = require("dayjs");

module.exports = async function grab(name, day) {
  const site = require(path.join(__dirname, "../sites", name, `${name}.config.js`));
  const date = dayjs(day);
  const response = await fetch(site.url({ date }));
  return site.parser({ content: await response.text(), date });
};
