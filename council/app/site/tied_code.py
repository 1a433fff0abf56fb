"""Picks the files and folders that an ADR is most firmly tied to today."""

from collections import defaultdict

from council.model.state import Decision
from council.privacy.screen import Screen
from council.relevance.ties import DecisionCode, Tie, is_code
from council.render.html.page_data import TiedCode
from council.source.kinds import is_changelog_or_generated, is_source, role
from council.staleness.named_code import WEIGHTS

_MOST_SHOWN = 8
_NAMES_SHOWN = 3
_ENOUGH = 0.5  # as from one name that two files have
_MOST_HOLDERS = 8  # a name that more files have points at none of them


def tied_code(code: DecisionCode, decision: Decision, screen: Screen) -> list[TiedCode]:
    """A tie counts for less the more files share it."""
    scores: dict[str, float] = defaultdict(float)
    ties: dict[str, list[Tie]] = defaultdict(list)
    for tie in code.ties(decision):
        places = [path for path in _places(tie) if not screen.ignored(path)]
        for path in places:
            scores[path] += 1 / len(places) if tie.kind == "identifier" else 1
            ties[path].append(tie)
    best = sorted(scores, key=lambda path: (-scores[path], path))[:_MOST_SHOWN]
    return [
        TiedCode(screen.redact(path), screen.redact(_why(ties[path])), path not in code.files)
        for path in best
        if scores[path] >= _ENOUGH
    ]


def _places(tie: Tie) -> list[str]:
    """A folder that the record names stands for its files. Commits say too little to be shown."""
    if tie.kind in ("commit", "origin") or (tie.mention and tie.mention.use not in WEIGHTS):
        return []
    files = [path for path in tie.files if is_code(path)]
    if tie.kind in ("scope", "path"):
        folder = tie.name.rstrip("/")
        return [folder] if any(path.startswith(f"{folder}/") for path in files) else files
    files = [x for x in files if role(x) != "test" and not is_changelog_or_generated(x)]
    if tie.kind == "comment":
        return files
    sources = list(filter(is_source, files))
    return sources if len(sources) <= _MOST_HOLDERS else []


def _why(ties: list[Tie]) -> str:
    kinds = {tie.kind for tie in ties}
    rarest_first = sorted(ties, key=lambda tie: len(tie.files))
    names = [f"`{tie.name}`" for tie in rarest_first if tie.kind == "identifier"]
    more = f" and {len(names) - _NAMES_SHOWN} more" if len(names) > _NAMES_SHOWN else ""
    reasons = {
        "named in the record": kinds & {"scope", "path"},
        "cites the record": "comment" in kinds,
        f"has {', '.join(names[:_NAMES_SHOWN])}{more}": names,
    }
    return "; ".join(reason for reason, holds in reasons.items() if holds)
