"""An index of the repository's past, which answers as of any commit."""

from council.history.commits import Fate, PastCommit, Touch
from council.history.index import History

__all__ = ["Fate", "History", "PastCommit", "Touch"]
