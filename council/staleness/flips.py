"""Finds out whether a tripwire would have tripped again and again in the repository's past."""

from itertools import pairwise

from council.model.globs import git_pathspecs
from council.model.synthesis import Tripwire
from council.repo.changes_over_time import (
    adding_or_deleting,
    changing_text,
    edited_lines,
    main_line,
)
from council.repo.listing import files_containing
from council.repo.objects import find_files
from council.repo.repository import Repository, excluding

_COMMITS_READ = 300  # the newest that touch the wire's files
_STATES_READ = 20
# Something that was added, removed, brought back and removed again is still worth a rule.
_MOST_FLIPS = 4
_MOST_CHURN_TRIPS = 2
_YEAR = 365 * 24 * 60 * 60


def unsteadiness(repo: Repository, tip: str, records: str, wire: Tripwire) -> str:
    """Says how history shows that the wire trips on ordinary work. Empty if it does not."""
    if wire.kind == "date" or repo.partial:  # there, every old version would be a fetch
        return ""
    pathspecs = [*git_pathspecs(wire.glob), excluding(records)]
    commits = main_line(repo, tip, pathspecs, _COMMITS_READ)
    if wire.kind == "churn":
        trips = _churn_trips(edited_lines(repo, commits, pathspecs), int(wire.value))
        return f"would have tripped {trips} times in a year" if trips > _MOST_CHURN_TRIPS else ""
    flips = _flips(repo, commits, pathspecs, wire)
    return f"has flipped {flips} times" if flips > _MOST_FLIPS else ""


def _flips(repo: Repository, commits: list[str], pathspecs: list[str], wire: Tripwire) -> int:
    """How often the wire's text or path went from absent to present, or back."""
    on_text = wire.kind.startswith("text")
    if on_text:
        changing = changing_text(repo, commits, pathspecs, wire.value)
    else:
        changing = adding_or_deleting(repo, commits, pathspecs)
    if len(changing) <= _MOST_FLIPS:
        return 0

    def is_present(commit: str) -> bool:
        if on_text:
            return bool(files_containing(repo, commit, wire.value, *pathspecs))
        return bool(find_files(repo, commit, *pathspecs))

    changing = changing[-_STATES_READ:]
    start = repo.resolve(f"{changing[0]}^") or repo.empty_tree
    return sum(then != now for then, now in pairwise(map(is_present, [start, *changing])))


def _churn_trips(edits: list[tuple[int, int]], most_lines: int) -> int:
    """Counts over the year up to the last edit, starting again after each trip."""
    trips = total = 0
    for time, lines in edits:
        if time > edits[-1][0] - _YEAR:
            total += lines
        if total > most_lines:
            trips, total = trips + 1, 0
    return trips
