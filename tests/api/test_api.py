import asyncio
import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

import council
from council import Council, CouncilError, DamagedRecordWarning, NoVerdict, Reply, Seat, Traits
from tests.support.scripts import Script, finding

ROOT = Path(__file__).parents[2]


class Scripted(Seat):
    def __init__(self, model, script=None, stalls=False):
        self.traits = Traits(provider="house", model=model)
        self.script, self.stalls = script or Script(), stalls
        self.log = []

    async def prepare(self):
        self.log.append("prepare")

    async def ask(self, request, progress):
        self.log.append(request.stage)
        if self.stalls:
            await asyncio.Event().wait()
        return Reply(text=self.script.reply(request.task))

    async def close(self):
        self.log.append("close")


def examples():
    page = (ROOT / "docs/python-api.md").read_text(encoding="utf-8")
    return "\n".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL))


def test_the_documented_examples_run(branch, seat, monkeypatch, capsys):
    seat(**{name: Script("revise", [finding()]) for name in ("ash", "birch", "cedar")})
    monkeypatch.chdir(branch.root)
    exec(examples(), {"__name__": "example"})
    printed = capsys.readouterr()
    for line in [
        " revise False\nblocker shop/auth.py:2 The check is inverted\n",
        "upheld ['The team",
        "Tighten the admin check ['decide', 'revisit', 'accept']",
        "its change wrote this line",
        "{'tests-rule': 'revise', 'ash': 'revise', 'birch': 'revise'}",
        "ash opinion",
        "No decision matches `no-such-decision`.",
    ]:
        assert line in printed.out
    assert printed.err == ""


def test_a_panel_of_the_users_own_seats(branch, capsys):
    seats = [Scripted("one"), Scripted("two")]
    chair = Scripted("three")
    here = Council(branch.root / "shop")
    result = asyncio.run(here.decide(seats=seats, chair=chair, files=[Path("orders.py")]))
    assert (result.verdict, result.passed, result.entry.verdict.chair) == ("approve", True, "three")
    assert seats[0].log == ["prepare", "opinion", "close"]
    assert chair.log == ["prepare", "synthesis", "close"]
    assert "shop/orders.py" in [item.path for item in result.entry.meta.evidence]
    assert result.committed.sha == branch.git("rev-parse", "HEAD")
    assert json.loads(json.dumps(result.as_json()))["path"] == result.path

    seats[1].script = Script("reject", opinion={"moved_by": "Staff."})
    nudged = asyncio.run(here.nudge(result.id, "Staff refund too.", only=["two"], seats=seats))
    assert nudged.entry.stances == {"one": "approve", "two": "reject"}
    assert seats[0].log.count("opinion") == 1
    assert here.diff(result.id).correction == "Staff refund too."
    assert capsys.readouterr() == ("", "")


def test_a_cancelled_call_resumes(branch):
    seats = [Scripted("one"), Scripted("two", stalls=True)]

    async def cancel_after_one_opinion():
        def on_event(event):
            if getattr(event, "state", None) == "done":
                task.cancel()

        task = asyncio.create_task(Council(branch.root, on_event=on_event).decide(seats=seats))
        await task

    with pytest.raises(asyncio.CancelledError):
        asyncio.run(cancel_after_one_opinion())
    assert (branch.entries(), seats[1].log[-1]) == ([], "close")
    seats[1].stalls = False
    assert asyncio.run(Council(branch.root).decide(seats=seats)).passed
    assert seats[0].log.count("opinion") == 1


def test_a_seat_that_raises_is_named(branch):
    class Broken(Scripted):
        async def ask(self, request, progress):
            raise KeyError("API_KEY")

    with pytest.raises(NoVerdict, match="two: KeyError: 'API_KEY'"):
        asyncio.run(Council(branch.root).decide(seats=[Scripted("one"), Broken("two")]))


def test_rulings_and_reading(project):
    here = Council(project.root)
    made = here.record("No ORM", paths=["shop"], tripwires=["text_appears:shop:sqlalchemy"])
    other = here.record("Ship on Tuesdays", commit=False)
    assert (made.passed, other.committed) == (False, None)
    project.write({"shop/orders.py": "import sqlalchemy\n"})
    assert not here.check().passed
    assert [each.decision.id for each in here.due().due] == [made.id]
    assert [each.id for each in here.decisions(path=Path("shop/auth.py"))] == [made.id]
    assert here.outcome(made.id, "mixed").verdict is None
    here.retire(made.id)
    here.reject(other.id)
    assert {each.status for each in here.decisions()} == {"retired", "rejected"}
    assert [each.meta.kind for each in here.show(made.id).entries][1:] == ["outcome", "retire"]
    project.write({f"{made.path}/meta.json": "{"})
    with pytest.warns(DamagedRecordWarning, match=made.id):
        here.decisions()


def test_changing_a_result_changes_no_later_one(project):
    here = Council(project.root)
    here.record("No ORM", paths=["shop"])
    [decision] = here.decisions()
    decision.status = "retired"
    decision.paths.clear()
    decision.entries.clear()
    assert here.decisions() == Council(project.root).decisions()
    assert here.why("shop/orders.py").links


def test_mistakes_are_named_before_anything_is_written(branch, tmp_path):
    here = Council(branch.root)
    with pytest.raises(CouncilError, match="not in a git repository"):
        Council(tmp_path)
    with pytest.raises(TypeError, match=r"\['claude'\]"):
        asyncio.run(here.decide(seats="claude"))
    with pytest.raises(TypeError, match="'seat'"):
        asyncio.run(here.decide(seat=["claude"]))
    with pytest.raises(TypeError, match="instance of Seat"):
        asyncio.run(here.decide(seats=[Scripted]))
    with pytest.raises(CouncilError, match="not a rating"):
        here.outcome("last", "great")
    assert branch.entries() == []


def test_the_api_loads_only_when_it_is_used():
    script = (
        "import sys, council; from council import version\n"
        "assert 'council.api' not in sys.modules and 'pydantic' not in sys.modules\n"
        "from council import *\n"
        "assert Council and 'mcp' not in sys.modules and 'httpx' not in sys.modules\n"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
    assert "Seat" in dir(council)
    assert not hasattr(council, "Nothing")
