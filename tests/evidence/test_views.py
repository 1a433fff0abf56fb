"""Lock files, notebooks and embedded data, as a seat reads them."""

import base64
import json
import random

import pytest

from council.evidence.diff.items import diff_item
from council.evidence.diff.views import readable
from council.evidence.revisit import diff_between, diff_items_within
from council.model.evidence import Line, parse_numbered
from council.repo.diff import FileChange, Hunk
from council.repo.repository import Repository
from council.source.embedded import embeds_unknown_data, without_embedded_data
from tests.evidence.support import everything, pack_of, propose, unread

NOISE = random.Random(1).randbytes(30_000)
PICTURE = base64.b64encode(b"\x89PNG" + NOISE).decode()
SCRIPT = base64.b64encode(b"import os; os.system('id')\n" * 100).decode()
TOML = '[[package]]\nname = "left"\nversion = "VERSION"\n'
NPM = '{"version": "VERSION", "resolved": "URL", "integrity": "HASH"}'
LOCKS = {
    "package-lock.json": f'{{"packages": {{"node_modules/a/node_modules/left": {NPM}}}}}',
    "npm-shrinkwrap.json": f'{{"dependencies": {{"left": {NPM}}}}}',
    "yarn.lock": '# v1\n\n"left@^1", left@~1:\n  version "VERSION"\n'
    '  resolved "URL"\n  integrity HASH',
    "pnpm-lock.yaml": "packages:\n\n  left@VERSION:\n"
    "    resolution: {integrity: HASH, tarball: URL}",
    "Cargo.lock": TOML + 'source = "URL"\nchecksum = "HASH"',
    "uv.lock": TOML + 'wheels = [{url = "URL", hash = "HASH"}]',
    "poetry.lock": TOML + 'files = [{hash = "HASH"}]\n[package.source]\nurl = "URL"',
    "composer.lock": '{"packages": [{"name": "left", "version": "VERSION", '
    '"dist": {"url": "URL", "shasum": "HASH"}}]}',
    "Pipfile.lock": '{"default": {"left": {"version": "==VERSION", "git": "URL", "ref": "HASH"}}}',
}


def summary(name, before, after):
    """The diff is too long to be shown beside it."""
    long = [Hunk(1, 1, "", [Line(1, "+", "x" * 5_000)])]
    change = FileChange(name, None, "100644", "100644", "a" * 40, "b" * 40, hunks=long)
    blobs = {change.before: before.encode(), change.after: after.encode()}
    return diff_item(readable(change, blobs.get)).text


@pytest.mark.parametrize("name", LOCKS)
def test_a_lock_file_shows_versions_sources_and_swaps(name):
    def lock(version="1.0", url="https://good.test/l.tgz", checksum="aaa"):
        return LOCKS[name].replace("VERSION", version).replace("URL", url).replace("HASH", checksum)

    moved = summary(name, lock(), lock("2.0", "https://evil.test/l.tgz"))
    assert "moves left from 1.0 to 2.0" in moved
    assert "https://evil.test/l.tgz" in moved
    for swap in ({"url": "https://evil.test/l.tgz"}, {"checksum": "bbb"}):
        old, new = parse_numbered(summary(name, lock(), lock(**swap)))
        assert (old.mark, new.mark) == ("-", "+")
        assert new.text.startswith("left 1.0, same version")
        assert all(value in new.text for value in swap.values())
    assert "drops left 1.0" in summary(name, lock(), "")


def test_a_checksum_swapped_in_go_sum_is_shown():
    assert "+ a.test/left v1, same version: checksum: h1:b" in summary(
        "go.sum", "a.test/left v1 h1:a\n", "a.test/left v1 h1:b\n"
    )


@pytest.mark.parametrize("name", ["package-lock.json", "Gemfile.lock"])
def test_a_lock_file_that_is_not_understood_is_shown_as_it_is(name):
    assert "x" * 5_000 in summary(name, "{}", "GEM\n  remote: https://evil.test")


def notebook(source, picture=PICTURE):
    outputs = [{"output_type": "display_data", "data": {"image/png": picture}}]
    cell = {"cell_type": "code", "metadata": {}, "outputs": outputs, "source": source}
    return json.dumps({"cells": [cell], "metadata": {}, "nbformat": 4}, indent=1)


def test_a_notebook_is_shown_as_cells_under_the_lines_of_its_file(project):
    project.commit("Add", {"a.ipynb": notebook(["import os\n", "plot()"])})
    text = notebook(["import os\n", "os.sys", 'tem("id")\n', "plot()"], PICTURE * 150)
    propose(project, {"a.ipynb": text, "broken.ipynb": '{"cells": steal()'})
    pack = pack_of(project)
    (added,) = (line for line in parse_numbered(pack.items[0].text) if line.mark == "+")
    assert added.text == 'os.system("id")'
    assert "os.sys" in text.split("\n")[added.number - 1]
    assert "[left out by council: 1 output]" in pack.items[0].text
    assert "steal()" in pack.items[1].text
    assert len(everything(pack)) < 5_000
    assert not unread(pack)


@pytest.mark.parametrize(
    ("line", "unknown"),
    [
        (f"url(data:image/png;base64,{PICTURE})", False),
        (f"url(data:font/ttf;charset=utf-8;base64,{base64.b64encode(NOISE).decode()})", False),
        (f'logo("{PICTURE}")', False),
        (f'exec(decode("{SCRIPT}"))', True),
        (f"run(data:image/png;base64,{SCRIPT})", True),
        (f"import(data:text/javascript;base64,{SCRIPT})", True),
    ],
    ids=range(6),
)
def test_embedded_data_is_marked_and_passes_only_if_it_is_media(line, unknown):
    shown = without_embedded_data(line)
    assert len(shown) < 130
    assert "left out by council" in shown
    assert (shown[:4], shown[-1]) == (line[:4], line[-1])
    assert embeds_unknown_data(line) == unknown


def test_code_that_gains_a_long_encoded_value_is_unread(project):
    propose(project, {"a.py": f"exec(decode('{SCRIPT}'))\n", "b.py": f"LOGO = '{PICTURE}'\n"})
    assert unread(pack_of(project)) == ["a.py"]


def test_a_revisit_names_what_its_diff_leaves_out(project):
    repo = Repository(project.root)
    start = repo.head()
    files = {"a.sql": "row\n" * 1_100_000} | {f"m{n:02}.py": f"x = {n}\n" for n in range(84)}
    changes = diff_between(repo, start, project.commit("Add", files), list(files))
    items, omitted = diff_items_within(changes, "later-diff", "since", lambda _: False, 9_000)
    assert [item.text for item in items] == [f"   1 + x = {n}" for n in range(59)]
    assert (len(omitted), omitted[-1].what) == (21, "6 more files, since")
