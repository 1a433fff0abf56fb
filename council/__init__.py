"""A panel of models weighs a change against git history and commits the decision record.

The names of `council.api` can be imported from here. They load on first use, so that the command
line starts without them.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from council.api import *  # noqa: F403
else:

    def __getattr__(name):
        # `from council import cli` asks here first, and must not load the API to be told no.
        if name[:1].isupper() or name == "__all__":
            api = import_module("council.api")
            if name == "__all__" or name in api.__all__:
                return getattr(api, name)
        raise AttributeError(f"module 'council' has no attribute {name!r}")

    def __dir__():
        return sorted({*globals(), *import_module("council.api").__all__})
