import os
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor

import pytest

from council.app.panel.snapshot import Snapshot
from council.evidence.readable import MAX_FILE_BYTES
from council.evidence.request import EvidenceRequest
from council.model.errors import CouncilError
from council.privacy.ignore import Visibility
from council.privacy.redaction import Redactor
from council.repo.repository import Repository
from council.repo.subject import Subject, staged_subject
from tests.vendors.planted import planted_files

TOKEN = "ghp_" + "a1B2" * 9
USUAL = {"README.md", "shop/auth.py", "shop/orders.py"}


@pytest.fixture
def snapshot_of():
    made = []

    def make(project, subject=None, **fields):
        repo = Repository(project.root)
        evidence_request = EvidenceRequest(
            subject or staged_subject(repo), Visibility(Redactor({}), "docs/log", **fields)
        )
        made.append(Snapshot(repo, evidence_request))
        return made[-1]

    yield make
    for snapshot in made:
        snapshot.close()


def files_in(snapshot):
    root = snapshot.folder()
    return {str(path.relative_to(root)) for path in root.rglob("*") if not path.is_dir()}


def test_it_holds_the_subject_and_not_the_work_tree(project, snapshot_of):
    project.write({"shop/auth.py": "staged\n"})
    project.git("add", "-A")
    project.write({"shop/auth.py": "edited\n", "untracked.py": "x"})
    snapshot = snapshot_of(project)
    assert files_in(snapshot) == USUAL
    assert (snapshot.folder() / "shop/auth.py").read_text() == "staged\n"


def test_what_a_seat_must_not_see_is_left_out(project, snapshot_of, tmp_path):
    agents = planted_files(tmp_path)
    others = (
        *("payroll/rates.py", "later.py", "docs/log/2027-x/README.md", ".council/config.toml"),
        *(".env", "api/.env.production", "deploy/id_rsa", "tls/site.KEY", ".aws/config", ".netrc"),
        *(".Claude/settings.json", ".gem\u200cini/x", "claude.md. ", "GEMINI~1/settings.json"),
    )
    withheld = {
        **agents,
        **{f"deep/er/{path}": "x" for path in agents},
        **dict.fromkeys(others, "x"),
    }
    withheld |= {"logo.png": b"\x89PNG\0", "big.txt": "x" * (MAX_FILE_BYTES + 1)}
    kept = {".councilignore": "payroll/\n", ".env.example": "A=\n", "docs/logic.md": "x"}
    kept |= {".github/workflows/ci.yml": "x", "src/agents/claude.py": "x"}
    (project.root / "out").symlink_to(tmp_path)
    (project.root / "alias.py").symlink_to("payroll/rates.py")
    project.commit("Add things", withheld | kept)
    project.git("update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},vendored")

    snapshot = snapshot_of(project, hidden=["later.py"])
    assert files_in(snapshot) == USUAL | kept.keys()
    assert not [path for path in [*withheld, "out", "alias.py"] if snapshot.read(path) is not None]


def test_secrets_go_and_every_other_byte_stays(project, snapshot_of):
    text = f'caf\xe9\r\nTOKEN = "{TOKEN}"\r\nlast line'.encode("latin-1")
    names = ["-a $b.py", "déjà.py", os.fsdecode(b"caf\xe9.py")]
    project.commit("Add", dict.fromkeys(names, text))
    snapshot = snapshot_of(project)
    for name in names:
        assert (snapshot.folder() / name).read_bytes() == text.replace(
            TOKEN.encode(), b"[REDACTED]"
        )
    assert snapshot.read("déjà.py").split("\n")[1:] == ['TOKEN = "[REDACTED]"\r', "last line"]


def test_reading_needs_no_folder_and_stays_inside(project, snapshot_of, temporary, home):
    snapshot = snapshot_of(project)
    assert "may_refund" in snapshot.read("./shop/auth.py")
    outside = ("../home/.gitconfig", str(home / ".gitconfig"), ".git/config", "shop", "", "a\0b")
    assert [snapshot.read(path) for path in outside] == [None] * len(outside)
    assert not list(temporary.iterdir())


def test_what_a_seat_writes_cannot_be_cited(project, snapshot_of):
    snapshot = snapshot_of(project)
    (snapshot.folder() / "shop/auth.py").write_text("forged")
    assert "may_refund" in snapshot.read("shop/auth.py")


def test_a_tree_with_impossible_names_writes_nothing_outside(project, snapshot_of, temporary):
    def tree(*rows):
        listing = "".join(f"{row}\n" for row in rows).encode()
        return subprocess.check_output(["git", "mktree"], input=listing, cwd=project.root).decode()[
            :-1
        ]

    blob = project.git("rev-parse", "HEAD:README.md")
    inner = tree(f"100644 blob {blob}\tescaped")
    files = [f"100644 blob {blob}\t{name}" for name in ("kept", "x" * 300, "..\\\\up")]
    root = tree(*files, *(f"040000 tree {inner}\t{name}" for name in ("..", ".git")))
    snapshot = snapshot_of(project, Subject(root, None, None, "in a test"))
    assert files_in(snapshot) == {"kept"}
    assert list(temporary.iterdir()) == [snapshot.folder()]


def test_a_partial_clone_fetches_nothing(project, snapshot_of, tmp_path):
    project.git("config", "uploadpack.allowFilter", "true")
    clone = project.clone(tmp_path / "clone", "--filter=blob:none", "--sparse")
    subject = Subject(clone.git("rev-parse", "HEAD^{tree}"), None, None, "in a test")
    assert files_in(snapshot_of(clone, subject)) == {"README.md"}


def test_too_many_files_are_refused_and_leave_nothing(project, snapshot_of, temporary, monkeypatch):
    monkeypatch.setattr("council.evidence.readable.MAX_FILES", 2)
    with pytest.raises(CouncilError, match="over 2 files"):
        snapshot_of(project).folder()
    assert not list(temporary.iterdir())


def test_it_is_made_once_and_removed_on_closing(project, snapshot_of, temporary):
    snapshot = snapshot_of(project)
    with ThreadPoolExecutor() as pool:
        folders = set(pool.map(lambda _: snapshot.folder(), range(4)))
    assert folders == set(temporary.iterdir())
    assert folders.pop().stat().st_mode & 0o077 == 0
    snapshot.close()
    assert not list(temporary.iterdir())


def test_it_is_never_made_under_a_repository(project, snapshot_of, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(project.root / "shop"))
    assert not snapshot_of(project).folder().is_relative_to(project.root)
