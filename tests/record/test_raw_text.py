"""A record's Markdown can be searched with grep, and GitHub's parser finds no markup in it."""

import html
import re

import cmarkgfm
import pytest
from hypothesis import given
from hypothesis import strategies as st

from council.render import escape

WORDS = [
    *("#519", "src/_pytest/fixtures.py", "pkg/__init__.py", "@pytest.fixture", "list[int]", "*.py"),
    *("Vec<T>", "$HOME", "~/.cache", "https://example.com/a?b=1&c=2", "a@example.com", "C:\\tmp"),
]


def rendered(markdown):
    return cmarkgfm.github_flavored_markdown_to_html(markdown, cmarkgfm.Options.CMARK_OPT_UNSAFE)


@pytest.mark.parametrize("word", WORDS)
def test_a_word_is_written_as_it_was_said(word):
    for text in (word, f"See `x` and ({word}), or {word}."):
        line = escape.markdown(text)
        assert line.count(word) == text.count(word)
        assert html.unescape(re.sub("<.*?>", "", rendered(line))).strip() == text.replace("`", "")


TEXTS = st.lists(st.sampled_from([*WORDS, *"`*_[]()<>!#|~\\&-.  a1", "www.a.b"]), max_size=12)


@given(TEXTS.map("".join), TEXTS.map("".join))
def test_two_texts_on_a_line_make_no_markup_or_mention(first, second):
    page = rendered(f"{escape.markdown(first)} · {escape.markdown(second)}")
    assert set(re.findall(r"<(\w+)", page)) <= {"p", "code"}
    assert not re.search(r"@\w|#\d", re.sub("<code>.*?</code>", " ", page))
