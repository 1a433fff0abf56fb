import pytest

from council.source.codeowners import CodeOwners

GITHUB = """\
# Everything else
*       @All
*.js    @web ops@example.org # not @this
/build/logs/ @logs
docs/*  @docs
apps/   @apps
/apps/github
my\\ files/ @spaces
"""
GITLAB = """\
* @all
!*.lock
[Docs][2] @writers
guide/intro.md
*.txt @@maintainer
^[Data base] @data/core
/db/
[DOCS]
/db/notes.txt @notes
"""


@pytest.mark.parametrize(
    ("text", "path", "owners"),
    [
        (GITHUB, "a/b.py", "@all"),
        (GITHUB, "a/b.js", "@web ops@example.org"),
        (GITHUB, "build/logs/a/b.js", "@logs"),
        (GITHUB, "a/build/logs/b", "@all"),
        (GITHUB, "docs/a.md", "@docs"),
        (GITHUB, "docs/a/b.md", "@all"),
        (GITHUB, "a/docs/b.md", "@all"),
        (GITHUB, "a/apps/b", "@apps"),
        (GITHUB, "apps/github/b", ""),
        (GITHUB, "my files/b", "@spaces"),
        (GITLAB, "a/guide/intro.md", "@all @writers"),
        (GITLAB, "a.txt", "@all @@maintainer"),
        (GITLAB, "db/notes.txt", "@all @notes @data/core"),
        (GITLAB, "db/a.lock", "@data/core"),
    ],
)
def test_the_last_matching_rule_of_each_section_wins(text, path, owners):
    assert CodeOwners(text).of(path) == owners.split()
