import os
import shutil
import time

import pytest

from council.store import rescan
from council.store.scan import scan_entries

CHANGES = {
    "a new decision": lambda top: shutil.copytree(top / "one", top / "two"),
    "a new entry": lambda top: shutil.copytree(top / "one/later", top / "one/later/deeper"),
    "a folder that was empty": lambda top: (top / "empty/meta.json").write_text("{}"),
    "an edit of the same size": lambda top: (top / "one/later/meta.json").write_text("[]"),
    "a deleted file": lambda top: (top / "one/synthesis.json").unlink(),
    "a renamed decision": lambda top: (top / "one").rename(top / "uno"),
    "no folder at all": shutil.rmtree,
}


@pytest.fixture
def top(project):
    names = ("one/meta.json", "one/synthesis.json", "one/later/meta.json")
    project.write({f"log/{name}": "{}" for name in names})
    (project.root / "log/empty").mkdir()
    return project.root / "log"


@pytest.mark.parametrize("change", CHANGES)
def test_every_change_is_seen_after_the_scan_is_kept(top, monkeypatch, change):
    monkeypatch.setattr(rescan, "SETTLE_SECONDS", 0.03)
    time.sleep(0.05)
    scanner = rescan.Rescanner()
    before = scanner.scan(top.parent, "log")
    assert scanner.scan(top.parent, "log") is before
    CHANGES[change](top)
    assert before != scanner.scan(top.parent, "log") == scan_entries(top.parent, "log")


def test_a_scan_of_fresh_files_is_not_kept(top, monkeypatch):
    monkeypatch.setattr(rescan, "SETTLE_SECONDS", 0.03)
    os.utime(top / "one/meta.json", (time.time() + 60,) * 2)
    time.sleep(0.05)
    scanner = rescan.Rescanner()
    assert scanner.scan(top.parent, "log") is not scanner.scan(top.parent, "log")
