"""What `list` and `due` print for a repository that council has not met before."""

ADR = "# Use SQLite\n\nStatus: accepted\n\n## Decision\n\nWe use SQLite.\n"


def test_a_long_path_comes_after_the_title(project):
    short = "docs/adr/0001-sqlite.md"
    project.commit("Add an ADR", {short: ADR})
    assert project.council("list").out.rstrip().endswith("Use SQLite")
    long = f"docs/adr/0001-{'use-sqlite-' * 6}here.md"
    project.commit("Rename it", {short: None, long: ADR})
    assert project.council("list").out.rstrip().endswith(f"accepted  Use SQLite  {long}")


def test_due_says_when_there_is_nothing_to_watch(project):
    assert project.council("due").out == "Nothing is due, since no decision is in force yet.\n"
