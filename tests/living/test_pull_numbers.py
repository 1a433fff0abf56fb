import pytest

from council.history.messages import reverted_numbers
from tests.living.conftest import CACHE
from tests.living.test_due import kinds

MESSAGES = {
    "Revert the unintended reordering from #7 (#90)": "7",
    "Revert subclassing introduced by accident in #7": "7",
    "fix: partial revert of #7 since it broke #8 (#90)": "7",
    "Revert the modular tests (#7) (#90)": "7",
    "Temporarily revert #7: remove the hash": "7",
    "Revert #7, #8 and #9": "7 8 9",
    "Revert https://example.org/shop/shop/pull/7": "7",
    "Back out the changes made in PR 7": "7",
    "Roll back the cache that was added in !7": "7",
    "Undo shop/shop#7 to fix #8": "7",
    "Revert support for sockets from GH-7": "7",
    "Revert the fix from #7": "7",
    'Revert "Fix a slip from #8 (#7)" (#90)': "7",
    "Restore the order\n\nThis partly reverts the\nchange from #7. Fixes #8.": "7",
    "Revert the timeout (#7)": "",
    "Revert the timeout, see #7": "",
    "Revert the timeout (fixes #7)": "",
    "Revert the timeout\n\nIt was reported in #7.": "",
    "Revert the timeout, which broke the cache from #7": "",
    "Revert the timeout in favour of #7": "",
    "Revert the workaround for #7": "",
    "Revert the workaround for the crash in #7": "",
    "Resolves #7 Revert to the old folder": "",
    "Revert the timeout\n\nWe do not revert #7.": "",
    'Revert "Revert the cache from #7"': "",
    "Undo revert #7": "",
    "Fix a crash in the rollback from #7": "",
    "Add a test for rollback (backport #7) (#90)": "",
}


@pytest.mark.parametrize(("message", "numbers"), MESSAGES.items())
def test_a_revert_names_only_what_it_takes_back(message, numbers):
    subject, _, body = message.partition("\n\n")
    assert reverted_numbers(subject, body) == set(numbers.split())


def test_a_revert_in_prose_finds_a_change_that_came_with_a_merge_commit(project, decided):
    project.git("switch", "-q", "main")
    project.git("merge", "-q", "--no-ff", "-m", "Merge pull request #7 from shop/cache", "cache")
    project.commit("Revert a comment, as asked in #7", {"shop/cache.py": f"{CACHE}# One.\n"})
    assert kinds(project) == []
    project.commit("Revert the unintended lookup from #7 (#9)", {"shop/cache.py": CACHE[45:]})
    assert kinds(project) == ["reverted"]
