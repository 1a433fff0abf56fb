"""The parsed diff, applied to the old files, must give the new ones."""

from itertools import product

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from council.evidence.diff.items import diff_item
from council.model.evidence import parse_numbered
from council.repo.diff import read_changes
from council.repo.repository import Repository
from council.source.syntax import parse
from tests.evidence.support import RECORDS

TRICKS = [
    *("diff --git a/a b/a", "@@ -1 +1 @@", "--- a/a", "++ b/a", "\\ No newline at end of file"),
    *("Binary files a and b differ", "", " ", "x\r", "a\x0cb\u2028c", "def f():", "    pass"),
]
texts = st.lists(st.sampled_from(TRICKS), max_size=40).map("\n".join)
trees = st.dictionaries(st.sampled_from(["a", "b c", "a b/a", "é\n"]), texts, max_size=3)


def write_tree(repo, files):
    stream = b"commit refs/heads/fuzz\ncommitter a <a@b> 1 +0000\ndata 0\ndeleteall\n"
    for name, text in files.items():
        quoted, content = name.replace("\n", "\\n").encode(), text.encode()
        stream += b'M 100644 inline "%s"\ndata %d\n%s\n' % (quoted, len(content), content)
    repo.run("fast-import", "--quiet", "--force", stdin=stream)
    return repo.resolve("fuzz")


def rows_of(text):
    return text.removesuffix("\n").split("\n") if text else []


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(old=trees, new=trees, edit=st.tuples(st.integers(0, 300), texts))
def test_any_change_is_read_exactly(project, old, new, edit):
    new = {
        name: text[: edit[0]] + edit[1][:30] + text[edit[0] :] for name, text in old.items()
    } | new
    repo, rebuilt = Repository(project.root), {name: rows_of(text) for name, text in old.items()}
    for change in read_changes(repo, write_tree(repo, old), write_tree(repo, new), RECORDS):
        before = rows_of(old.get(change.old_path or change.path, ""))
        removed = {line.number: line.text for line in change.changed("-")}
        assert all(before[number - 1] == text for number, text in removed.items())
        after = [row for number, row in enumerate(before, 1) if number not in removed]
        for line in change.changed("+"):
            after.insert(line.number - 1, line.text)
        rebuilt[change.path] = after
        text = new[change.path]
        for breadth, parsed in product(("tight", "plain", "wide"), (None, parse("a.py", text))):
            shown = parse_numbered(diff_item(change, text, breadth, parsed).text)
            kept = [line for line in shown if line.mark != "-"]
            assert [line.number for line in kept] == sorted({line.number for line in kept})
            assert all(line.text == after[line.number - 1].rstrip() for line in kept)
            assert len(shown) - len(kept) == len(removed)
    assert rebuilt == {name: rows_of(text) for name, text in new.items()}
