"""Which dependencies a change adds, drops or moves to another version."""

import json
import re
import tomllib
from collections.abc import Iterable, Iterator

from packaging.requirements import InvalidRequirement, Requirement

from council.evidence.collectors.protocol import CollectorContext
from council.model.evidence import Evidence
from council.model.text import clip
from council.source.kinds import generated_kind, name_of, role, suffix_of

_MOST = 40
_SECTION = re.compile(r"(?i)dependenc|^requires?(?:-dev)?$|^(?:dev-)?packages$|^libraries$")
_QUOTED = re.compile(r"""(["'])(.+?)\1""")
_AFTER_REQUIREMENT = re.compile(r"\s(?:#|--)|\\$")  # a comment, an option or a continuation
_BY_SUFFIX = {
    "mod": r"(?m)^(?:require|[ \t]+) *(\S+) (v\S+)",
    "xml": r"<artifactId>([^<]+)</artifactId>\s*(?:<version>([^<]+))?",
    "exs": r"""\{:(\w+), *"([^"]+)""",
    "yaml": r"(?m)^  (\w+): *([\^\d'\"].*)",
    **dict.fromkeys(("gradle", "kts"), r"""["']([\w.-]+:[\w.-]+):([^"'\n]+)["']"""),
    **dict.fromkeys(("csproj", "fsproj"), r'Include="([^"]+)" +Version="([^"]+)"'),
    **dict.fromkeys(
        ("", "gemspec"), r"""(?:gem|pod|_dependency)[ (]+["']([^"']+)["'](?:, *(.*))?"""
    ),
}


def dependency_changes(context: CollectorContext) -> list[Evidence]:
    if context.question:
        return []
    rows = []
    manifests = [
        x
        for x in context.visible_changes
        if role(x.path) == "manifest" and not generated_kind(x.path)
    ]
    for change in manifests[:_MOST]:
        before, after = (
            _declared(change.path, context.redact(context.text(blob))) if blob else {}
            for blob in (change.before, change.after)
        )
        if before is None or after is None:
            continue
        for name in sorted(before.keys() | after.keys()):
            old, new = before.get(name), after.get(name)
            if old is None or new is None:
                verb = "adds" if old is None else "drops"
                rows.append(clip(f"{change.path} {verb} {name} {old or new or ''}", 200))
            elif old != new:
                move = f"from {old or 'any version'} to {new or 'any version'}"
                rows.append(clip(f"{change.path} moves {name} {move}", 200))
    if len(rows) > _MOST:
        rows[_MOST:] = [f"[and {len(rows) - _MOST} more]"]
    title, why = "Dependency changes", "read from the manifests"
    return [Evidence(kind="dependencies", title=title, why=why, text="\n".join(rows))] * bool(rows)


def _declared(path: str, text: str) -> dict[str, str] | None:
    """Versions by name; None if the manifest does not parse."""
    suffix = "toml" if name_of(path) == "Pipfile" else suffix_of(path)
    try:
        if suffix in ("json", "toml"):
            return dict(_walk(json.loads(text) if suffix == "json" else tomllib.loads(text), False))
        if suffix in ("txt", "in") and name_of(path) != "CMakeLists.txt":
            return dict(_requirements(text.splitlines()))
        if suffix in ("py", "cfg"):  # only a version tells a requirement from other text there
            texts = text.splitlines() if suffix == "cfg" else [x for _, x in _QUOTED.findall(text)]
            return {name: version for name, version in _requirements(texts) if version}
    except (ValueError, RecursionError):
        return None
    found = re.findall(_BY_SUFFIX[suffix], text) if suffix in _BY_SUFFIX else []
    return {name: version.strip(" \r\\") for name, version in found}


def _requirements(texts: Iterable[str]) -> Iterator[tuple[str, str]]:
    """The name and wanted version of each text that is a Python requirement."""
    for text in texts:
        try:
            wanted = Requirement(_AFTER_REQUIREMENT.split(text)[0])
        except InvalidRequirement:
            continue
        version = f"@ {wanted.url}" if wanted.url else str(wanted.specifier)
        yield wanted.name, f"{version}; {wanted.marker}" if version and wanted.marker else version


def _walk(node: object, inside: bool) -> Iterator[tuple[str, str]]:
    if isinstance(node, list) and inside:
        yield from _requirements(each for each in node if isinstance(each, str))
    elif isinstance(node, dict):
        for key, value in node.items():
            if inside and isinstance(value, str):
                yield key, value
            elif inside and isinstance(value, dict):
                yield key, str(value.get("version") or value.get("git") or value.get("path") or "")
            else:
                yield from _walk(value, inside or bool(_SECTION.search(key)))
