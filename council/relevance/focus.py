"""The code or the question that decisions are ranked against."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePosixPath

from council.repo.diff import FileChange
from council.source.kinds import is_changelog_or_generated
from council.source.words import names, term_counts

CATCH_ALL_FOLDERS = frozenset(
    {
        *("src", "source", "lib", "app", "apps", "pkg", "packages", "internal", "cmd", "main"),
        *("test", "tests", "doc", "docs", "scripts", "bin", ".github"),
    }
)
_LONGEST_TEXT = 100_000  # characters of one file
_NEARBY_WEIGHT = 0.3
_PATH_WEIGHT = 2


@dataclass(frozen=True)
class FocusFile:
    path: str
    text: str = ""  # the lines in question
    nearby: str = ""  # the lines around them
    old_path: str | None = None

    @classmethod
    def of(cls, change: FileChange) -> "FocusFile":
        lines = [line for hunk in change.hunks for line in hunk.lines]
        edited = [line.text for line in lines if line.mark != "|"]
        nearby = [hunk.heading for hunk in change.hunks]
        nearby += [line.text for line in lines if line.mark == "|"]
        return cls(change.path, "\n".join(edited), "\n".join(nearby), change.old_path)

    @property
    def path_words(self) -> str:
        """The path without what most paths have: a suffix, and folders such as `src`."""
        parts = PurePosixPath(self.path).with_suffix("").parts
        return " ".join(part for part in parts if part not in CATCH_ALL_FOLDERS)

    @cached_property
    def whole_text(self) -> str:
        return f"{self.text[:_LONGEST_TEXT]}\n{self.nearby[:_LONGEST_TEXT]}"


@dataclass(frozen=True)
class Focus:
    files: Sequence[FocusFile] = ()
    words: str = ""  # a question, or what the change says of itself
    paths: Sequence[str] = ()  # more files that it concerns, whose words are left out

    @classmethod
    def of(
        cls, changes: Iterable[FileChange], ignored: Callable[[str], bool], words: str = ""
    ) -> "Focus":
        """Of a file that seats may not see, only the path is used."""
        files, paths = [], []
        for change in changes:
            names = [name for name in (change.path, change.old_path) if name]
            if any(map(ignored, names)):
                paths += names
            else:
                files.append(FocusFile.of(change))
        return cls(files, words, paths)

    @property
    def is_question(self) -> bool:
        return bool(self.words) and not self.files

    @cached_property
    def names(self) -> dict[str, str]:
        """Each file's path, by that path and by the one that it had before the change."""
        former = {file.old_path: file.path for file in self.files if file.old_path}
        return former | {path: path for path in [*self.paths, *(x.path for x in self.files)]}

    @cached_property
    def written(self) -> list[FocusFile]:
        """The files that people write. A changelog or a lock file mentions everything."""
        return [each for each in self.files if not is_changelog_or_generated(each.path)]

    @cached_property
    def terms(self) -> dict[str, float]:
        counts: dict[str, float] = defaultdict(float)
        weighted: list[tuple[str, float]] = [(self.words, 1)]
        for file in self.written:
            weighted += [(file.path_words, _PATH_WEIGHT), (file.text[:_LONGEST_TEXT], 1)]
            weighted += [(file.nearby[:_LONGEST_TEXT], _NEARBY_WEIGHT)]
        for text, weight in weighted:
            for term, times in term_counts(text).items():
                counts[term] += times * weight
        return counts

    @cached_property
    def identifiers(self) -> dict[str, str | None]:
        """Each name in or near the lines in question, with a file that has it, if one does."""
        found: dict[bytes, str | None] = dict.fromkeys(names(self.words))
        for file in reversed(self.written):
            found |= dict.fromkeys(names(file.whole_text), file.path)
        return {name.decode(errors="replace"): path for name, path in found.items()}
