"""What the process that `preloaded` forks from loads once, for every command."""

import gc
import pkgutil
from importlib import import_module

import council
import tests.support.preloaded  # noqa: F401
from council.model.base import Model

_LEFT_OUT = ("council.__main__", "council.mcp", "council.seats.local.")  # the extras are slow

for module in pkgutil.walk_packages(council.__path__, "council."):
    if not module.name.startswith(_LEFT_OUT):
        import_module(module.name)


def _build_validators(kind):
    for subclass in kind.__subclasses__():
        subclass.model_rebuild()
        _build_validators(subclass)


_build_validators(Model)
for library in ("git", "httpcore2", "anyio._backends._asyncio"):
    import_module(library)
gc.freeze()
