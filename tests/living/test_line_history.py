from council import Council

RETRY = "def charge():\n    retries = {}\n    return send(retries)\n"


def history(project, place):
    return [(each.what, each.commit) for each in Council(project.root).why(place).history]


def test_a_line_with_no_decision_is_explained_by_its_commits(project):
    first = project.commit("Retry once\n\nThe bank charges twice.", {"pay.py": RETRY.format(1)})
    more = project.commit("Retry more", {"pay.py": RETRY.format(5)})
    message = f'Revert "Retry more"\n\nThis reverts commit {more}.\n\nCards were charged again.'
    revert = project.commit(message, {"pay.py": RETRY.format(1)})
    project.git("mv", "pay.py", "bank.py")
    project.commit("Rename")
    project.write({"bank.py": "# Not committed.\n" + RETRY.format(1)})
    assert history(project, "bank.py:1") == []
    assert history(project, "bank.py:4") == [("Last written", first)]
    assert [commit for _, commit in history(project, "bank.py:3")] == [revert, more, first]
    shown = project.council("why", "bank.py:3").out
    assert "Cards were charged again." in shown
    assert "The bank charges twice." in shown
    assert project.council("why", "bank.py:3", "--json").json == []
    assert project.council("why", "bank.py:3", "--history", "--json").json[0]["commit"] == revert

    last = project.commit("Retry twice", {"bank.py": RETRY.format(2)})
    assert [commit for _, commit in history(project, "bank.py:2")] == [last, revert]
    project.commit("Hide the bank", {".councilignore": "bank.py\n"})
    assert "charged" not in project.council("why", "bank.py:2").out
