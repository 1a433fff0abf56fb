import json
from base64 import b64encode

import pytest
from playwright.sync_api import expect

from council.app.site.page import decision_page
from council.app.workspace import Workspace
from council.render.urls import RepositoryUrls
from tests.viewer.conftest import build, page_of, scrolls_sideways, unfold

HOSTILE = (
    "\"'></title></script></template></pre><script>alert(1)</script><img src=x onerror=alert(1)>"
    " [go](javascript:alert(1)) ![i](https://outside.invalid/i.png) `<b id=made>` **<i id=made>**"
    " \u202e\x1b[31m {{ 7 * 7 }}\n\n- <iframe src=//outside.invalid>\n\n" + "w" * 300
)
_ENUMS = "kind time format confidence severity status state mode ballot stage rating ruling side"
_OBJECT_IDS = "commit blob base head tree before after"
_ACTIVE = "body script, iframe, object, img:not([src^='data:']), #made, [onerror], [style]"
_HREFS = "all => all.map((each) => each.href)"
ADR = "doc/adr/0003-risky.md"


def poisoned(value, key=""):
    """Every free text in a record, ids, names and paths included, made hostile."""
    if isinstance(value, dict):
        fixed = {*_ENUMS.split(), *_OBJECT_IDS.split(), *["verdict"] * ("finding" in value)}
        fixed |= {"earlier"} if "severity" in value else set()  # a finding's, not an entry's
        return {k: v if k in fixed else poisoned(v, k) for k, v in value.items()}
    if isinstance(value, list):
        return [poisoned(each, key) for each in value]
    if not isinstance(value, str):
        return value
    return f"{value}\n   9 + {HOSTILE}" if key == "excerpt" else f"../../{value}{HOSTILE}"


def adr(body):
    return {
        ADR: f"# 3. Risky\n\nDate: 2024-07-01\n\n## Status\n\nAccepted\n\n## Decision\n\n{body}\n"
    }


def page_text(project, reference):
    return decision_page(Workspace.open(project.root), reference)


def assert_inert(page, site):
    unfold(page)
    expect(page.locator(_ACTIVE)).to_have_count(0)
    assert all(
        url.startswith(site.as_uri()) for url in page.eval_on_selector_all("a[href]", _HREFS)
    )
    assert not {"\u202e", "\x1b"} & set(page.inner_text("body"))
    assert not scrolls_sideways(page), page.url


@pytest.mark.browser
def test_a_hostile_record_is_only_text(shop, visit, tmp_path):
    for file in shop.root.glob(".council/decisions/**/*.json"):
        document = poisoned(json.loads(file.read_bytes()))
        if "stance" in document:
            document["sources"] = ["javascript:alert(1)"]
        file.write_text(json.dumps(document))
    site = tmp_path / "deep" / "er" / "site"
    result = shop.council("view", "--no-open", "--json", "--output", str(site)).json
    assert (result["decisions"], result["damaged"]) == (6, [])
    assert all(site in file.parents for file in tmp_path.rglob("*.html"))

    page = visit(site / "index.html", viewport={"width": 390, "height": 800})
    page.get_by_role("searchbox").fill("tolerable alert")
    expect(page.locator("#results .title")).to_contain_text(["<script>alert(1)</script>"])
    assert_inert(page, site)
    for file in sorted(site.rglob("*.html")):
        page.goto(file.as_uri())
        assert_inert(page, site)


@pytest.mark.browser
def test_an_adr_keeps_harmless_markup_and_loses_the_rest(shop, visit):
    body = """<script>alert(1)</script><style>body { display: none }</style>
<a href="javascript:alert(1)">one</a> <a href=" JaVaScript:alert(1)">two</a>
<a href="//outside.invalid/x">three</a> <a href="file:///etc/hosts">four</a>
<img src="https://outside.invalid/a.png" alt="remote <b id=made>"><img src=x onerror=alert(1)>
<form action="https://outside.invalid"><input></form><meta http-equiv="refresh" content="0;x">
<h2 id="theme" style="color: red">Heading</h2>

[five](data:text/html,x) ![](//outside.invalid/b.png) ![active](active.svg) <kbd>Ctrl</kbd>"""
    svg = (
        '<svg xmlns="http://www.w3.org/2000/svg" onload="alert(1)"><script>alert(1)</script></svg>'
    )
    shop.write(adr(body) | {"doc/adr/active.svg": svg})
    site = build(shop)
    page = visit(page_of(site, ADR))
    assert_inert(page, site)
    expect(page.locator(".document kbd")).to_be_visible()
    expect(page.locator(".missing")).to_have_count(3)
    expect(page.locator("#theme")).to_have_count(1)


@pytest.mark.browser
@pytest.mark.parametrize("alone", [True, False])
def test_the_policy_stops_what_escaping_might_miss(story, visit, tmp_path, alone):
    file = page_of(build(story.project, tmp_path / "site"), story.eight)
    html = page_text(story.project, story.eight) if alone else file.read_text(encoding="utf-8")
    slipped = "<script>document.title = 'ran'</script><img src='https://outside.invalid/a.png'>"
    file.write_text(html.replace("<h1>", f"{slipped}<h1>"), encoding="utf-8")
    assert visit(file).title() != "ran"
    assert len(visit.faults) == 2
    assert all("Content Security Policy" in fault for fault in visit.faults)
    visit.faults.clear()


def test_an_image_comes_only_from_a_plain_file_that_git_would_commit(shop, tmp_path):
    private = b"private picture"
    (tmp_path / "outside.png").write_bytes(private)
    names = ["../../../outside.png", "link.png", "up/outside.png", "ignored.png", "/.git/a.png"]
    names += [str(tmp_path / "outside.png"), "..%2F..%2F..%2Foutside.png", "a%00.png", "//[a.png"]
    shop.write(
        adr(" ".join(f"![]({name})" for name in [*names, "caf%C3%A9%20menu.png?raw=true"]))
        | dict.fromkeys(["doc/adr/ignored.png", ".git/a.png"], private)
        | {".gitignore": "ignored.png\n", "doc/adr/café menu.png": b"public"}
    )
    (shop.root / "doc/adr/link.png").symlink_to(tmp_path / "outside.png")
    (shop.root / "doc/adr/up").symlink_to(tmp_path)
    html = page_text(shop, ADR)
    assert b64encode(private).decode() not in html
    assert html.count("Image not shown") == len(names)
    assert f"data:image/png;base64,{b64encode(b'public').decode()}" in html


def test_secrets_in_an_adr_and_the_remote_stay_out_of_the_site(shop, monkeypatch):
    secret = "k3y-9f8e7d6c5b4a"
    shop.write(adr(f"Call it.\n\n## Notes\n\nCall it with {secret}."))
    shop.write({"doc/adr/0004-key.md": adr(secret)[ADR].replace("3. Risky", f"4. Use {secret}")})
    shop.git("remote", "set-url", "origin", "https://bot:hunter2hunter@github.com/acme/shop.git")
    build(shop)  # before the key is known
    monkeypatch.setenv("SHOP_API_KEY", secret)
    site = build(shop)
    built = "".join(file.read_text(encoding="utf-8") for file in site.rglob("*.*"))
    assert "Call it with" in built
    assert secret not in built
    assert "hunter2" not in built
    assert 'href="https://github.com/acme/shop/blob/' in built


@pytest.mark.parametrize(
    ("remote", "home"),
    [
        ("git@github.com:acme/shop.git", "https://github.com/acme/shop"),
        ("ssh://git@gitlab.com:22/acme/web/shop", "https://gitlab.com/acme/web/shop/-"),
        ("https://github.com.outside.invalid/acme/shop", ""),
        ("https://github.com/acme/shop?token=x", ""),
        ("/srv/git/shop.git", ""),
    ],
)
def test_only_known_forges_are_linked(remote, home):
    assert RepositoryUrls.of(remote).home == home
