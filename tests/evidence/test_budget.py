import pytest
from hypothesis import given
from hypothesis import strategies as st

from council.evidence.packing.budget import fit_fairly, fit_in_order, into_parts, size_of
from council.evidence.packing.layout import MAX_PARTS
from council.model.errors import CouncilError
from council.model.evidence import Evidence, file_lines, numbered, parse_numbered
from tests.evidence.support import module, of_kind, pack_of, propose, unread


def added_lines(items):
    return [(x.path, line) for x in items for line in parse_numbered(x.text) if line.mark == "+"]


@pytest.mark.parametrize("window", [2_000, 6_000])
def test_a_large_diff_is_read_in_parts_and_no_line_is_lost(project, window):
    propose(project, {"a.py": module("a", 400), "b.py": module("b", 3), "c.py": module("c", 90)})
    whole, split = pack_of(project), pack_of(project, window=window, notes=["Be careful"])
    assert not whole.parts
    assert added_lines(split.items) == added_lines(whole.items)
    assert len(split.parts) > 1
    assert not unread(split)
    for part in split.parts:
        assert size_of(split.shown_in(part)) <= window
        assert {"note", "diff"} <= {item.kind for item in split.shown_in(part)}


def test_slow_seats_read_source_first_and_the_rest_is_unread(project):
    propose(project, {"a.md": "words\n" * 900, "b.py": module("b", 300), "c.py": module("c", 3)})
    pack = pack_of(project, window=2_000, most_parts=2)
    assert pack.parts == [1, 2]
    assert {item.path for item in of_kind(pack, "diff")} == {"b.py"}
    assert sorted(unread(pack)) == ["a.md", "b.py", "c.py"]
    assert "[cut by council" in of_kind(pack, "diff")[-1].text
    assert of_kind(pack, "diff")[-1].cut


def test_a_diff_past_the_limit_is_refused(project):
    propose(project, {"a.py": module("a", 4_000)})
    with pytest.raises(CouncilError, match=f"the limit is {MAX_PARTS}"):
        pack_of(project, window=2_000)
    beside_a_question = pack_of(project, "Is it too long?", window=2_000)
    assert "[cut by council" in of_kind(beside_a_question, "diff")[0].text
    assert not beside_a_question.parts
    assert not unread(beside_a_question)


def test_a_long_named_file_is_cut_with_a_mark_and_crowds_nothing_out(branch):
    branch.write({"long.txt": "a line of words\n" * 5_000})
    pack = pack_of(branch, window=3_000, files=["long.txt"], context="Short.")
    assert of_kind(pack, "file")[0].cut
    assert of_kind(pack, "file")[0].text.endswith("more lines exist and are not shown]")
    assert of_kind(pack, "context")[0].text == "Short."
    assert ("long.txt", "cut to fit the window") in [(x.what, x.reason) for x in pack.omitted]
    assert size_of(pack.items) <= 3_000


def test_long_context_keeps_its_start_and_its_end(branch):
    pack = pack_of(branch, window=2_000, context="First. " + "Talk. " * 5_000 + "Last.")
    text = of_kind(pack, "context")[0].text
    assert text.startswith("First.")
    assert text.endswith("Last.")
    assert "[cut by council" in text
    assert size_of(pack.items) <= 2_000


rows = st.builds(str.__mul__, st.text("aé語😀", min_size=1, max_size=4), st.integers(1, 400))
files = st.lists(st.lists(rows, min_size=1, max_size=8), min_size=1, max_size=5)


def as_items(contents):
    texts = (numbered(file_lines("\n".join(each))) for each in contents)
    return [Evidence(kind="diff", title=f"f{n}", text=text) for n, text in enumerate(texts)]


@given(files, st.integers(300, 3_000))
def test_parts_hold_everything_and_each_fits(contents, room):
    parts, seen = into_parts(as_items(contents), room), {}
    for item in (item for part in parts for item in part):
        for line in parse_numbered(item.text):
            seen[item.title, line.number] = seen.get((item.title, line.number), "") + line.text
    assert list(seen.values()) == [row for each in contents for row in each]
    assert all(0 < size_of(part) <= room for part in parts)


@given(files, st.integers(0, 3_000), st.sampled_from([fit_fairly, fit_in_order]))
def test_fitting_keeps_to_the_room_and_accounts_for_every_item(contents, room, fit):
    items = as_items(contents)
    fitted = fit(items, room)
    assert size_of(fitted.kept) <= room
    whole = [item.title for item in fitted.kept if item in items]
    assert sorted(whole + [x.what for x in fitted.omissions()]) == [x.title for x in items]
