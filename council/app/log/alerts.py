"""Checks the decisions that are about to be shown against today's code."""

from collections.abc import Sequence

from council.app.due import checker_for
from council.app.workspace import Workspace
from council.model.errors import CouncilError
from council.model.state import Decision


def check_for_alerts(workspace: Workspace, decisions: Sequence[Decision]) -> list[str]:
    """Completes each decision's `alerts`, and returns warnings.

    If git fails on the work tree, a warning says so, since the decisions can still be shown.
    """
    watched = [each for each in decisions if each.can_be_due and not each.due_reasons]
    if not watched:
        return []
    try:
        with checker_for(workspace) as checker:
            checker.reasons(watched)
    except CouncilError as error:
        return [workspace.redact(f"Today's code was not checked. {error}")]
    return []
