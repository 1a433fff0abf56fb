"""Suggests words for shell completion. After a failure it suggests and prints nothing."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress

from council.model.errors import CouncilError

# The shell expands what it is handed, and a repository can choose these names.
_PLAIN_WORD = re.compile(r"\w[\w.:/@+-]*")


def decision_ids(incomplete: str) -> list[str]:
    def ids() -> list[str]:
        from council.app.log.read import read_log
        from council.app.workspace import Workspace

        return ["last", *(decision.id for decision in read_log(Workspace.open()).decisions)]

    return _matching(incomplete, ids)


def seat_names(incomplete: str) -> list[str]:
    from council.app.setup.context import SetupContext
    from council.model.providers import PROVIDER_NAMES

    def named() -> list[str]:
        settings = SetupContext.open().settings
        return [*settings.seats, *settings.panel, *PROVIDER_NAMES]

    return _matching(incomplete, named)


def setting_keys(incomplete: str) -> list[str]:
    from council.app.setup.context import SetupContext
    from council.config.load import TOP_LEVEL
    from council.model.settings import SeatConfig

    def keys() -> list[str]:
        seats = SetupContext.open().settings.seats
        return [*TOP_LEVEL, *(f"seats.{s}.{key}" for s in seats for key in SeatConfig.model_fields)]

    return _matching(incomplete, keys)


def _matching(start: str, words: Callable[[], Iterable[str]]) -> list[str]:
    with suppress(CouncilError, OSError):
        plain = filter(_PLAIN_WORD.fullmatch, dict.fromkeys(words()))
        return [word for word in plain if word.startswith(start)]
    return []
