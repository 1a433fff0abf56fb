"""Loads templates from the installed package, never from a repository."""

import json
import os
from contextlib import suppress
from functools import cache
from pathlib import Path

from jinja2 import Environment, FileSystemBytecodeCache, PackageLoader, StrictUndefined
from jinja2.bccache import Bucket

from council.model.folders import user_folder
from council.model.text import clip, count, one_line
from council.render import escape, units
from council.version import VERSION


class _OptionalCache(FileSystemBytecodeCache):
    """Caches compiled templates and ignores any failure to, which costs only time."""

    def load_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError, EOFError, ValueError):
            super().load_bytecode(bucket)

    def dump_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError):
            Path(self.directory).mkdir(parents=True, exist_ok=True)
            super().dump_bytecode(bucket)


@cache
def environment() -> Environment:
    """Sets up Jinja. Only `.html` templates escape by default; the others need a filter."""
    cache_dir = user_folder("cache", os.environ) / f"templates-{VERSION}"
    env = Environment(
        loader=PackageLoader("council.templates", ""),
        bytecode_cache=_OptionalCache(str(cache_dir)),
        autoescape=lambda name: bool(name and name.endswith(".html")),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    env.filters.update(
        md=escape.markdown,
        cell=escape.cell,
        code=escape.code,
        fenced=escape.fenced,
        html_text=escape.html_text,
        money=units.money,
        number=units.number,
        duration=units.duration,
        capital=units.capital,
        one_line=one_line,
        clip=clip,
        counted=count,
        json=lambda value: json.dumps(value, ensure_ascii=False),
    )
    return env


def render(name: str, **context: object) -> str:
    return environment().get_template(name).render(context).strip()


def render_prompt(name: str, **context: object) -> str:
    return render(f"prompts/{name}.txt", **context)
