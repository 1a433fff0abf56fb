import sys

from council.cli import screen


def test_columns_align_by_the_width_that_characters_take(capsys):
    screen.table([["日本語", "", "a"], ["e\u0301", "", "b"], ["abcd", "", ""]], indent=1)
    assert capsys.readouterr().out == " 日本語  a\n e\u0301       b\n abcd\n"


def test_piped_text_is_neither_markup_nor_wrapped_nor_coloured(capsys, monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")
    text = "[bold]x[/nothing] :smile: \\[a] " * 20 + "end"
    screen.line((text, "bad"))
    screen.paragraph(text, "bad")
    screen.table([[text]])
    assert capsys.readouterr().out == f"{text}\n" * 3


def test_a_terminal_wraps_prose_under_its_lead(capsys, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setenv("NO_COLOR", "1")
    monkeypatch.setenv("COLUMNS", "43")
    screen.paragraph("日本語 " * 7, lead="- ")
    screen.paragraph("")
    rows = [row.rstrip() for row in capsys.readouterr().out.splitlines()]
    assert rows == ["-" + " 日本語" * 5, "  日本語 日本語", ""]
