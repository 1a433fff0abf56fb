import json
import re

from tests.support.scripts import Script, finding, opinions_in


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


def test_a_unanimous_vote_with_nothing_serious_skips_reviews(branch, seat):
    server = seat(ash=Script(findings=[finding(severity="minor")]), birch=Script(), cedar=Script())
    result = branch.decide("--gate")
    assert (result["verdict"], result["confidence"]) == ("approve", "high")
    assert server.asked("review") == []
    assert "Reviews were skipped" in branch.read(f"{result['path']}/README.md")


def test_a_lone_dissenter_does_not_review_peers_who_agree(branch, seat):
    server = seat(ash=Script(), birch=Script(), cedar=Script("reject"))
    result = branch.decide()
    assert server.asked("review") == ["ash", "birch"]
    assert [each["seat"] for each in result["dissent"]] == ["cedar"]


def test_deep_always_reviews_and_asks_for_high_effort(branch, seat):
    server = seat()
    branch.decide("--deep")
    assert server.asked("review") == ["ash", "birch", "cedar"]
    assert {call.body["reasoning_effort"] for call in server.calls()} == {"high"}


def test_quick_is_opinions_and_a_tally(branch, seat):
    server = seat(ash=Script("revise", [finding()]), birch=Script("revise"), cedar=Script())
    result = branch.decide("--quick")
    assert (result["verdict"], result["chair"], len(server.calls())) == ("revise", None, 3)
    assert result["findings"][0]["status"] == "raised"


def test_a_tied_quick_vote_is_inconclusive(branch, seat):
    seat(ash=Script("reject"), birch=Script())
    assert branch.decide("--quick")["verdict"] == "inconclusive"


def test_the_slowest_seat_reviews_before_it_has_an_opinion(branch, seat):
    slow = Script(after={"opinion": lambda: server.calls("review", "cedar")})
    server = seat(ash=Script("reject"), birch=Script(), cedar=slow)
    result = branch.decide()
    assert result["vote"]["blocs"][0]["seats"] == ["birch", "cedar"]
    assert server.asked("review") == ["birch", "cedar"]


def test_exactly_one_reviewer_is_the_devils_advocate(branch, seat):
    server = seat(ash=Script("reject"), birch=Script("revise"), cedar=Script("revise", [finding()]))
    result = branch.decide()
    advocates = [call for call in server.calls("review") if "devil's advocate" in call.prompt]
    assert len(advocates) == 1
    assert 'leading position, "revise"' in advocates[0].prompt
    assert branch.read(f"{result['path']}/README.md").count("Nobody has run this under load") == 1


def test_reviewers_and_the_chair_never_learn_who_wrote_what(branch, seat):
    signed = {"recommendation": "As Claude Opus 5, I would not merge. I am ash. gpt-6.2 agrees."}
    server = seat(ash=Script("reject", opinion=signed), birch=Script("revise"), cedar=Script())
    branch.decide("--perspective", "security")
    for call in server.calls("review") + server.calls("synthesis"):
        shown = json.dumps(opinions_in(call.prompt)).lower()
        assert not re.search(r"claude|gpt|\bash\b|birch|cedar|security", shown)
    assert "I would not merge" in server.calls("synthesis")[0].prompt
    own = server.calls("review", "birch")[0]
    assert "revise" not in [opinion["stance"] for opinion in opinions_in(own.prompt)]


def test_a_seats_calls_share_the_evidence_as_a_prefix(branch, seat):
    server = seat(ash=Script("reject"), birch=Script("revise"), cedar=Script())
    branch.decide()
    assert len({call.prompt.partition("# Your task")[0] for call in server.calls()}) == 1


def test_one_model_alone_sits_in_three_perspectives(branch, seat):
    server = seat(ash=Script())
    result = branch.decide()
    assert result["vote"]["blocs"][0]["seats"] == [
        "ash-correctness",
        "ash-maintainability",
        "ash-security",
    ]
    assert len({call.prompt for call in server.calls("opinion")}) == 3
    assert result["confidence"] == "medium"
    assert "sat in 3 perspectives" in branch.read(f"{result['path']}/README.md")


def test_eight_seats_and_named_perspectives(branch, seat):
    server = seat(ash=Script("reject"), birch=Script())
    result = branch.decide("--size", "8", "--perspective", "licensing")
    assert len(result["ranking"]) == 8
    assert sum("perspective: licensing" in call.prompt for call in server.calls("opinion")) == 1


def test_a_closed_vote_keeps_the_options_spelling(project, seat):
    server = seat(ash=Script("postgres"), birch=Script("POSTGRES"), cedar=Script("sqlite"))
    result = project.decide("Which database?", "--option", "Postgres", "--option", "SQLite")
    assert result["verdict"] == "Postgres"
    schema = server.calls("opinion")[0].body["response_format"]["json_schema"]["schema"]
    assert schema["properties"]["stance"]["enum"] == ["postgres", "sqlite", "abstain"]
    assert "stores orders in SQLite" in server.calls("opinion")[0].prompt


def test_the_chair_groups_an_open_question_and_code_checks_the_groups(project, seat):
    everyone = [{"position": "Use a queue", "labels": ["a", "b", "c"]}]
    lossy = json.dumps(json.loads(Script().reply("# Your task: chair")) | {"groups": everyone[:0]})
    chair = Script(
        "a queue",
        synthesis={"groups": everyone, "verdict": "use a queue."},
        faults={"synthesis": [lossy]},
    )
    server = seat(
        'chair = "ash"', ash=chair, birch=Script("Queue the jobs"), cedar=Script("queueing")
    )
    result = project.decide("How should we send email?")
    assert result["verdict"] == "Use a queue"
    assert result["vote"]["blocs"] == [
        {"position": "Use a queue", "seats": ["ash", "birch", "cedar"]}
    ]
    assert "exactly once" in server.calls("synthesis")[1].prompt


def test_a_verdict_that_departs_from_the_vote_is_flagged_and_fails_the_gate(branch, seat):
    seat(
        'chair = "ash"',
        ash=Script(synthesis={"verdict": "approve"}),
        birch=Script("reject"),
        cedar=Script("reject"),
    )
    result = branch.decide("--gate", code=1)
    assert [notice["kind"] for notice in result["notices"]] == ["departure"]
    assert result["confidence"] == "low"
    assert [each["seat"] for each in result["dissent"]] == ["birch", "cedar"]


def test_a_named_chair_need_not_have_a_seat(branch, seat):
    server = seat(ash=Script(), birch=Script(), cedar=Script())
    result = branch.decide("--seat", "ash", "--seat", "birch", "--chair", "cedar")
    assert (server.asked("opinion"), server.asked("synthesis")) == (["ash", "birch"], ["cedar"])
    assert "| cedar (chair) |" in branch.read(f"{result['path']}/README.md")


def test_everyone_abstaining_cannot_approve(branch, seat):
    seat(**{name: Script("abstain", synthesis={"verdict": "approve"}) for name in ("ash", "birch")})
    assert branch.decide("--gate", code=1)["verdict"] == "inconclusive"


def test_an_untracked_source_file_is_named_and_fails_the_gate(branch, seat):
    server = seat()
    branch.write({"shop/backdoor.py": "UNSEEN = True\n"})
    result = branch.council("decide", "--gate", code=1)
    assert "shop/backdoor.py" in result.out
    assert "unread" in result.err
    assert not any("UNSEEN" in call.prompt for call in server.calls())


def test_the_record_and_the_terminal_name_seats_in_place_of_labels(branch, seat):
    said = {"recommendation": "Opinion A is right.", "risks": ["Opinions A and B differ."]}
    seat(**{name: Script(synthesis=said) for name in ("ash", "birch")})
    shown = branch.council("decide").out
    for text in (shown, (branch.entries()[0] / "README.md").read_text(encoding="utf-8")):
        assert "ash is right." in text or "birch is right." in text
        assert "A and B" not in text
