"""A real model for real servers: the file in TEST_GGUF, or SmolLM2-360M from council's cache."""

import asyncio
from pathlib import Path

from council.seats.local.catalog import SMALL
from council.seats.local.install import install
from council.seats.provider import SeatContext
from tests.conftest import REAL_ENVIRON
from tests.seats.contract import closed

STANCE = closed(stance={"type": "string", "enum": ["approve", "reject"]})


def small_model():
    if named := REAL_ENVIRON.get("TEST_GGUF"):
        return Path(named).resolve()
    asyncio.run(install(SMALL, SeatContext(REAL_ENVIRON)))
    return SMALL.path(REAL_ENVIRON)
