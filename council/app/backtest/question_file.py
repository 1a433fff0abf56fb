"""Reads a file of questions, each with the considerations that a good answer covers."""

import re
import tomllib
import unicodedata
from fnmatch import fnmatchcase
from pathlib import Path

from pydantic import ConfigDict, Field, ValidationError

from council.model.base import Model
from council.model.errors import CouncilError
from council.model.limits import MAX_ADDED_BYTES
from council.model.text import clip, one_line
from council.model.text_files import read_text

_MOST_QUESTIONS = 200
_FORM = 'Each is `[[question]]`, then `ask = "…"` and lines of `expect.NAME = ["phrase", …]`.'


class Question(Model):
    model_config = ConfigDict(extra="forbid")

    ask: str
    expect: dict[str, list[str]] = Field(min_length=1)  # a consideration's name to its phrases

    def covered(self, words: list[str]) -> list[str]:
        """The considerations for which one phrase is among these words."""
        return [
            name
            for name, phrases in self.expect.items()
            if any(_holds(words, phrase) for phrase in phrases)
        ]


class _File(Model):
    model_config = ConfigDict(extra="forbid")

    question: list[Question] = Field(min_length=1, max_length=_MOST_QUESTIONS)


def words_of(text: str, also: str = "") -> list[str]:
    """Runs of letters and digits, without case or accents."""
    plain = (c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))
    return re.findall(rf"(?:[^\W_]|[{re.escape(also)}0])+", "".join(plain).casefold())


def read_questions(path: Path) -> list[Question]:
    text = unicodedata.normalize("NFC", read_text(path, str(path), MAX_ADDED_BYTES, "Split it."))
    try:
        questions = _File.model_validate(tomllib.loads(text)).question
    except tomllib.TOMLDecodeError as error:
        raise CouncilError(f"{path} is not valid TOML: {error}.", "Fix that line.") from None
    except ValidationError as error:
        problem = error.errors()[-1]
        place = " ".join(str(at + 1) if isinstance(at, int) else at for at in problem["loc"])
        raise CouncilError(f"{path}: `{place}` is wrong. {problem['msg']}.", _FORM) from None
    asked: set[str] = set()
    for number, question in enumerate(questions, 1):
        if fault := _fault(question, asked):
            raise CouncilError(f"{path}: question {number} {fault}.", "Correct or remove it.")
        asked.add(one_line(question.ask))
    return questions


def _fault(question: Question, asked: set[str]) -> str | None:
    if not question.ask.strip():
        return "is empty"
    if one_line(question.ask) in asked:
        return "repeats an earlier one"
    own = words_of(question.ask)
    for name, phrases in question.expect.items():
        if not phrases or not all(map(words_of, phrases)):
            return f"has no words in a phrase for `{clip(name, 60)}`"
        if given := next((phrase for phrase in phrases if _holds(own, phrase)), None):
            return f'contains the phrase "{clip(given, 60)}", so repeating the question would score'
    return None


def _holds(words: list[str], phrase: str) -> bool:
    wanted = words_of(phrase, "*")
    return any(
        all(map(fnmatchcase, words[start : start + len(wanted)], wanted))
        for start in range(len(words) - len(wanted) + 1)
    )
