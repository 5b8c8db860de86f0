// A simulated shop that only a browser can read: its page is empty until a script has fetched the events.
import { createServer } from "node:http";

const page = `<!doctype html><meta charset="utf-8"><title>Events</title><main></main>
<script type="module">
  for (const { id, title, price, lastDay } of await (await fetch("/api/events?_=" + Date.now())).json()) {
    document.querySelector("main").innerHTML += \`<article class="event" data-id="\${id}"><h2>\${title}</h2>
      <p class="price">\${price.toLocaleString("en")}원</p><time datetime="\${lastDay}">~\${lastDay}</time></article>\`;
  }
</script>`;

const events = [-9, -2, 3, 10, 17, 24].map((days, index) => ({
  id: 1001 + index,
  title: `Fan sign event ${index + 1}`,
  price: 18_500 + 1000 * index,
  lastDay: new Date(Date.now() + days * 86_400_000).toISOString().slice(0, 10),
}));

const server = createServer(({ url }, response) => {
  if (url.startsWith("/api/events")) response.setHeader("content-type", "application/json").end(JSON.stringify(events));
  else response.setHeader("content-type", "text/html").end(page);
}).listen(Number(process.argv[2] ?? 8080), "127.0.0.1", () =>
  console.log(`http://localhost:${server.address().port}/`),
);
