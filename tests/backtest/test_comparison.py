from dataclasses import dataclass

from tests.backtest.conftest import Judge
from tests.support.scripts import Script


@dataclass
class NeedsMore(Judge):
    """Sees the fault only when it has the commit's message too."""

    def reply(self, prompt):
        return (
            super().reply(prompt) if 'kind="commit"' in prompt else Script("approve").reply(prompt)
        )


def test_each_change_is_scored_with_the_evidence_and_with_its_bare_diff(past, seat):
    server = seat(ash=NeedsMore(dislikes=("racy", "leaky")), birch=Judge(dislikes=("racy",)))
    report = past.council("backtest", "--quick", "--compare", "--json").json
    caught = [
        {each["judge"]: each["caught"]["value"] for each in scores}
        for scores in (report["scores"], report["bare_diff"]["scores"])
    ]
    assert [(each["ash"], each["birch"]) for each in caught] == [(1, 0.5), (0, 0.5)]
    assert report["bare_diff"]["disagreements"][:2] == [
        {"judge": "ash", "only_with_evidence": 2, "only_with_bare_diff": 0},
        {"judge": "birch", "only_with_evidence": 0, "only_with_bare_diff": 0},
    ]
    assert len(server.calls()) == 16

    shown = past.council("backtest", "--quick", "--compare").out
    assert "right only with the evidence" in shown
    assert len(server.calls()) == 16
