// Follows a deliberation. Each message is the whole graph, as the server rendered it.
addEventListener("DOMContentLoaded", () => {
  navigator.serviceWorker?.register("ended.js").catch(() => {}); // the page works without it
  const graph = document.getElementById("graph");
  if ("over" in graph.dataset) return;

  // Nodes are updated in place, so that animations run on and a selection survives.
  function update(shown, wanted) {
    if (shown.nodeName !== wanted.nodeName) return shown.replaceWith(wanted);
    if (shown.isEqualNode(wanted)) return;
    if (shown.nodeType === Node.TEXT_NODE) return void (shown.data = wanted.data);
    for (const name of shown.getAttributeNames()) {
      if (!wanted.hasAttribute(name)) shown.removeAttribute(name);
    }
    for (const { name, value } of wanted.attributes) shown.setAttribute(name, value);
    const [old, fresh] = [[...shown.childNodes], [...wanted.childNodes]];
    fresh.forEach((node, index) => (old[index] ? update(old[index], node) : shown.append(node)));
    for (const node of old.slice(fresh.length)) node.remove();
  }

  const draw = ({ data }) => {
    const page = new DOMParser().parseFromString(JSON.parse(data), "text/html");
    update(graph, page.getElementById("graph"));
  };
  const events = new EventSource("events");
  events.onmessage = draw;
  events.addEventListener("recorded", () => {
    events.close();
    location.reload();
  });
  events.addEventListener("failed", (event) => {
    events.close();
    draw(event);
    document.title = graph.querySelector("[role=status]").textContent;
  });
  events.onerror = () => {
    events.close();
    graph.dataset.over = "";
    document.getElementById("lost").hidden = false;
  };
});
