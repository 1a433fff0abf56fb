// Stands in for the browser's error page once council has exited. It stores nothing of the record.
const ENDED = {{ page }};
const headers = { "Content-Type": "text/html; charset=utf-8" };

addEventListener("fetch", (event) => {
  if (event.request.mode !== "navigate") return;
  event.respondWith(fetch(event.request).catch(() => new Response(ENDED, { headers })));
});
