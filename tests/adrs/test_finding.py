"""Which files count as records, and how they relate to the repository."""

import pytest

from council.adrs.find import adr_text, find_adrs, matching_adrs
from council.adrs.sources import MAX_ADR_BYTES
from council.model.errors import CouncilError
from council.repo.repository import Repository
from tests.adrs.support import found, nygard, search

TERSE = "# Use queues\n\nBecause orders pile up.\n"


def test_records_are_found_wherever_teams_keep_them(project):
    terse = [
        "doc/adr/0000-use-adrs.md",
        "doc/adr/0007-use-jinja-templates.md",
        "doc/adr/0007-same number.md",
        "doc/adr/tests/0001-a-category.md",
        "docs/architecture/decisions/2021-03-14.dated.md",
        "docs/Decision Records/2021-03-14-folder/README.md",
        "docs/decisions/0003-only-file/text.md",
        "packages/web/docs/ADRs/0001-équipe.rst",
        "_adr/12/index.adoc",
        "notes/adr-012-stray.md",
    ]
    whole = ["doc/adr/unnumbered.md", "doc/adr/named/README.md", "docs/architecture/0001-a.md"]
    project.write(dict.fromkeys(terse, TERSE) | dict.fromkeys(whole, nygard()))
    assert sorted(found(project)) == sorted(terse + whole)


def test_templates_indexes_attachments_and_foreign_records_are_not(project):
    whole = [
        "doc/adr/README.md",
        "doc/adr/index.rst",
        "doc/adr/template.md",
        "doc/adr/adr-template.md",
        "doc/adr/0000-template.md",
        "doc/adr/9999-adr-template.md",
        "doc/adr/XXXX-title.md",
        "doc/adr/templates/short.md",
        "vendor/lib/doc/adr/0001-a.md",
        "web/node_modules/lib/adr/0001-a.md",
        "tests/fixtures/adr/0001-a.md",
        ".council/decisions/2027-01-02-a-k7m2xq/README.md",
        "ignored/adr/0001-a.md",
    ]
    terse = [
        "doc/adr/guide.md",
        "doc/adr/storage/README.md",
        "doc/adr/2021/README.md",
        "doc/adr/0001-queues/benchmarks.md",
        "docs/001-getting-started.md",
        "src/decisions/notes.md",
    ]
    project.write(dict.fromkeys(whole, nygard()) | dict.fromkeys(terse, TERSE))
    project.write({".gitignore": "ignored/\n", "doc/adr/0001-queues/README.md": TERSE})
    assert list(found(project)) == ["doc/adr/0001-queues/README.md"]


def test_a_repository_of_records_needs_no_adr_folder(project):
    project.write({"ops/001-logs.md": TERSE, "Rejected/Queues.md": "# Q\n## Decision\nNo.\n"})
    project.write({"glossary.md": TERSE})
    assert not found(project)
    project.write({"README.md": "# Our architecture decision records\n"})
    statuses = {path: adr.status for path, adr in found(project).items()}
    assert statuses == {"ops/001-logs.md": "unknown", "Rejected/Queues.md": "rejected"}


def test_folders_named_by_settings_and_other_tools(project):
    records = ["why/1-a.md", "api/log/1-a.md", "web/notes/1-a.md", "tests/choices/1-a.md"]
    project.write(dict.fromkeys(records, TERSE))
    assert not found(project)
    project.write(
        {
            "api/.adr-dir": "\ufefflog\r\n",
            ".log4brains.yml": "project:\n  adrFolder: ./why # main\n  packages:\n"
            "    - name: web\n      adrFolder: './web/notes/'\n",
        }
    )
    assert sorted(found(project, ["tests/choices/"])) == sorted(records)


@pytest.mark.parametrize("committed", [False, True])
def test_a_named_folder_may_lie_within_councils_own(project, committed):
    head = project.commit("Decide", {"docs/decisions/old/1-a.md": TERSE})
    at = head if committed else None
    adrs, damage = find_adrs(Repository(project.root), "docs/decisions", ["docs/decisions/old"], at)
    assert ([adr.path for adr in adrs], damage) == (["docs/decisions/old/1-a.md"], [])


def test_nothing_outside_the_repository_is_read(project, tmp_path):
    (outside := tmp_path / "outside").mkdir()
    (outside / "0001-a.md").write_text(nygard("Private"))
    project.commit("Add", {"moved/adr/0001-a.md": TERSE, "doc/adr/0002-b.md": TERSE})
    (project.root / "doc/adr/0001-a.md").symlink_to(outside / "0001-a.md")
    project.commit("Link", {".adr-dir": "../outside\n"})
    (project.root / "moved/adr").rename(tmp_path / "away")
    (project.root / "moved/adr").symlink_to(outside)

    adrs, damage = search(project, [str(outside)])
    assert list(adrs) == ["doc/adr/0002-b.md"]
    links = {"doc/adr/0001-a.md", "moved/adr", "moved/adr/0001-a.md"}
    assert set(damage) == {".adr-dir", str(outside), *links}
    assert set(search(project, at="HEAD")[1]) == {".adr-dir", "doc/adr/0001-a.md"}


def test_a_submodule_of_records_is_named_and_a_link_within_the_repository_is_not(project):
    head = project.commit("Add", {"docs/adr/0001-a.md": TERSE})
    (project.root / "adr").symlink_to("docs/adr")
    (project.root / "shared/adr").mkdir(parents=True)
    project.git("update-index", "--add", "--cacheinfo", f"160000,{head},shared/adr")
    project.commit("Share records")
    for at in (None, "HEAD"):
        adrs, damage = search(project, at=at)
        assert (list(adrs), list(damage)) == (["docs/adr/0001-a.md"], ["shared/adr"])


def test_a_readme_that_links_to_its_index_is_one_record(project):
    project.write({"adr/0001-queues/index.md": nygard()})
    (project.root / "adr/0001-queues/README.md").symlink_to("index.md")
    assert list(found(project)) == ["adr/0001-queues/index.md"]


def test_an_unreadable_record_is_named_and_hides_no_other(project):
    project.write(
        {
            "adr/1-wide.md": nygard().encode("utf-16"),
            "adr/2-huge.md": b"x" * (MAX_ADR_BYTES + 1),
            "adr/3-latin.md": nygard("Café").encode("latin-1"),
            "adr/4-empty.md": "",
        }
    )
    adrs, damage = search(project, ["typo"])
    assert list(adrs) == ["adr/3-latin.md", "adr/4-empty.md"]
    assert "UTF-8" in damage["adr/1-wide.md"]
    assert "4 MB" in damage["adr/2-huge.md"]
    assert "adr_folders" in damage["typo"]


def test_a_commit_is_read_whatever_the_work_tree_holds(project):
    base = project.commit("Add", {"why/1-a.md": nygard("Then"), ".adr-dir": "why"})
    project.write({"why/1-a.md": nygard("Now"), "why/2-b.md": TERSE})
    repo = Repository(project.root)
    assert len(found(project)) == 2
    (adr,) = found(project, at=base).values()
    assert adr.title == "Then"
    assert (adr_text(repo, adr, base), adr_text(repo, adr)) == (nygard("Then"), nygard("Now"))
    project.write({"why/1-a.md": None})
    with pytest.raises(CouncilError, match=r"why/1-a\.md cannot be read"):
        adr_text(repo, adr)


def test_paths_are_the_files_and_folders_a_record_names(project):
    decision = (
        "Change `shop/auth.py:12`, [this](../../shop/orders.py#L3), `web/[id]/page.tsx`, jobs/*.py,"
        " `limits.toml` and https://example.invalid/o/r/blob/main/lib/pay.py. Leave gone/old.py,"
        " `util.py`, README.md, doc/adr, the /api route, the shop and [2](0002-b.md)."
    )
    files = "web/[id]/page.tsx jobs/mail.py etc/limits.toml lib/pay.py a/util.py b/util.py x/api/y"
    project.write(dict.fromkeys([*files.split(), "doc/adr/0002-b.md"], ""))
    project.write({"doc/adr/0001-a.md": nygard(decision=decision)})
    assert found(project)["doc/adr/0001-a.md"].paths == [
        "etc/limits.toml",
        "jobs",
        "lib/pay.py",
        "shop/auth.py",
        "shop/orders.py",
        "web/[id]/page.tsx",
    ]


@pytest.mark.parametrize(
    ("old", "new", "successor"),
    [
        ("Superseded by [the next](./0002-new.md)", "Accepted", "adr/0002-new.md"),
        ("Superseded by ADR-0002", "Accepted", "adr/0002-new.md"),
        ("Superseded on 2022-03-03 by ADR 2", "Accepted", "adr/0002-new.md"),
        ("Superseded by :doc:`0002-new`", "Accepted", "adr/0002-new.md"),
        ("Superseded", "Accepted\n\nSupersedes [1](0001-old.md)", "adr/0002-new.md"),
        ("Superseded by ADR-0003", "Accepted", None),  # two records have that number
        ("Accepted", "Proposed\n\nSupersedes [1](0001-old.md)", None),
    ],
)
def test_successors(project, old, new, successor):
    project.write({"adr/0001-old.md": nygard(status=old), "adr/0002-new.md": nygard(status=new)})
    project.write({"adr/0003-a.md": TERSE, "adr/0003-b.md": TERSE})
    assert found(project)["adr/0001-old.md"].superseded_by == successor


def test_search_needs_every_word_and_ignores_case_and_accents(project):
    project.write(
        {"adr/1-a.md": nygard(decision="Les ÉVÉNEMENTS: 使用消息队列"), "adr/2-b.md": TERSE}
    )
    adrs = list(found(project).values())

    def matching(query):
        return sorted(matching_adrs(Repository(project.root), adrs, query))

    assert matching("QUEUE") == ["adr/1-a.md", "adr/2-b.md"]
    assert matching("evenements queues") == matching("消息") == ["adr/1-a.md"]
    assert matching("évenements because") == matching("ueues") == matching("(*") == []
