import json

from tests.support.scripts import Script, finding


def test_a_contested_change_ends_in_a_committed_record(branch, seat):
    server = seat(ash=Script("revise", [finding()]), birch=Script("revise"), cedar=Script())
    result = branch.council("decide")

    (folder,) = branch.entries()
    assert "Verdict  revise" in result.out
    assert "2 revise (ash, birch) · 1 approve (cedar)" in result.out
    assert "shop/auth.py:2 · raised by ash · confirmed by birch, cedar" in result.out
    assert "cedar (approve): My advice is approve." in result.out
    assert folder.name in result.out
    assert "ash: opinion in" in result.err
    assert len(server.calls()) == 7
    assert branch.git("status", "--porcelain") == ""
    committed = branch.git("show", "--name-only", "--format=").splitlines()
    assert {name.split(f"{folder.name}/")[1] for name in committed} == {
        *(".gitattributes", "README.md", "meta.json", "synthesis.json"),
        *(f"{kind}/{name}.json" for kind in ("opinions", "reviews") for name in server.scripts),
    }
    assert json.loads((folder / "meta.json").read_text())["format"] == 1
