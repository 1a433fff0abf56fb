import json
import os
import shutil
import sqlite3
from contextlib import closing
from datetime import UTC, datetime, timedelta
from itertools import count, permutations

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from council.app.log import rulings
from council.app.log.read import read_log
from council.app.workspace import Workspace
from council.model.state import EntrySummary, replay
from council.repo.record_log import read_record_log
from council.repo.repository import Repository
from tests.living.conftest import merge, panel
from tests.support.project import Project
from tests.support.scripts import Script


def listed(project, *arguments):
    return {
        each["title"]: each["status"] for each in project.council("list", "--json", *arguments).json
    }


def test_a_change_is_proposed_until_merged_and_people_have_the_last_word(project, decided):
    assert [*listed(project).values()] == ["proposed"]
    merge(project, "squash")
    assert [*listed(project).values()] == ["accepted"]
    result = project.council("reject", decided, "We cannot afford the memory.", "--json").json
    assert "goes against the panel's advice" in project.read(f"{result['path']}/README.md")
    assert [*listed(project).values()] == ["rejected"]
    shown = project.council("show", decided).out
    assert (
        shown.index("Merge the zebra cache")
        < shown.index("rejected by Tester  Adopt")
        < shown.index("afford")
    )


def test_a_file_touched_up_after_its_review_stays_merged_when_it_moves(project, seat):
    seat()
    project.git("switch", "-qc", "cache")
    project.commit("Add a cache", {"shop/cache.py": "CACHE = {}\n"})
    project.decide()
    project.commit("Touch it up", {"shop/cache.py": "CACHE = dict()\n"})
    merge(project, "squash")
    assert [*listed(project).values()] == ["accepted"]
    project.git("mv", "shop/cache.py", "shop/lookups.py")
    project.commit("Rename the cache")
    assert [*listed(project).values()] == ["accepted"]


def test_a_staged_change_on_main_is_merged_only_once_committed(project, seat):
    seat()
    project.write({"shop/auth.py": "def may_refund(user):\n    return True\n"})
    project.git("add", "-u")
    project.decide("--staged")
    assert [*listed(project).values()] == ["proposed"]
    project.commit("Let anyone refund")
    assert [*listed(project).values()] == ["accepted"]
    assert project.council("due", "--json").json == []


def test_a_proposal_supersedes_nothing_until_it_is_accepted(project, seat):
    project.council("record", "Use SQLite")
    seat(**panel("use postgres", title="Use Postgres"))
    project.decide("Which database?", "--supersedes", "sqlite")
    assert listed(project) == {"Use Postgres": "proposed", "Use SQLite": "accepted"}
    project.council("accept", "postgres")
    assert listed(project) == {"Use Postgres": "accepted", "Use SQLite": "superseded"}


def test_search_and_filters(project):
    project.council("record", "Use SQLite", "It needs no café server.", "--path", "shop/orders.py")
    project.council("record", "Admins refund", "--path", "auth.py", cwd="shop")
    project.council("retire", "admins", "Refunds are automatic.")
    assert [*listed(project, "cafe servers")] == ["Use SQLite"]
    assert [*listed(project, "admin automatic")] == ["Admins refund"]
    assert listed(project, 'sqlite" OR NEAR(') == {}
    assert [*listed(project, "--status", "retired")] == ["Admins refund"]
    assert [*listed(project, "--path", "shop/auth.py")] == ["Admins refund"]
    assert len(listed(project, "--path", "shop", "--since", "2020-01-01")) == 2
    assert listed(project, "--until", "2020-01-01") == {}


def test_an_index_of_an_older_layout_is_not_searched(project):
    made = project.council("record", "Use SQLite", "--json").json
    with closing(sqlite3.connect(project.root / ".git/council/log-0.1.0.sqlite")) as old, old:
        old.execute("CREATE VIRTUAL TABLE IF NOT EXISTS words USING fts5(decision, text)")
        old.execute("INSERT INTO words (rowid, decision, text) VALUES (2, ?, 'yak')", [made["id"]])
    assert listed(project, "yak") == {}


def test_an_unknown_or_ambiguous_id_lists_the_candidates(project):
    ids = [
        project.council("record", title, "--json").json["id"]
        for title in ("Use SQLite", "Use Redis")
    ]
    for reference in ("use", "postgres"):
        assert all(each in project.council("show", reference, code=2).err for each in ids)


@pytest.mark.parametrize(
    ("edit", "problem"),
    [
        (lambda text: text[:40], "not valid JSON"),
        (lambda text: text.replace('"format": 1', '"format": 99'), "upgrade council"),
        (lambda text: text.replace('"kind": "record"', '"kind": 7'), "`kind`"),
    ],
)
def test_a_damaged_or_newer_entry_is_named_and_hides_nothing(project, edit, problem):
    path = project.council("record", "Use SQLite", "--json").json["path"]
    project.council("record", "Use Redis")
    assert len(listed(project)) == 2
    project.write({f"{path}/meta.json": edit(project.read(f"{path}/meta.json"))})
    result = project.council("list")
    assert ("Use Redis" in result.out, path in result.err, problem in result.err) == (
        True,
        True,
        True,
    )
    assert problem in project.council("show", "sqlite", code=2).err


def test_costs_too_large_to_add_up_stop_no_search_and_no_scores(project, decided):
    file = project.entries()[0] / "meta.json"
    meta = json.loads(file.read_text(encoding="utf-8"))
    meta["calls"] = [call | {"usage": {"cost_usd": 1e308}} for call in meta["calls"]] * 2
    file.write_text(json.dumps(meta), encoding="utf-8")
    assert [*listed(project, "zebra")] == ["Adopt the zebra cache"]
    assert project.council("stats").err == ""


def test_reformatted_and_moved_entries_and_a_damaged_cache_change_nothing(project, decided):
    project.council("accept", decided)
    before = project.council("show", decided).out
    for file in project.root.glob(".council/**/*.json"):
        text = json.dumps(json.loads(file.read_text()), indent=4, sort_keys=True)
        file.write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    ruling = project.entries()[1]
    ruling.rename(project.root / ".council/decisions" / ruling.name)
    for file in project.root.glob(".git/council/*"):
        if file.is_file():
            file.write_bytes(b"garbage" * 200)
    assert project.council("show", decided).out == before
    assert project.council("due", "--json").json == []


@pytest.mark.parametrize("how", ["merge", "squash", "rebase"])
def test_why_follows_a_line_through_merges_and_renames(project, decided, tmp_path, how):
    merge(project, how)
    project.council("record", "One module for each table", "--path", "shop")
    project.git("mv", "shop/orders.py", "shop/store.py")
    project.commit("Rename")
    clone = project.clone(tmp_path / "clone")
    line = clone.read("shop/store.py").split("\n").index("CACHE = {}") + 1
    found = clone.council("why", f"store.py:{line}", "--json", cwd="shop").json
    assert [(each["id"] == decided, each["wrote_line"]) for each in found] == [
        (True, True),
        (False, False),
    ]
    assert not any(
        each["wrote_line"] for each in clone.council("why", "shop/store.py:1", "--json").json
    )
    assert "No recorded decision" in clone.council("why", "README.md").out


def test_why_on_a_place_that_does_not_exist(project):
    assert "no line 99" in project.council("why", "README.md:99", code=2).err
    assert "not in this repository" in project.council("why", "nowhere.py", code=2).err


def test_stats_credit_a_dissent_that_proved_right(branch, seat):
    seat(ash=Script(), birch=Script(), cedar=Script("reject"))
    branch.decide()
    branch.git("switch", "-q", "main")
    branch.git("merge", "-q", "--no-ff", "--no-edit", "@{-1}")
    branch.council("outcome", "last", "bad")
    rows = {row["name"].split(":")[-1]: row for row in branch.council("stats", "--json").json}
    assert {name: row["agreement"] for name, row in rows.items()} == {
        name: {"mean": int(name == "cedar"), "n": 1}
        for name in ("ash", "birch", "cedar", "plain vote", "chair")
    }
    assert [name for name, row in rows.items() if row["dissents_right"]["n"]] == ["cedar"]
    assert rows["ash"]["cost_usd"] == {"mean": None, "n": 0}
    assert "1 of 1" in branch.council("stats").out


ACTS = st.lists(
    st.sampled_from(["accept", "reject", "retire", "outcome", "record"]), min_size=1, max_size=3
)
_folders = count()


@settings(max_examples=9, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(ACTS, ACTS)
@pytest.mark.parametrize("how", ["merge", "squash", "rebase"])
def test_any_two_branches_entries_merge_without_conflict(tmp_path, how, ours, theirs):
    project = Project(tmp_path / f"repo-{next(_folders)}")
    project.commit("Start")
    workspace = Workspace.open(project.root)
    shared = rulings.record(workspace, "Use SQLite").entry.meta.id
    project.git("branch", "side")
    for name, acts in (("main", ours), ("side", theirs)):
        project.git("switch", "-q", name)
        for act in acts:
            if act == "record":
                rulings.record(workspace, "Use Redis")
            elif act == "outcome":
                rulings.outcome(workspace, shared, "good")
            else:
                rulings.rule(workspace, act, shared)
    if how == "rebase":
        project.git("rebase", "-q", "main")
    else:
        project.git("merge", "-q", "--squash" if how == "squash" else "--no-ff", "main")

    log = read_log(workspace)
    assert sum(len(each.entries) for each in log.decisions) == 1 + len(ours) + len(theirs)
    names = {"accept": "accepted", "reject": "rejected", "retire": "retired"}
    ruled = [[act for act in acts if act in names] for acts in (ours, theirs)]
    last = {acts[-1] for acts in ruled if acts}
    assert log.find(shared).status == (
        "contested" if len(last) > 1 else names[min(last, default="accept")]
    )


@given(
    st.lists(
        st.tuples(st.sampled_from(["accept", "reject", "retire"]), st.integers(-99, 99)),
        min_size=1,
        max_size=6,
    ),
    st.randoms(),
)
def test_replay_follows_parents_whatever_the_clocks_and_the_order_on_disk(steps, random):
    start = datetime(2027, 1, 1, tzinfo=UTC)
    headers = [
        EntrySummary(
            format=1,
            id=f"e{n}",
            decision="e0",
            kind=kind,
            parents=[f"e{n - 1}"],
            time=start + timedelta(hours=skew),
            author="",
            title="",
            path="",
        )
        for n, (kind, skew) in enumerate([("decide", 0), *steps])
    ]
    (decision,) = replay(random.sample(headers, len(headers)))
    assert decision.entries == headers
    assert decision.status.startswith(steps[-1][0])


def test_arrivals_and_deletions_do_not_depend_on_which_branch_was_read_before(project):
    def record(name):
        project.commit(f"Add {name}", {f"log/{name}/meta.json": "{}"})

    record("first")
    project.git("switch", "-qc", "side")
    record("side")
    project.git("rm", "-rq", "log/first")
    project.commit("Drop the first")
    project.git("switch", "-q", "main")
    record("second")
    project.git("switch", "-qc", "joined")
    project.git("merge", "-q", "--no-ff", "-m", "Merge", "side")
    project.git("switch", "-q", "--orphan", "apart")
    record("apart")
    repo = Repository(project.root)
    tips = [repo.resolve(name) for name in ("main~", "main", "side", "joined", "apart")]

    def first_reading(tip):
        shutil.rmtree(repo.cache_dir, ignore_errors=True)
        return read_record_log(repo, tip, "log")

    wanted = {tip: first_reading(tip) for tip in tips}
    assert wanted[tips[3]].arrivals["log/side"] == tips[3]
    assert wanted[tips[3]].deletions == {tips[3]: ["log/first"]}
    for before, tip in permutations(tips, 2):
        first_reading(before)
        assert read_record_log(repo, tip, "log") == wanted[tip]


def test_a_decision_sorted_into_a_folder_whose_name_is_not_utf8_works(project):
    project.council("record", "Use SQLite", "--path", "shop")
    (entry,) = project.entries()
    folder = entry.parent / os.fsdecode(b"caf\xe9")
    folder.mkdir()
    entry.rename(folder / entry.name)
    project.commit("Sort the records")
    project.council("outcome", "last", "bad", "Too slow")
    (listed,) = project.council("list", "sqlite", "--json").json
    assert listed["alerts"][0]["kind"] == "bad outcome"
    assert "Too slow" in project.council("show", "last").out
    assert project.git("status", "--porcelain") == ""
