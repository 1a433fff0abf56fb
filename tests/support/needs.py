"""Programs beyond Python and git, which `.ci/run` installs and a contributor may lack."""

import pytest

from tests.conftest import REAL_ENVIRON


def needs(found, what):
    """Skips the test, except in CI, where nothing may go untested."""
    if not found:
        assert not REAL_ENVIRON.get("CI"), f"CI needs {what}"
        pytest.skip(f"needs {what}", allow_module_level=True)
