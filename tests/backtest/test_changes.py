import pytest

from council.app.requests import Observer, PanelRequest
from council.model.errors import CouncilError
from council.model.events import Remark, Transfer
from council.model.seat import Reply, Seat, Traits, Usage
from tests.backtest.conftest import Judge, day, module, rates, run
from tests.support.scripts import Script


class Own(Seat):
    """Estimated at a cent a call, and billed `bill`."""

    def __init__(self, name, bill=0.01, **traits):
        self.traits, self.bill, self.calls = Traits("own", name, **traits), bill, 0

    async def ask(self, request, progress):
        self.calls += 1
        text = Judge(dislikes=("racy",)).reply(f"{request.evidence}\n{request.task}")
        return Reply(text=text, usage=Usage(cost_usd=self.bill))

    def price(self, usage):
        return 0.01


def own_panel(**how):
    return PanelRequest(seats=[Own("a", **how), Own("b", **how)])


def test_each_judge_gets_the_score_it_earned_and_the_checkout_is_left_alone(past, seat):
    server = seat(
        'chair = "ash"',
        ash=Judge(dislikes=("racy", "leaky"), cites=True, synthesis={"verdict": "reject"}),
        birch=Judge(dislikes=("racy", "cart")),
        cedar=Judge(),
    )
    past.write({"shop/auth.py": "staged\n"})
    past.git("add", "-A")
    past.write({"shop/auth.py": "edited\n", "new.py": "untracked\n"})

    def state():
        return [past.git(*each.split()) for each in ("status -s", "diff", "diff HEAD", "show-ref")]

    before = state()
    done = past.council("backtest", "--json")
    scores = {each["judge"]: each for each in done.json["scores"]}
    assert {
        judge: (each["caught"]["value"], each["false_alarms"]["value"])
        for judge, each in scores.items()
    } == {
        "ash": (1, 0),
        "birch": (0.5, 0.5),
        "cedar": (0, 0),
        "plain vote": (0.5, 0),
        "pooled findings": (1, 0),
        "the chair": (1, 1),
    }
    assert scores["ash"]["seconds"]["n"] == 4
    assert scores["ash"]["cost_usd"]["value"] is None
    assert done.err.index("Estimated cost: unknown") < done.err.index("Backtest: 0%")
    assert "Backtest: 100%" in done.err
    calls, shown = len(server.received), past.council("backtest").out
    assert "4 changes (1 reverted, 1 quickly fixed, 2 kept), with history" in shown
    assert "2/2 100% [34-100]" in shown
    assert "History gave 4 of the 20 cases" in shown
    assert len(server.received) == calls
    assert state() == before


def test_failed_and_inconclusive_cases_stay_in_the_count_and_failures_are_asked_again(past, seat):
    racy = {"dislikes": ("racy", "leaky"), "down_for": "racy"}
    server = seat(
        ash=Judge(**racy), birch=Judge(**racy), cedar=Judge("abstain", dislikes=("racy",))
    )
    report = run(past)
    scores = {each.judge: each for each in report.scores}
    assert (report.run.finished, report.run.failed) == (4, 1)
    assert (scores["the chair"].caught.value, scores["the chair"].caught.n) == (0.5, 2)
    assert (scores["the chair"].failed, scores["ash"].failed) == (1, 1)
    assert (scores["cedar"].caught.value, scores["cedar"].inconclusive) == (0.5, 3)

    server.scripts["ash"].down_for = server.scripts["birch"].down_for = None
    server.received.clear()
    report = run(past)
    assert server.asked("opinion") == ["ash", "birch"]
    assert rates(report)["the chair"] == (1, 0)
    assert report.scores[-1].seconds.n == 3  # a resumed case's time would be too short


def test_a_tied_vote_is_inconclusive_but_revise_and_reject_agree(past, seat):
    seat(ash=Judge(dislikes=("racy", "leaky")), birch=Script("reject"))
    (vote,) = [each for each in run(past).scores if each.judge == "plain vote"]
    assert (vote.caught.value, vote.false_alarms.value, vote.inconclusive) == (1, 0, 2)


def test_a_dead_panel_stops_the_run(past, seat):
    seat(ash=Judge(down_for="compute"), birch=Judge(down_for="compute"))
    assert "3 cases in a row had no verdict" in past.council("backtest", code=3).out


def test_a_partial_run_is_reported_and_resumed(past, seat):
    server = seat()
    assert run(past, report_only=True).run.finished == 0
    assert run(past, Observer(confirm=lambda question: False)).run.stopped == "it was declined"
    assert not server.received
    assert run(past, minutes=0).run.finished == 1
    assert "1 of 4 cases finished" in past.council("backtest", "--report").out
    events = []
    assert run(past, Observer(events.append)).run.finished == 4
    assert len(server.calls("opinion")) == 4 * 3
    assert "3 cases to run, 1 kept" in [e.text for e in events if isinstance(e, Remark)][1]
    assert events[-1] == Transfer("Backtest", 3, 3)


def test_a_killed_run_buys_no_reply_twice(past, seat):
    held = [True]
    server = seat(ash=Script(after={"synthesis": lambda: not held}), birch=Script(delay=0.1))
    process = past.start("backtest", "--cases", "2", "--chair", "ash")
    server.wait_for(lambda: server.calls("synthesis"))
    process.kill()
    process.communicate()
    held.clear()
    assert run(past, cases=2, panel=PanelRequest(chair="ash")).run.finished == 2
    assert len(server.calls("opinion")) == 2 * 2


def test_the_cap_covers_the_whole_run(past, home):
    (home / "council.toml").write_text("max_cost = 0.15")
    panel = own_panel()
    with pytest.raises(CouncilError, match=r"could cost \$0.20, over the cap.*--cases"):
        run(past, panel=panel)
    assert not any(seat.calls for seat in panel.seats)
    chair = run(past, panel=panel, cases=2).scores[-1]
    assert chair.cost_usd.value == pytest.approx(0.03)
    dear = run(past, panel=own_panel(bill=0.04)).run
    assert (dear.finished, "cap" in dear.stopped) == (3, True)


def test_an_embedded_panel_is_scored_before_its_cap_and_says_so(past):
    report = run(past, panel=own_panel(embedded=True))
    assert rates(report)["the chair"] == (0.5, 0)
    assert report.scores[-1].inconclusive == 0
    assert "recorded 3 verdicts as inconclusive" in " ".join(report.notes)


def test_quick_has_no_chair(past, seat):
    seat()
    assert "the chair" not in rates(run(past, panel=PanelRequest(quick=True)))


class TestDrawing:
    def drawn(self, project, **request):
        request.setdefault("panel", own_panel())
        return [(case.change.subject, case.change.label) for case in run(project, **request).cases]

    def test_pairs_are_matched_for_size(self, past):
        assert self.drawn(past) == [
            *(("Add tax", "reverted"), ("Add mail", "kept")),
            *(("Add stock", "fixed"), ("Add cart", "kept")),
        ]

    def test_large_changes_are_left_out(self, past):
        assert len(self.drawn(past, max_lines=10)) == 2
        assert len(self.drawn(past, panel=own_panel(window=1000))) == 2

    def test_a_restored_change_is_not_regretted(self, past):
        past.git("revert", "--no-edit", past.shas["revert"])
        assert ("Add tax", "reverted") not in self.drawn(past)

    def test_a_merge_and_a_revert_that_names_no_hash(self, past):
        past.git("switch", "-qc", "side")
        past.commit("Add fees", {"shop/fees.py": module("fees", 200)}, day(91))
        past.git("switch", "-q", "main")
        past.git("merge", "--no-ff", "-m", "Merge fees", "side")
        past.git("revert", "--no-edit", "-m1", "HEAD")
        past.commit("Add tips (#4)", {"shop/tips.py": module("tips", 5)})
        past.commit('Revert "Add tips" (#5)', {"shop/tips.py": None})
        assert self.drawn(past, cases=4) == [
            *(("Add tips (#4)", "reverted"), ("Add mail", "kept")),
            *(("Merge fees", "reverted"), ("Add huge", "kept")),
        ]

    def test_a_change_too_young_to_tell_is_not_kept(self, past):
        past.git("reset", "-q", "--hard", "HEAD^")
        with pytest.raises(CouncilError, match="30 days old"):
            self.drawn(past)

    def test_a_shallow_clone_is_named(self, past, tmp_path):
        with pytest.raises(CouncilError, match="unshallow"):
            self.drawn(past.clone(tmp_path / "shallow", "--depth=2"))

    def test_an_odd_number_is_refused(self, past):
        with pytest.raises(CouncilError, match="pairs"):
            self.drawn(past, cases=3)


@pytest.mark.parametrize("history", [True, False])
def test_lookups_cannot_reach_the_future(past, seat, history):
    wanted = {"search": "With hind", "file": "README.md", "history": "shop"}
    asks = {"lookups": [{"kind": kind, "target": target} for kind, target in wanted.items()]}
    server = seat(ash=Script(opinion=asks), birch=Script())
    run(past, history=history)
    answered = [call.prompt for call in server.calls() if "# Your lookups" in call.prompt]
    assert len(answered) == 4 * 2
    assert not any("hindsight" in prompt for prompt in answered)
    assert {"the newest first" in prompt for prompt in answered} == {history}
