"""`council init`: prepare a repository. Each step says what it did, and may be run again."""

from council.app.setup.ci_files import write_gitlab_job, write_new, write_workflow
from council.app.setup.context import SetupContext
from council.app.setup.skill import install_skill
from council.app.workspace import Workspace
from council.config.load import REPOSITORY_FILE
from council.model.errors import CouncilError
from council.repo.listing import is_ignored

_STARTER = """\
# Settings shared by everyone who runs council in this repository.
# `council config list` shows every setting and where its value comes from.
# Keys, URLs and commands belong in each person's own file, and are refused here.

# panel = ["claude", "codex", "gemini"]   # unset: the strongest seats found on each machine
# perspectives = ["correctness", "security", "maintainability"]
# max_cost = 1.00                         # US dollars for one deliberation
# records = ".council/decisions"
# base = "main"                           # the default branch, where git cannot tell
"""


def initialise(
    setup: SetupContext, skill: bool, user: bool, github: bool, gitlab: bool
) -> list[str]:
    """Prepare the repository, and return a line for each step.

    `user` puts the skill in the home folder, which is the one step that needs no repository.
    """
    if user and not skill:
        raise CouncilError("--user installs the skill, which --no-skill skips.", "Drop one.")
    if user and not (setup.root or github or gitlab):
        return install_skill(None, user=True)
    workspace = Workspace.open(setup.root, setup.environ)
    root, records = workspace.repo.root, workspace.settings.records
    written = write_new(root, REPOSITORY_FILE, _STARTER)
    steps = [f"{'Wrote' if written else 'Kept'} {REPOSITORY_FILE}."]
    if is_ignored(workspace.repo, f"{records}/entry/meta.json"):
        steps.append(f"git ignores {records}, so records cannot be committed. Stop ignoring it.")
    if skill:
        steps += install_skill(root, user)
    if github:
        steps.append(write_workflow(root))
    if gitlab:
        steps += write_gitlab_job(root)
    return steps
