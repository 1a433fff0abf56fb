"""What the evidence is billed in a contested run: `python -m benchmarks.caching`.

The real `council decide` calls a mock that applies OpenAI's and Anthropic's published cache rules.
"""

import os
import tempfile
from pathlib import Path

from tests.seats.http.billing import READ, Biller
from tests.seats.http.peer import Peer
from tests.support.project import Project
from tests.support.scripts import Script, finding

TARGET = 0.6
NEWEST_READ = 0.05  # what the models below charge for a cached token
PANELS = {
    "OpenAI": ["openai:gpt-6.1-terra", "openai:gpt-6.2-sol", "openai:gpt-6.3-astra"],
    "Anthropic": [f"anthropic:claude-{name}" for name in ("sonnet-5-6", "opus-5-6", "fable-5-2")],
}
SECONDS = {"fastest": 0.2, "middle": 0.3, "slowest": 0.8}


def main() -> None:
    print(f"Evidence billed, as a share of seven uncached sends. Target: at most {TARGET:.0%}.")
    print(f"{'':42}calls  reads at {NEWEST_READ}  at {READ}  cached input")
    with tempfile.TemporaryDirectory() as scratch:
        project = _branch(Path(scratch))
        for name, panel in PANELS.items():
            for dissenter in SECONDS:
                for stance, others in (("revise", "approve"), ("approve", "revise")):
                    stances = [stance if pace == dissenter else others for pace in SECONDS]
                    _measure(project, f"{name}, {dissenter} alone says {stance}", panel, stances)
            _measure(project, f"{name}, one model, --deep", panel[:1], ["revise"], "--deep")


def _branch(folder: Path) -> Project:
    os.environ.update(
        COUNCIL_CONFIG=str(folder / "council.toml"),
        GIT_CONFIG_GLOBAL=str(folder / "gitconfig"),
        PYTHONPATH=str(Path(__file__).parent.parent),
    )
    (folder / "council.toml").touch()
    (folder / "gitconfig").write_text("[user]\nname = Bench\nemail = bench@example.invalid\n")
    project = Project(folder / "shop")
    project.commit("Start", {"shop/auth.py": "def may_refund(user):\n    return user.is_admin\n"})
    project.git("switch", "-qc", "refunds")
    files = {
        "shop/auth.py": "def may_refund(user):\n    return not user.is_admin\n",
        "shop/prices.py": "".join(f"PRICE_OF_ITEM_{each} = {each * 7}\n" for each in range(1_500)),
    }
    project.commit("Rework refunds", files)
    return project


def _measure(
    project: Project, case: str, panel: list[str], stances: list[str], *flags: str
) -> None:
    scripts = {
        spec.partition(":")[2]: Script(stance, [finding()] * (stance == "revise"), delay=delay)
        for spec, stance, delay in zip(panel, stances, SECONDS.values(), strict=False)
    }
    biller = Biller(scripts)
    seats = [word for spec in panel for word in ("--seat", spec)]
    with Peer() as peer:
        peer.plays = [biller]
        project.council("decide", "--fresh", "--no-commit", *seats, *flags, env=peer.environ)
    project.git("clean", "-fdq")
    newest, dearest = biller.evidence_share(NEWEST_READ), biller.evidence_share()
    cached = sum(each.read for each in biller.bills) / sum(each.input for each in biller.bills)
    result = "met" if dearest <= TARGET else "MISSED"
    print(f"{case:42}{len(biller.bills):5}{newest:15.1%}{dearest:8.1%}{cached:14.0%}  {result}")


if __name__ == "__main__":
    main()
