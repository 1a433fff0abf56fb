import json
from pathlib import Path

import pytest

from tests.conftest import REAL_ENVIRON

_NEEDED = ("HF_", "SSL_", "REQUESTS_CA", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "OMP_")


@pytest.mark.model
def test_a_real_model_deliberates_through_to_a_committed_record(branch):
    env = {name: value for name, value in REAL_ENVIRON.items() if name.upper().startswith(_NEEDED)}
    real_home = Path(REAL_ENVIRON.get("HOME") or REAL_ENVIRON["USERPROFILE"])
    env["XDG_CACHE_HOME"] = REAL_ENVIRON.get("XDG_CACHE_HOME") or str(real_home / ".cache")
    env.setdefault("HF_HUB_OFFLINE", "0")

    decided = branch.decide("--seat", "local:smollm2-360m", "--deep", env=env, timeout=1800)

    assert decided["verdict"] in ("revise", "reject", "inconclusive")
    (entry,) = branch.entries()
    meta = json.loads((entry / "meta.json").read_text())
    stages = sorted(call["stage"] for call in meta["calls"])
    assert stages == ["opinion"] * 3 + ["review"] * 3 + ["synthesis"]
    assert all(call["usage"]["cached_tokens"] > 200 for call in meta["calls"][1:])
    # The guide to the fields was found in every prompt and shortened.
    assert all(call["usage"]["input_tokens"] < 1_500 for call in meta["calls"])
    assert json.loads((entry / "synthesis.json").read_text())["confidence"] == "low"
    assert "embedded model" in (entry / "README.md").read_text()
    assert branch.git("status", "--porcelain") == ""
    assert entry.name in branch.git("show", "--name-only", "HEAD")
