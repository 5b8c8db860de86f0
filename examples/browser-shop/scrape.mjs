import { writeFileSync } from "node:fs";
import { chromium } from "playwright-core";

const browser = await chromium.launch({ executablePath: process.env.CHROME_PATH });
const page = await browser.newPage();
await page.goto(process.env.SHOP_URL ?? "http://localhost:8080/");
await page.waitForSelector(".event");
await page.waitForTimeout(5000);

const events = await page.evaluate(function readEvents() {
  return [...document.querySelectorAll(".event")].map((event) => {
    const lastDay = event.querySelector("time").dateTime;
    return {
      id: event.dataset.id,
      title: event.querySelector("h2").textContent,
      price: Number(event.querySelector(".price").textContent.replace(/\D/g, "")),
      status: Date.parse(`${lastDay}T23:59:59+09:00`) < Date.now() ? "expired" : "active",
    };
  });
});

writeFileSync("events.json", JSON.stringify(events, null, 2));
await browser.close();
