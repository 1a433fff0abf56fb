"""Wraps a template in its styles, its scripts and a security policy that allows no others."""

from base64 import b64encode
from collections.abc import Mapping
from functools import cache
from hashlib import sha256
from importlib import import_module
from pathlib import Path

from jinja2 import Environment

from council.render.escape import visible
from council.render.html import prose
from council.render.html.page_data import page_name, status_tags
from council.render.html.snippets import markdown_text, snippet
from council.render.templates import environment
from council.render.urls import web_address

Context = Mapping[str, object]

_FOLDER = Path(import_module("council.templates").__path__[0], "viewer")
_NOTHING_ELSE = "default-src 'none'; img-src data:; base-uri 'none'; form-action 'none'"
# Browsers differ on whether 'self' covers a page that was opened from disk.
_SITE_POLICY = f"{_NOTHING_ELSE}; style-src 'self' file:; script-src 'self' file:"
_SITE_ASSETS = {
    "site.css": ("base.css", "decision.css", "document.css", "log.css"),
    "page.js": ("page.js",),
    "search.js": ("search.js",),
}


def standalone(template: str, styles: str, scripts: str, context: Context, also: str = "") -> str:
    """Renders a page that needs no other file. `also` adds to its content security policy."""
    style, script = _joined(*styles.split()), _joined(*scripts.split())
    policy = f"{_NOTHING_ELSE}; style-src {_allowed(style)}; script-src {_allowed(script)}{also}"
    return fragment(template, policy=policy, style=style, script=script, root=None, **context)


def site_page(template: str, root: str, context: Context) -> str:
    """Renders a page of the site. `root` is the relative path from it to the site's top."""
    return fragment(template, policy=_SITE_POLICY, root=root, **context)


def fragment(template: str, **context: object) -> str:
    return visible(_environment().get_template(f"viewer/{template}").render(context))


def site_assets() -> dict[str, str]:
    return {f"assets/{name}": _joined(*parts) for name, parts in _SITE_ASSETS.items()}


def versioned(name: str, content: str) -> str:
    """A file's address, which changes with its content so that no cache serves an old copy."""
    return f"{name}?v={sha256(content.encode(errors='replace')).hexdigest()[:12]}"


@cache
def _asset_address(name: str) -> str:
    return versioned(name, site_assets()[name])


@cache
def _joined(*names: str) -> str:
    return "".join((_FOLDER / name).read_text(encoding="utf-8") for name in names)


def _allowed(source: str) -> str:
    return f"'sha256-{b64encode(sha256(source.encode()).digest()).decode()}'"


@cache
def _environment() -> Environment:
    env = environment().overlay()
    # In these templates `a.b` is always an attribute, so Jinja need not try `a["b"]` as well.
    vars(env)["getattr"] = getattr
    env.globals = {}  # none is used, and each `import` in a template would go through them all
    env.filters.update(
        asset=_asset_address,
        dotted=lambda parts: " · ".join(filter(None, parts)),
        position=prose.position,
        status_tags=status_tags,
        page_name=page_name,
        web_address=web_address,
        summary=lambda text: snippet(markdown_text(text)),
        listing=prose.listing,
        excerpt_listing=prose.excerpt_listing,
        prose=prose.ProseWriter({}).line,
    )
    return env
