// Search and filters for the log's first page. Data arrives by calls to `councilLoaded`.
(() => {
  const SHOWN_AT_ONCE = 50;
  const LOADED_UNASKED_UP_TO = 2000; // decisions; a larger log's text waits for a search
  const byId = (id) => document.getElementById(id);
  const form = byId("filters");
  const results = byId("results");
  const texts = new Map(); // by address
  let rows = [], found = [], words = [], unloaded = [], loading = 0, lost = 0;
  let limit = history.state?.limit ?? SHOWN_AT_ONCE; // kept in the history, so that Back finds its place

  // Case and accents are ignored. Positions survive, so a match can be marked in the original.
  const fold = (text) => /[^\0-\x7f]/.test(text)
    ? text.replace(/[\xc0-\u04ff\u1e00-\u1fff]/g, (each) => each.normalize("NFD")[0]).toLowerCase()
    : text.toLowerCase();

  // A word matches at the start of a word. Scripts without spaces match anywhere.
  function position(folded, word, from = 0) {
    let at = folded.indexOf(word, from);
    while (at > 0 && word < "\x80" && /[a-z0-9]/.test(folded[at - 1])) {
      at = folded.indexOf(word, at + 1);
    }
    return at;
  }

  function covers(pattern, path) {
    pattern = pattern.replace(/^\.(\/|$)|\/$/g, "");
    if (!/[*?]/.test(pattern)) return !pattern || `${path}/`.startsWith(`${pattern}/`);
    return [pattern, pattern.replaceAll("**/", "")].some((glob) => fits(glob, path) || fits(`${glob}/*`, path));
  }

  // Folders and files match whole. A bare word that is no whole name matches part of one.
  function pathTest(place) {
    const whole = (path) => `/${path}/`.includes(`/${place.replace(/^\/|\/$/g, "")}/`);
    const partial = !place.includes("/") && !rows.some((row) => row.paths.some(whole));
    return (path) => (partial ? path.includes(place) : whole(path)) || covers(path, place) || covers(place, path);
  }

  // Whether the query cites this row by number, as "ADR-16", "adr 0016" and "16" do.
  function cites(query, row) {
    const [, kind, number] = query.match(/^([a-z]*)[ #_-]*0*(\d+)$/) ?? [];
    const [ownKind, ownNumber] = row.label.toLowerCase().split(/[ -]/);
    return number && +number === +ownNumber && [ownKind, ""].includes(kind);
  }

  // Wildcards by hand: a regular expression made from a record's glob could run for hours.
  function fits(glob, path) {
    let at = 0, star = -1, resume = 0;
    for (let next = 0; next < path.length;) {
      if (glob[at] === "*") [star, resume] = [++at, next];
      else if (glob[at] === "?" || glob[at] === path[next]) [at, next] = [at + 1, next + 1];
      else if (star >= 0) [at, next] = [star, ++resume];
      else return false;
    }
    return /^\**$/.test(glob.slice(at));
  }

  function search() {
    const { q, status, seat, path, since, until } = Object.fromEntries(new FormData(form));
    const place = path.trim().replace(/^\.\//, "");
    words = fold(q.normalize()).match(/[\p{L}\p{N}\p{M}]+/gu) ?? [];
    if (words.length) loadTexts();
    const byNumber = [], byTitle = [], byText = [];
    const inPlace = place && pathTest(place), query = q.trim().toLowerCase();
    for (const row of rows) {
      if (status && !row.states.includes(status)) continue;
      if (seat && !row.seats.includes(seat)) continue;
      if ((since || until) && !(row.date && row.date >= since && row.date <= (until || "~"))) continue;
      if (place && !row.paths.some(inPlace)) continue;
      const elsewhere = words.filter((word) => position(row.folded, word) < 0);
      const text = texts.get(row.address)?.folded ?? "";
      if (cites(query, row)) byNumber.push(row);
      else if (!elsewhere.length) byTitle.push(row);
      else if (elsewhere.every((word) => position(text, word) >= 0)) byText.push(row);
    }
    found = byNumber.concat(byTitle, byText);
    results.replaceChildren();
    showRows();
    byId("unfold").classList.toggle("in-use", [status, seat, path, since, until].some(Boolean));
    report([q, status, seat, path, since, until].some(Boolean));
  }

  function report(filtered) {
    const total = `${rows.length.toLocaleString("en")} decision${rows.length === 1 ? "" : "s"}`;
    const share = found.length ? `${found.length.toLocaleString("en")} of ${total}` : "No decision matches";
    const doubt = loading ? ", still searching…" : lost ? ". Part of the search index is missing." : "";
    byId("count").textContent = filtered ? share + (words.length ? doubt : "") : total;
    byId("clear").hidden = !filtered;
    byId("attention")?.toggleAttribute("hidden", filtered);
  }

  function showRows() {
    results.append(...found.slice(results.children.length, limit).map(item));
    byId("more").hidden = limit >= found.length;
  }

  function showMore() {
    limit += SHOWN_AT_ONCE;
    history.replaceState({ limit }, "");
    showRows();
    results.children[limit - SHOWN_AT_ONCE].querySelector(".title").focus();
  }

  function item(row) {
    const node = byId("blank").content.firstElementChild.cloneNode(true);
    const part = (selector) => node.querySelector(selector);
    const link = (anchor, address, title) => {
      anchor.href = address;
      anchor.append(...marked(title));
    };
    part("time").textContent = row.date;
    link(part(".title"), row.address, row.title);
    part(".number").append(...marked(row.label));
    part(".summary").append(...marked(snippet(row)));
    part(".marks").prepend(...row.tags.flatMap(([word, tone]) => {
      const tag = Object.assign(document.createElement("span"), { className: "tag", textContent: word });
      tag.dataset.tone = tone;
      return [tag, " "];
    }));
    part(".origin")?.append(row.origin);
    if (row.successor) link(part(".successor a"), ...row.successor);
    else part(".successor").remove();
    return node;
  }

  // The summary, or else the passage that explains why the decision was found.
  function snippet(row) {
    const shown = fold(`${row.label} ${row.title} ${row.summary}`);
    const unseen = words.find((word) => position(shown, word) < 0);
    const { text, folded } = texts.get(row.address) ?? {};
    const at = unseen && text ? position(folded, unseen) : -1;
    if (at < 0) return row.summary;
    const start = at < 70 ? 0 : Math.min(at, text.indexOf(" ", at - 70) + 1 || at);
    const space = `${text} `.lastIndexOf(" ", at + 160);
    const end = space > at ? space : at + 160; // some scripts have no spaces
    return `${start ? "…" : ""}${text.slice(start, end)}${end < text.length ? "…" : ""}`;
  }

  function* marked(text) {
    const folded = fold(text);
    for (let done = 0; done < text.length;) {
      const [at, length] = words
        .map((word) => [position(folded, word, done), word.length])
        .filter(([start]) => start >= 0)
        .sort((a, b) => a[0] - b[0] || b[1] - a[1])[0] ?? [text.length, 0];
      yield text.slice(done, at);
      done = at + length;
      if (length) yield Object.assign(document.createElement("mark"), { textContent: text.slice(at, done) });
    }
  }

  function loadTexts() {
    for (const src of unloaded.splice(0)) {
      const settled = ({ type }) => {
        loading -= 1;
        lost += type === "error";
        // Results are redrawn once, so that they do not shift under the reader.
        if (!loading && words.length) search();
      };
      loading += 1;
      document.head.append(
        Object.assign(document.createElement("script"), { src, onload: settled, onerror: settled }));
    }
  }

  function changed() {
    limit = SHOWN_AT_ONCE;
    search();
    const query = new URLSearchParams([...new FormData(form)].filter(([, value]) => value));
    history.replaceState(null, "", location.pathname + (query.size ? `?${query}` : ""));
  }

  function moveFocus(event) {
    const typing = event.target.matches("input, select");
    if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
    const stops = [form.q, ...results.querySelectorAll(".title")];
    const at = stops.indexOf(event.target);
    const step = { ArrowDown: 1, ArrowUp: -1, ...(typing ? {} : { j: 1, k: -1 }) }[event.key];
    if (event.key === "/" && !typing) form.q.select();
    else if (event.key === "Enter" && at === 0) stops[1]?.click();
    else if (step && (at >= 0 || event.key === "j")) stops[Math.max(at, 0) + step]?.focus();
    else return;
    if (event.key === "/") form.q.focus();
    event.preventDefault();
  }

  function start(catalog) {
    rows = catalog.rows.map((values) => {
      const row = Object.fromEntries(catalog.fields.map((name, index) => [name, values[index]]));
      const states = [row.status, ...row.tags.slice(1).map(([word]) => word), row.due && "due"];
      return Object.assign(row, { states, folded: fold(`${row.label} ${row.title}`) });
    });
    unloaded = catalog.texts;
    const asked = new URLSearchParams(location.search);
    const offer = (select, values) => {
      const distinct = new Set([...values, asked.get(select.name)].filter(Boolean).sort());
      select.append(...[...distinct].map((value) => new Option(value)));
    };
    offer(form.status, new Set(rows.flatMap((row) => row.states)));
    if (form.seat) offer(form.seat, new Set(rows.flatMap((row) => row.seats)));
    for (const field of form.querySelectorAll("[name]")) field.value = asked.get(field.name) ?? field.value;
    form.oninput = changed;
    form.onsubmit = (event) => event.preventDefault();
    form.onreset = () => setTimeout(() => { changed(); form.q.focus(); });
    form.q.onfocus = loadTexts;
    byId("more").onclick = showMore;
    byId("unfold").onclick = ({ target }) => { target.ariaExpanded = target.ariaExpanded !== "true"; };
    byId("pages")?.remove();
    addEventListener("keydown", moveFocus);
    search();
    if (rows.length <= LOADED_UNASKED_UP_TO) loadTexts();
  }

  window.councilLoaded = ([kind, data]) => {
    if (kind === "catalog") return start(data);
    for (const [page, text] of Object.entries(data)) texts.set(page, { text, folded: fold(text) });
  };
})();
