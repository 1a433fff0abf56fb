"""However a call or council itself ends, no process and no folder is left."""

import asyncio
import json
import signal
import sys

import psutil
import pytest

from tests.seats.agents.processes import seat_processes
from tests.seats.contract import GOOD, ask, failure, request, run, until
from tests.support.scripts import Script, finding

# Children that hold the agent's output open, ignore SIGTERM, and lose their parent: one leaves the
# process group, and one clears its environment.
BROOD = """
import signal, subprocess
signal.signal(signal.SIGTERM, signal.SIG_IGN)
for how in ({"start_new_session": True}, {"env": {"PATH": os.environ["PATH"]}}):
    subprocess.run(["sh", "-c", f"sleep 600 & echo $! >> {here}.children"], **how)
"""
FOREVER = "time.sleep(600)"


def children(agent):
    file = agent.path.with_name(f"{agent.path.name}.children")
    return [int(pid) for pid in file.read_text().split()] if file.exists() else []


def alive(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def all_gone(agent):
    return not seat_processes() and not any(map(alive, children(agent)))


def test_children_do_not_outlive_a_good_reply(stand_in, temporary):
    agent = stand_in("command").says(GOOD, then=BROOD)
    assert ask(agent.seat()).text == GOOD
    assert len(children(agent)) == 2
    asyncio.run(until(lambda: all_gone(agent), 2))
    assert not list(temporary.iterdir())


def test_a_reply_is_kept_when_the_agent_then_hangs(stand_in):
    agent = stand_in("claude").says(GOOD, then=FOREVER)
    assert ask(agent.seat()).text == GOOD
    assert all_gone(agent)


def test_gemini_is_stopped_when_it_keeps_retrying(stand_in):
    errors = "Attempt 3 failed with status 429. Retrying with backoff...\n"
    agent = stand_in("gemini").plays(errors=errors, then=f"sys.stderr.flush(); {FOREVER}")
    assert failure(agent.seat()).kind == "quota"


def test_opencode_is_started_again_when_two_copies_collide(stand_in):
    agent = stand_in("opencode").says(GOOD)
    first = """
if not os.path.exists(here + ".ran"):
    open(here + ".ran", "w")
    sys.exit("Error: Failed query: CREATE TABLE")
sys.stdout.buffer"""
    agent.path.write_text(agent.path.read_text().replace("\nsys.stdout.buffer", first))
    assert ask(agent.seat()).text == GOOD
    assert len(agent.calls) == 2


def test_cancelling_one_call_twice_ends_its_tree_and_spares_the_others(stand_in):
    agent = stand_in("command").plays(then=BROOD + FOREVER)
    seat = agent.seat()

    async def cancel():
        calls = []
        for count in (2, 4):
            calls.append(asyncio.create_task(seat.ask(request(), int)))
            await until(lambda count=count: len(children(agent)) == count)
        for _ in range(2):
            calls[0].cancel()
            await asyncio.sleep(0.01)
        await until(lambda: not any(map(alive, children(agent)[:2])))
        assert all(map(alive, children(agent)[2:]))
        calls[1].cancel()
        await asyncio.wait(calls)

    run(seat, cancel)
    asyncio.run(until(lambda: all_gone(agent), 2))


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_nothing_is_left_when_council_is_stopped(ending, stand_in, branch, temporary):
    agent = stand_in("claude").plays(then=BROOD + FOREVER)
    with branch.start("decide", "--seat", "claude", "--size", "2") as council:
        asyncio.run(until(lambda: len(children(agent)) == 4))
        assert list(temporary.glob("council-*/shop/auth.py"))
        council.send_signal(ending)
        council.communicate(timeout=20)
    asyncio.run(until(lambda: all_gone(agent) and not list(temporary.iterdir())))


def test_a_timeout_ends_the_tree(stand_in, branch, home, temporary):
    agent = stand_in("claude").plays(then=BROOD + FOREVER)
    (home / "council.toml").write_text("timeout = 1.5")
    result = branch.council("decide", "--seat", "claude", "--size", "2", code=3)
    assert "No answer within 1.5 s" in result.err
    assert children(agent)
    assert all_gone(agent)
    assert not list(temporary.iterdir())


def test_a_seat_cannot_convene_a_council(stand_in, branch):
    council = [sys.executable, "-m", "council", "decide", "--seat", "claude"]
    then = f"import subprocess; sys.exit(subprocess.call({council}, cwd={str(branch.root)!r}))"
    assert "cannot convene" in failure(stand_in("claude").plays(then=then).seat()).message


def test_a_citation_of_the_snapshot_is_checked(stand_in, project):
    project.commit("Add a limit", {"lib/limits.py": "\n" * 400 + "REFUND_LIMIT = 50\n"})
    project.git("switch", "-qc", "change")
    project.commit("Reword", {"README.md": "# Shop\n"})
    quotes = ("REFUND_LIMIT = 50", "REFUND_LIMIT = 99")
    findings = [finding(each, path="lib/limits.py", line=401, quote=each) for each in quotes]
    stand_in("claude").says(Script("revise", findings).reply("# Your task: an independent"))
    project.decide("--seat", "claude", "--size", "2", "--quick")
    opinion = json.loads(next((project.entries()[0] / "opinions").iterdir()).read_text())
    assert [each["citation"]["verified"] for each in opinion["findings"]] == [True, False]
