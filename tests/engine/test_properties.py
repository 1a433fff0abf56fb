import json

from hypothesis import given
from hypothesis import strategies as st

from council.engine.replies import find_document
from council.engine.tally import count_vote, rank
from council.model.opinion import Opinion, Review

STANCES = st.lists(
    st.sampled_from(["approve", "revise", "reject", "abstain"]), min_size=2, max_size=8
)


def opinions(stances):
    return [
        Opinion(
            seat=f"seat-{label}", label=label, stance=stance, recommendation="", confidence="low"
        )
        for label, stance in zip("abcdefgh", stances, strict=False)
    ]


@given(STANCES, st.randoms())
def test_the_vote_counts_each_seat_once_in_any_order(stances, random):
    given_opinions = opinions(stances)
    vote = count_vote(given_opinions)
    random.shuffle(given_opinions)
    assert count_vote(given_opinions) == vote
    assert {b.position: len(b.seats) for b in vote.blocs} == {
        s: stances.count(s) for s in stances if s != "abstain"
    }
    rivals = [stances.count(each) for each in set(stances) - {"abstain"}]
    assert (vote.leader is not None) == (bool(rivals) and rivals.count(max(rivals)) == 1)


@given(st.integers(3, 8).flatmap(lambda size: st.permutations("abcdefgh"[:size])))
def test_reviewers_who_agree_give_their_order(order):
    reviews = [
        Review(
            seat=f"seat-{own}",
            shown=sorted(set(order) - {own}),
            ranking=[x for x in order if x != own],
        )
        for own in order
    ]
    standings = rank(opinions(["approve"] * len(order)), reviews)
    assert [each.seat[-1] for each in standings] == list(order)
    assert [each.rank for each in standings] == list(range(1, len(order) + 1))
    assert (standings[0].borda, standings[-1].borda) == (1, 0)


def test_a_cycle_of_preferences_is_shown_as_a_tie():
    ballots = {"a": ["b", "c"], "b": ["c", "a"], "c": ["a", "b"]}
    reviews = [
        Review(seat=f"seat-{own}", shown=order, ranking=order) for own, order in ballots.items()
    ]
    assert {(each.rank, each.borda) for each in rank(opinions(["approve"] * 3), reviews)} == {
        (1, 0.5)
    }


NOISE = st.text('{}[]":,\\ \nab`', max_size=60)


@given(NOISE, st.text(), NOISE)
def test_the_answer_is_found_in_any_surroundings(before, value, after):
    answer = {"stance": value, "confidence": "low"}
    text = f"{before}\n```json\n{json.dumps(answer)}\n```\n{after}"
    assert find_document(text, ["stance", "confidence"]) == answer


@given(st.data())
def test_a_reply_cut_anywhere_is_never_an_answer(data):
    whole = json.dumps({"findings": [{"title": "a {b}"}], "stance": "approve", "confidence": "low"})
    cut = whole[: data.draw(st.integers(0, len(whole) - 1))]
    assert find_document(cut, ["findings", "stance", "confidence"]) is None


def test_endless_nesting_is_not_an_answer():
    assert find_document('{"stance": ' * 30_000, ["stance"]) is None
