"""Runs the searches that suit a file."""

import re
from collections.abc import Iterator

from council.privacy.secrets.commands import COMMANDS, command_secrets
from council.privacy.secrets.conspicuous import CUES, conspicuous_secrets
from council.privacy.secrets.key_files import (
    key_material,
    manifest_secrets,
    setting_values,
    structured_values,
)
from council.privacy.secrets.named import named_secrets
from council.privacy.secrets.names import STEMS
from council.privacy.secrets.paths import Content, content_of
from council.privacy.secrets.private_keys import key_lines, private_keys
from council.privacy.secrets.spans import Span, WordSearch, without_gutter
from council.privacy.secrets.tables import table_secrets
from council.privacy.secrets.tokens import PREFIXES, known_tokens, placed_tokens

_OTHER_RESOURCE = re.compile(r"^ *kind: (?!Secret|Config\b|List)\w", re.MULTILINE)
_WORDS = WordSearch([*PREFIXES, *COMMANDS, *STEMS, *CUES])  # which the searches start from


def find_secrets(text: str, path: str | None) -> Iterator[Span]:
    """Lines may carry the numbers and marks of evidence. Spans may overlap."""
    text, content = without_gutter(text), content_of(path)
    starts = _WORDS.starts(text)
    yield from known_tokens(text, starts)
    yield from placed_tokens(text, starts)
    yield from private_keys(text)
    yield from command_secrets(text, starts)
    yield from named_secrets(text, starts, content is Content.SOURCE, content is Content.SETTINGS)
    yield from conspicuous_secrets(text, starts, content is Content.SOURCE)
    yield from manifest_secrets(text)
    if content is not Content.SOURCE:
        yield from table_secrets(text)
    if content is not Content.CERTIFICATE:
        yield from key_lines(text)
    yield from file_values(text, content)


def file_values(text: str, content: Content) -> Iterator[Span]:
    """The values that are secret because of the file they are in."""
    if content is Content.KEY:
        yield from key_material(text)
    elif content in (Content.CREDENTIALS, Content.CREDENTIALS_SCRIPT):
        yield from setting_values(text, script=content is Content.CREDENTIALS_SCRIPT)
    elif content is Content.STRUCTURED and not _OTHER_RESOURCE.search(text):
        yield from structured_values(text)
