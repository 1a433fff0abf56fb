from council import Council

OWNERS = "* @acme/all\n/team0/ @acme/zero\n/team1/ @one lead@example.org\n"


def adr(n):
    return f"# {n}. Keep part {n}\n\n## Status\n\nAccepted\n\n## Decision\n\nWe use `{part(n)}`.\n"


def part(n):
    return f"team{n % 2}/part{n}.py"


def fifty_due(project):
    files = {part(n): f"PART = {n}\n" for n in range(50)}
    adrs = {f"docs/adr/{n + 1:04}-part.md": adr(n) for n in range(50)}
    project.commit("Add the parts", files | adrs)
    project.commit("Remove the parts", dict.fromkeys(files))


def test_fifty_due_fit_one_screen(project):
    fifty_due(project)
    every = project.council("due", "--json").json
    rows = project.council("due").out.splitlines()
    assert sum(1 + len(row) // 80 for row in rows) <= 24
    shown = [each["id"] for each in every if any(each["id"] in row for row in rows)]
    assert shown == [each["id"] for each in every[: len(shown)]]
    assert f"and {50 - len(shown)} more" in rows[-3]
    assert project.council("due", "--all").out.count("docs/adr/") >= len(every) == 50


def test_an_owner_sees_only_the_decisions_on_their_code(project):
    fifty_due(project)
    assert "no CODEOWNERS" in project.council("due", "--owner", "one", code=2).err
    project.commit("Name the owners", {".github/CODEOWNERS": OWNERS})
    for typed, wanted in [("@Acme/Zero", 0), ("zero", 0), ("lead@example.org", 1)]:
        found = Council(project.root).due(owner=typed).due
        assert {each.decision.title.split()[-1] for each in found} == {
            str(n) for n in range(wanted, 50, 2)
        }
    assert "Nothing is due for @acme/all" in project.council("due", "--owner", "all").out
    assert "@acme/zero" in project.council("due", "--owner", "@zeor", code=2).err
