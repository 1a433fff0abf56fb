"""The embedded seat reads the engine's prompts, so a change to their layout must show up here."""

from council.seats.local.task import Task
from tests.support.scripts import Script, finding


def test_real_prompts_are_understood_and_shortened(branch, seat):
    objector = Script(stance="reject", findings=[finding()])
    server = seat(ash=objector, birch=Script(), cedar=Script())
    branch.decide("--deep")
    reviews = {call.model: Task(call.prompt) for call in server.calls("review")}
    assert [len(reviews[name].finding_ids) for name in ("ash", "birch", "cedar")] == [0, 1, 1]
    assert sum(task.wants_challenge for task in reviews.values()) == 1
    assert sorted(reviews["birch"].stances.values()) == ["approve", "reject"]
    abridged = reviews["birch"].abridged()
    assert abridged.finding_ids == reviews["birch"].finding_ids
    assert len(abridged.text) < len(reviews["birch"].text)

    kept = {"opinion": "stance", "review": "ranking", "synthesis": "verdict"}
    for call in server.calls():
        shortened = Task(call.prompt).asking_only([kept[call.stage]], {})
        guide = shortened[shortened.rindex("# Your task") :]
        bullets = [line for line in guide.splitlines() if line.startswith("- ")]
        assert [line.partition(":")[0] for line in bullets] == [f"- {kept[call.stage]}"]
