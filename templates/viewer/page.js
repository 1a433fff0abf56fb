// What every page gains from a script. None of it is needed to read one.
(() => {
  const root = document.documentElement;
  const all = (selector) => [...document.querySelectorAll(selector)];
  const byId = (id) => document.getElementById(id);
  root.classList.add("js");

  // Storage is refused in some sandboxes; the theme then lasts as long as the page.
  try { if (localStorage.councilTheme) root.dataset.theme = localStorage.councilTheme; } catch {}

  function switchTheme() {
    const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
    root.dataset.theme = (root.dataset.theme || system) === "dark" ? "light" : "dark";
    try { localStorage.councilTheme = root.dataset.theme; } catch {}
  }

  function listContents(nav) {
    const sections = all("main > section[data-name], .document > h2[id]");
    if (sections.length < 2) return;
    const links = sections.map(({ id, dataset, textContent }) => Object.assign(
      document.createElement("a"), { href: `#${id}`, textContent: dataset.name ?? textContent }));
    nav.append(...links);
    offerMenu(byId("menu"));
    const follow = () => {
      const passed = sections.findLastIndex((each) => each.getBoundingClientRect().top < 160);
      links.forEach((link, index) => {
        link.ariaCurrent = index === Math.max(0, passed) ? "location" : null;
      });
    };
    addEventListener("scroll", follow, { passive: true });
    follow();
  }

  // On a narrow screen the contents open from a button, and close at the next click.
  function offerMenu(button) {
    if (!button) return;
    button.hidden = false;
    addEventListener("click", ({ target }) => {
      button.ariaExpanded = target === button && button.ariaExpanded === "false";
    });
    addEventListener("keydown", ({ key }) => {
      if (key === "Escape") button.ariaExpanded = false;
    });
  }

  // The address alone says which two verdicts are compared: `#compare-1-3`, or else `?compare=1-3`.
  function pickPairs(then, now) {
    const usual = all(".pair")[0].dataset.pair;
    const inFragment = () => location.hash.match(/^#compare-(\d+-\d+)$/)?.[1];
    const show = () => {
      const asked = inFragment() ?? new URLSearchParams(location.search).get("compare") ?? "";
      const [first, second] = asked.split("-").map(Number);
      const exists = first > 0 && first < second && second <= now.length;
      const pair = exists ? `${first}-${second}` : usual;
      [then.value, now.value] = pair.split("-");
      for (const each of all(".pair")) each.open = each.dataset.pair === pair;
      byId("no-pair").hidden = all(".pair[open]").length > 0;
    };
    const pick = ({ target }) => {
      // "Then" always comes before "now": the other picker gives way.
      if (then.selectedIndex >= now.selectedIndex) {
        if (target === then) now.selectedIndex = then.selectedIndex + 1;
        else then.selectedIndex = now.selectedIndex - 1;
      }
      history.pushState(null, "", `${location.pathname}#compare-${then.value}-${now.value}`);
      show();
    };
    // A link within the page replaces the fragment, but keeps the query.
    const keepInQuery = ({ target }) => {
      if (!inFragment() || !target.closest("a[href^='#']")) return;
      history.replaceState(null, "", `?compare=${inFragment()}${location.hash}`);
    };
    then.options[then.length - 1].disabled = now.options[0].disabled = true;
    then.onchange = now.onchange = pick;
    addEventListener("click", keepInQuery);
    addEventListener("popstate", show);
    show();
  }

  function revealTarget() {
    if (location.hash.startsWith("#compare-")) return byId("then-and-now")?.scrollIntoView();
    const target = byId(location.hash.slice(1) || "-");
    if (!target?.closest("details")) return;
    for (let node = target; node; node = node.parentElement.closest("details")) node.open = true;
    target.querySelector(":scope > details.seen")?.setAttribute("open", "");
    target.scrollIntoView();
    target.querySelector(":scope > .seen mark")?.scrollIntoView({ block: "nearest" });
  }

  addEventListener("hashchange", revealTarget);
  addEventListener("DOMContentLoaded", () => {
    byId("theme").onclick = switchTheme;
    if (byId("contents")) listContents(byId("contents"));
    if (byId("then")) pickPairs(byId("then"), byId("now"));
    revealTarget();
  });
})();
