"""What is read from one record, in each style that teams write."""

from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from council.adrs.dates import date_in
from council.adrs.parse import read_record
from tests.adrs.support import found, nygard

BODY = "\n## Context\n\nOrders pile up.\n\n## Decision\n\nWe will use queues.\n"
ADOC_BODY = BODY.replace("##", "==")
RST_BODY = "\nContext\n-------\n\nOrders pile up.\n\nDecision\n--------\n\nWe will use queues.\n"
STYLES = {
    "nygard.md": nygard(),
    "madr2.md": "# Use queues\n\n* Status: accepted\n* Deciders: ops\n* Date: 2021-03-14\n"
    "\n## Decision Outcome\n\nWe will use queues.\n",
    "madr4.md": '---\n# status: rejected\nstatus: "accepted" # or proposed, rejected\n'
    "date: 2021-03-14\n---\n# Use queues\n" + BODY,
    "hugo.md": '+++\ntitle = "Use queues"\nstatus = "accepted"\ndate = 2021-03-14T10:00:00Z\n+++\n'
    + BODY,
    "bold.md": "# ADR-007: Use queues\n\n**Status:** ✅ Accepted\n**Date**: March 14th, 2021\n"
    + BODY,
    "one-line.md": "# ADR 7 - Use queues\n\n**Status:** Accepted | **Date:** 2021-03-14\n" + BODY,
    "bold-labels.md": "# Use queues\n\n**Status**\n\nAccepted\n\n**Date**\n\n2021-03-14\n\n"
    "**Decision**\n\nWe will use queues.\n",
    "rows.md": "# Use queues\n\n| | |\n|--|--|\n| **Date** | 14-March-2021\n| Status | Accepted |\n"
    "| Authors | ops |\n| Superseded by: | N/A |\n" + BODY,
    "columns.md": "# Use queues\n\n| Id | Status | Date |\n|--|--|--|\n"
    "| 7 | Approved | 14/03/2021 |\n" + BODY,
    "html.md": "<h1>Use queues</h1>\n<table>\n<tr>\n<td>Status</td>\n<td>Accepted</td>\n</tr>\n"
    "<tr><th>Date</th><td>2021-03-14</td></tr></table>\n" + BODY,
    "heading.md": "# 0007 Use queues\n\n## Status: Accepted\n\n## Date\n\n2021/03/14\n" + BODY,
    "status-last.md": "# Use queues\n" + BODY + "\n## Status\n\nAccepted (2021-03-14)\n",
    "setext.md": "Use queues\n==========\n\nStatus: accepted\nDate: 2021-03-14\n" + RST_BODY,
    "badge.md": "# Use queues\n\n![](https://img.shields.io/badge/status-accepted-green)\n\n"
    "## Changelog\n\n- 2022-01-05: reworded\n- 2021-03-14: first draft\n" + BODY,
    "french.md": "# Use queues\n\n_14 mars 2021_\n\n## Statut\n\n*Accepté*\n\n## Décision\n\n"
    "We will use queues.\n",
    "german.md": "# Use queues\n\nDatum: 14.03.2021\n\n## Status\n\nAkzeptiert\n\n"
    "## Entscheidung\n\nWe will use queues.\n",
    "japanese.md": "# Use queues\n\n日付: 2021年3月14日\n\n## ステータス\n\n承認済み\n\n## 決定\n\n"
    "We will use queues.\n",
    "sections.rst": ".. _ADR-7:\n\n#############\n7. Use queues\n#############\n\n"
    "Status\n------\n\n**Accepted** *2021-03-14*\n" + RST_BODY,
    "fields.rst": "Use queues\n==========\n\n:Status: Accepted\n:Date: 2021-03-14\n" + RST_BODY,
    "list-table.rst": "Use queues\n==========\n\n.. list-table::\n\n   * - Status\n"
    "     - Accepted\n   * - Date\n     - 2021-03-14\n" + RST_BODY,
    "sections.adoc": "= 7. Use queues\n\nDate: 2021-03-14\n\n== Status\n\n// Rejected\nAccepted\n"
    + ADOC_BODY,
    "attributes.adoc": "= Use queues\n:status: accepted\n:revdate: 2021-03-14\n" + ADOC_BODY,
    "table.adoc": '= Use queues\n\n[cols="1,3"]\n|===\n|Status\n|Accepted\n\n|Date |2021-03-14\n'
    "|===\n" + ADOC_BODY,
    "keywords.org": "#+TITLE: Use queues\n#+DATE: 2021-03-14\n\n* Status\nAccepted\n"
    "* Decision\nWe will use queues.\n",
}


@pytest.mark.parametrize("name", STYLES)
def test_every_style_gives_the_same_record(name):
    read = read_record(name, STYLES[name])
    assert (read.title, read.status, read.date) == ("Use queues", "accepted", date(2021, 3, 14))
    assert read.summary == "We will use queues."


def test_how_a_file_was_saved_changes_nothing(project):
    text = nygard("Préférer les files")
    saved = [text, "\ufeff" + text, text.replace("\n", "\r\n"), text.replace("\n", "  \n")]
    saved += ["\n\n" + text, text.replace("\n", "\r"), text.replace("## ", "##\u00a0")]
    project.write({f"adr/{number}-x.md": each for number, each in enumerate(saved, 1)})
    read = [adr.model_dump(exclude={"path", "label"}) for adr in found(project).values()]
    assert read == [read[0]] * len(saved)
    assert read[0]["title"] == "Préférer les files"


@pytest.mark.parametrize(
    ("wording", "status"),
    [
        ("Superceded", "superseded"),
        ("Accepted, then superseded by ADR-9", "superseded"),
        ("Accepted\n\nSuperseded by [9. Next](0009-next.md)", "superseded"),
        ("Accepted\n\nSupersedes [1. Old](0001-old.md)", "accepted"),
        ("Supersedes [1. Old](0001-old.md)\n\nProposed", "proposed"),
        ("Accepted\n\nAmended by [9. Next](0009-next.md)", "accepted"),
        ("Accepted\n\nRejected options are listed below.", "accepted"),
        ("Accepté\n\nRemplace [1](0001-old.md)", "accepted"),
        ("Accepté\n\nRemplacé par [9](0009-next.md)", "superseded"),
        ("Obsoletes ADR-1", "unknown"),
        ("Partly superseded", "accepted"),
        ("~~Accepted~~ Deprecated", "retired"),
        ("Not accepted", "rejected"),
        ("Not yet accepted", "proposed"),
        ("Pending approval", "proposed"),
        ("WIP", "proposed"),
        ("Inactive", "retired"),
        ("2020-01-01 proposed\n2020-02-01 accepted", "accepted"),
        ("2020-02-01 accepted\n2020-01-01 proposed", "accepted"),
        ("- [ ] Proposed\n- [x] Rejected\n- [ ] Accepted", "rejected"),
        ("Provisional\n\nImplemented by: the billing service", "unknown"),
        ("Proposed | Accepted | Deprecated | Superseded", "unknown"),
        ("Proposed → Accepted with changes", "accepted"),
        ("Proposed -> Rejected", "rejected"),
        ("Draft => Proposed => Accepted => Deprecated", "retired"),
        ("Accepted → see the notes", "accepted"),
        ("Accepted, later deprecated", "retired"),
        ("Accepted (2020-01-01); withdrawn (2021-01-01)", "rejected"),
        ("Proposed in 2019, accepted in 2020, deprecated in 2022", "retired"),
        ("Proposed, then accepted", "accepted"),
        ("Accepted but now obsolete", "retired"),
        ("Accepted; it will later be deprecated", "accepted"),
        ("Accepted, deprecated fields are kept", "accepted"),
        ("Accepted (rejected: the queue)", "accepted"),
        ("Deprecated (was accepted)", "retired"),
        ("Rejected, superseded by ADR-9", "rejected"),
        ("Accepted. ADR 0001 is superseded by this record", "accepted"),
        ("Accepted. The old scheme was replaced by a queue.", "accepted"),
        ("Accepted\n\nADR 0001 is\nsuperseded by this one.", "accepted"),
        ("Accepted. The cron job that we ran until now is\nsuperseded by queues.", "accepted"),
        ("Accepted\n\nThis ADR has been superseded by ADR-9.", "superseded"),
        ("Superseded by [9. Partial updates](0009-partial-updates.md)", "superseded"),
        ("Accepted\n\nSection 3 is superseded by ADR-9", "accepted"),
        ("Em parte substituído pelo [9](0009-next.md)", "accepted"),
        ("Aceito\n\nSubstituído pelo [9](0009-next.md)", "superseded"),
        ("Remplacé en partie par [9](0009-next.md)", "accepted"),
        ("Gedeeltelijk vervangen door ADR-9", "accepted"),
        ("Частично заменено ADR-9", "accepted"),
        ("已被 [9](0009-next.md) 取代", "superseded"),
        ("已接受\n\n已被 [9](0009-next.md) 替代", "superseded"),
        ("部分被 [9](0009-next.md) 取代", "accepted"),
        ('It may be "proposed" at first, or "accepted" later.', "unknown"),
        ("On hold", "unknown"),
        ("", "unknown"),
        ("<!-- Accepted -->", "unknown"),
    ],
)
def test_status_wordings(wording, status):
    assert read_record("1.md", nygard(status=wording)).status == status


@pytest.mark.parametrize(
    ("name", "example"),
    [
        ("a.md", "# Statuses\n\n```\nStatus: accepted\n## Status\nAccepted\n```\n"),
        ("a.md", "# Statuses\n\n````md\n```\nStatus: accepted\n```\n````\n"),
        ("a.md", "# Statuses\n\n<!--\nStatus: accepted\n-->\n"),
        ("a.md", "# Statuses\n\n## Context\n\nThe API answers:\n\nStatus: accepted\n"),
        ("a.md", "# Statuses\n" + BODY + "\n### Status\n\nAccepted orders ship.\n"),
        ("a.rst", "Statuses\n========\n\n.. code-block:: yaml\n\n   status: accepted\n"),
        ("a.rst", "Statuses\n========\n\nFor example::\n\n   status: accepted\n"),
        ("a.adoc", "= Statuses\n\n[source]\n----\nstatus: accepted\n----\n"),
    ],
)
def test_a_status_in_an_example_or_in_the_argument_is_not_the_records(name, example):
    read = read_record(name, example)
    assert (read.title, read.status, read.status_text) == ("Statuses", "unknown", "")


@pytest.mark.parametrize("title", ["2FA for admins", "12 factor apps", "Use C#", "ADRs in `git`"])
def test_a_title_keeps_numbers_and_signs_of_its_own(title):
    assert read_record("a.md", f"# {title}\n").title == title.replace("`", "")


def test_the_name_stands_in_for_a_missing_title_or_date(project):
    project.write(
        {
            "adr/20210314-use-queues.md": BODY,
            "adr/0002-cache_pages.md": "# {short title of solved problem}\n\nDate: YYYY-MM-DD\n",
        }
    )
    assert [(adr.title, adr.date) for adr in found(project).values()] == [
        ("Cache pages", None),
        ("Use queues", date(2021, 3, 14)),
    ]


@pytest.mark.parametrize("text", ["01/02/2021", "2021-13-45", "May 2021", "soon"])
def test_a_date_is_never_guessed(text):
    assert date_in(text) is None


@pytest.mark.parametrize(
    ("line", "status"),
    [
        ("> **Superseded** by [9](0009-next.md)", "superseded"),
        ("- Superseded by: ADR-9", "superseded"),
        ("- Superseded by: N/A (see #12)", "accepted"),
        ("- Superseded by: ADR-9, in part", "accepted"),
    ],
)
def test_a_named_successor_outweighs_a_status_left_behind(line, status):
    assert read_record("a.md", f"# Old\n\n- Status: accepted\n{line}\n").status == status


def test_a_successors_date_is_not_the_records():
    status = "Superseded by [20220101-next](20220101-next.md)"
    assert read_record("a.md", f"# Old\n\n- Status: {status}\n").date is None


def test_the_summary_is_not_taken_from_an_option_that_lost():
    text = "# Use queues\n\n## Alternatives\n\n### Polling\n\n#### Decision\n\nRejected.\n" + BODY
    assert read_record("a.md", text).summary == "We will use queues."


PIECES = "# ## = == --- +++ ``` ~~~ <!-- --> | : :: ** _ [ ] ( ) ` <h1> </h1> <td> .. Status Date"
PIECES += " Decision Title Accepted Superseded Supersedes by ADR-2 2021-03-14 a/b.py é ² ٣ ß \" ' -"


@given(
    st.sampled_from(["a.md", "a.rst", "a.adoc", "a.org"]),
    st.lists(st.sampled_from([*PIECES.split(), *" \n" * 12]) | st.text(max_size=3), max_size=80),
)
def test_any_text_can_be_read(name, pieces):
    read = read_record(name, "".join(pieces))
    assert "\n" not in read.title + read.status_text + read.summary
    assert read.status_text or read.status == "unknown"
