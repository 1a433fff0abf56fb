"""An index of the repository's past, which answers as of any commit."""

from council.history.index import Fate, History, PastCommit, Touch

__all__ = ["Fate", "History", "PastCommit", "Touch"]
