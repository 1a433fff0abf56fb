import pytest

from tests.support.scripts import Script

CACHE = "".join(f"def fetch_{n}(key):\n    return CACHE.get((key, {n}))\n\n\n" for n in range(6))
ONE_PROCESS = {
    "text": "The shop runs as a single process.",
    "tripwires": [{"kind": "text_appears", "glob": "deploy/*", "value": "workers"}],
}


def panel(stance="approve", names=("ash", "birch", "cedar"), **synthesis):
    return {name: Script(stance, synthesis=synthesis) for name in names}


def merge(project, how, source="cache"):
    """Lands the branch on main, after main has moved on in the same file."""
    project.git("switch", "-q", "main")
    project.commit(
        "Describe the orders",
        {"shop/orders.py": '"""Orders."""\n' + project.read("shop/orders.py")},
    )
    if how == "rebase":
        project.git("rebase", "-q", "main", source)
        project.git("switch", "-q", "main")
    project.git(
        "merge",
        "-q",
        {"merge": "--no-ff", "squash": "--squash", "rebase": "--ff-only"}[how],
        source,
    )
    if how == "squash":
        project.git("commit", "-qm", "Cache order lookups (#7)")
    project.git("branch", "-qD", source)
    return project.git("rev-parse", "HEAD")


@pytest.fixture
def decided(project, seat):
    """An approved change on the branch `cache`. Returns the decision's id."""
    project.git("switch", "-qc", "cache")
    orders = project.read("shop/orders.py") + "\n\nCACHE = {}\n"
    project.commit("Cache order lookups", {"shop/cache.py": CACHE, "shop/orders.py": orders})
    said = {"title": "Adopt the zebra cache", "recommendation": "Merge the zebra cache as it is."}
    seat(**panel(assumptions=[ONE_PROCESS], **said))
    return project.decide("--note", "Orders rarely change.")["id"]
