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
    const follow = () => {
      const passed = sections.findLastIndex((each) => each.getBoundingClientRect().top < 160);
      links.forEach((link, index) => {
        link.ariaCurrent = index === Math.max(0, passed) ? "location" : null;
      });
    };
    addEventListener("scroll", follow, { passive: true });
    follow();
  }

  function pickPairs(then, now) {
    const show = () => {
      const pair = `${then.value}-${now.value}`;
      for (const each of all(".pair")) each.open = each.dataset.pair === pair;
      byId("no-pair").hidden = all(".pair[open]").length > 0;
      return pair;
    };
    const pick = ({ target }) => {
      // "Then" always comes before "now": the other picker gives way.
      if (then.selectedIndex >= now.selectedIndex) {
        if (target === then) now.selectedIndex = then.selectedIndex + 1;
        else then.selectedIndex = now.selectedIndex - 1;
      }
      history.replaceState(null, "", `#compare-${show()}`);
    };
    then.options[then.length - 1].disabled = now.options[0].disabled = true;
    then.onchange = now.onchange = pick;
    const [, first, second] = location.hash.match(/^#compare-(\d+)-(\d+)$/) ?? [];
    if (+first > 0 && +first < +second && +second <= now.length) {
      [then.value, now.value] = [first, second];
      byId("then-and-now").scrollIntoView();
    }
    show();
  }

  function revealTarget() {
    const target = byId(location.hash.slice(1) || "-");
    if (!target?.closest("details")) return;
    for (let node = target; node; node = node.parentElement.closest("details")) node.open = true;
    target.scrollIntoView();
  }

  addEventListener("hashchange", revealTarget);
  addEventListener("DOMContentLoaded", () => {
    byId("theme").onclick = switchTheme;
    if (byId("contents")) listContents(byId("contents"));
    if (byId("then")) pickPairs(byId("then"), byId("now"));
    revealTarget();
  });
})();
