"""Full and read-only disks, on a real small file system."""

import json
import os
import resource
import shutil
import subprocess
from contextlib import suppress

import pytest

from tests.conftest import REAL_ENVIRON
from tests.mcp_server.test_process import HELLO, send
from tests.support.project import Project
from tests.support.scripts import Script


def mount(*arguments):
    return subprocess.run(arguments, env=REAL_ENVIRON, capture_output=True).returncode == 0


@pytest.fixture
def small(branch, tmp_path):
    """The branch, on a file system of 4 MB."""
    disk = tmp_path / "disk"
    disk.mkdir()
    if not shutil.which("mount", path=REAL_ENVIRON["PATH"]) or not mount(
        "mount", "-t", "tmpfs", "-o", "size=4m", "tmpfs", disk
    ):
        pytest.skip("mounting a file system takes root on Linux")
    yield Project(shutil.copytree(branch.root, disk / "shop"), init=False)
    mount("umount", "--lazy", disk)


def fill(folder):
    with suppress(OSError), (folder / "filler").open("wb", buffering=0) as file:
        while True:
            file.write(os.urandom(4096))
    return True


def test_a_disk_that_fills_up_keeps_the_replies_it_has(small, seat):
    disk = small.root.parent
    server = seat(
        'chair = "ash"', ash=Script(after={"synthesis": lambda: fill(disk)}), birch=Script()
    )
    result = small.council("decide", code=2)
    assert "No space left" in result.err.splitlines()[-1]
    (disk / "filler").unlink()
    assert (small.entries(), small.git("status", "--porcelain")) == ([], "")
    server.scripts["ash"].after.clear()
    server.received.clear()
    assert small.decide()["commit"]
    assert server.calls() == []


def test_on_a_full_disk_the_log_can_still_be_read(small):
    small.council("record", "Use SQLite", "--path", "shop")
    shutil.rmtree(small.root / ".git/council")
    fill(small.root.parent)
    for command in (["list"], ["why", "shop/auth.py"], ["check"]):
        assert "Use SQLite" in small.council(*command).out


def test_a_read_only_checkout_can_be_read_and_costs_nothing(small, seat):
    server = seat()
    small.council("record", "Use SQLite", "--path", "shop")
    shutil.rmtree(small.root / ".git/council")
    assert mount("mount", "-o", "remount,ro", small.root.parent)
    for command in (["list"], ["show", "last"], ["why", "shop/auth.py:2"], ["check"], ["context"]):
        assert "Use SQLite" in small.council(*command).out
    assert "Nothing is due" in small.council("due").out
    assert "read-only" in small.council("decide", code=2).err
    assert "Read-only" in small.council("outcome", "last", "good", code=2).err
    assert server.calls() == []


def test_uncommitted_edits_are_read_when_only_git_is_read_only(small, seat, tmp_path):
    seat()
    small.git("switch", "-q", "main")
    small.council(
        "record", "Use SQLite", "--path", "shop", "--tripwire", "text_appears:shop/**:postgres"
    )
    small.commit("Move on", {"shop/auth.py": "# Refunds\n" + small.read("shop/auth.py")})
    small.git("switch", "-q", "refunds")
    small.council("record", "Keep it small", "--path", "shop")
    small.write({"shop/staged.py": "import os\n"})
    small.git("add", "shop/staged.py")
    small.write({"shop/auth.py": small.read("shop/auth.py") + "import postgres\n"})
    commands = [
        *(["check"], ["check", "--staged"], ["due"], ["context"], ["why", "shop/auth.py:2"]),
        *(["list"], ["show", "last"], ["view", "--output", str(tmp_path / "site")]),
    ]
    (temporary := tmp_path / "temporary").mkdir()
    git_dir = small.root / ".git"
    shutil.rmtree(git_dir / "council")
    assert mount("mount", "--bind", "-o", "ro", git_dir, git_dir)
    read = [small.council(*each, env={"TMPDIR": str(temporary)}).out for each in commands]
    assert "postgres" in small.council("check", "--gate", code=1).out
    assert mount("umount", git_dir)
    assert read == [small.council(*each).out for each in commands]
    assert list(temporary.iterdir()) == []


def test_a_stopped_server_leaves_no_temporary_objects(small, tmp_path):
    (temporary := tmp_path / "temporary").mkdir()
    git_dir = small.root / ".git"
    assert mount("mount", "--bind", "-o", "ro", git_dir, git_dir)
    process = small.start("mcp", env={"TMPDIR": str(temporary)})
    send(process, id=1, method="initialize", params=HELLO)
    process.stdout.readline()
    send(process, method="notifications/initialized")
    send(process, id=2, method="tools/call", params={"name": "check"})
    assert "result" in json.loads(process.stdout.readline())
    process.terminate()
    assert process.wait(20) == 130
    assert list(temporary.iterdir()) == []


def capped():
    resource.setrlimit(resource.RLIMIT_DATA, (500 * 2**20, 500 * 2**20))


def test_input_past_its_limit_is_refused_under_a_memory_cap(branch, seat):
    server = seat()
    path = branch.council("record", "Use SQLite", "--json").json["path"]
    for name in ("huge.txt", f"{path}/meta.json"):
        with (branch.root / name).open("ab") as file:
            file.truncate(2**31)  # sparse
    assert "over 16 MB" in branch.council("list", preexec_fn=capped).err
    branch.git("checkout", "--", path)
    for option in ("--file", "--context"):
        assert (
            "over 2 MB"
            in branch.council("decide", option, "huge.txt", code=2, preexec_fn=capped).err
        )
    branch.commit(
        "Add a lot",
        {
            "huge.txt": None,
            "shop/data.py": "value = 1234567890123456789012345678901234567890\n" * 1_500_000,
        },
    )
    assert "The diff is" in branch.council("decide", code=2, preexec_fn=capped).err
    assert server.calls() == []
