from tests.support.scripts import Script, finding


def test_the_comment_says_that_an_unverified_blocker_holds_the_gate(hub, seat):
    unsure = Script(check={"verdict": "unsure"})
    seat(ash=Script(findings=[finding("No audit log", quote="")]), birch=unsure, cedar=unsure)
    hub.run()
    assert "1 of 3 seats, unverified, holds the gate" in hub.comment
    assert "not counted" not in hub.comment
