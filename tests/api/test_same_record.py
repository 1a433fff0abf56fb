"""One scenario through the command line, MCP and the API."""

import asyncio
import json

from council import Council
from tests.mcp_server.support import connect
from tests.support.scripts import Script, finding

NOTE, TALK = "Refunds are rare.", "We spoke of audits."
_VOLATILE = ("time", "seconds")


def by_command(project):
    options = ("--chair", "ash", "--note", NOTE, "--perspective", "security", "--context", "-")
    project.decide(*options, stdin=TALK)
    project.council("outcome", "last", "bad", "It leaked.")


def by_mcp(project):
    with connect(project.root) as agent:
        agent.call("decide", chair="ash", notes=[NOTE], perspectives=["security"], context=TALK)
        agent.call("outcome", id="last", rating="bad", text="It leaked.")


def by_api(project):
    here = Council(project.root)
    asyncio.run(here.decide(chair="ash", notes=[NOTE], perspectives=["security"], context=TALK))
    here.outcome("last", "bad", "It leaked.")


def settled(value):
    """Without what two runs of one command would differ in: clocks, ids, the order of replies."""
    if not isinstance(value, dict):
        return [settled(each) for each in value] if isinstance(value, list) else value
    kept = {key: settled(each) for key, each in value.items() if key not in _VOLATILE}
    if kept.get("kind") == "outcome":
        del kept["anchor"]["head"]  # the commit that added the decision, with its random id
    if "calls" in kept:
        kept["calls"] = sorted((call["stage"], call["seat"]) for call in kept["calls"])
    return kept


def record(project):
    def unnamed(text):
        for entry in project.entries():
            text = text.replace(entry.name, entry.name[:-7])
        return text

    files = project.root.glob(".council/decisions/**/*.json")
    return {
        unnamed(path.relative_to(project.root).as_posix()): settled(
            json.loads(unnamed(path.read_text(encoding="utf-8")))
        )
        for path in files
    }


def test_every_door_writes_the_same_record(branch, seat, tmp_path):
    mild = {"review": {"challenge": ""}}  # who is asked for one depends on who answers first
    seat(
        ash=Script("reject", [finding()], **mild),
        birch=Script("reject", **mild),
        cedar=Script("approve", **mild),
    )
    branch.git("switch", "-q", "main")
    records = []
    for door in (by_command, by_mcp, by_api):
        clone = branch.clone(tmp_path / door.__name__)
        clone.git("switch", "-q", "refunds")
        door(clone)
        assert clone.git("status", "--porcelain") == ""
        records.append(record(clone))
    assert len(records[0]) == 9  # two metas, a synthesis, three opinions and three reviews
    assert records[1] == records[0]
    assert records[2] == records[0]
