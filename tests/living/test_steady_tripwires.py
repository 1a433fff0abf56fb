from tests.living.conftest import panel

FLIPPING = [
    {"kind": "text_appears", "glob": "**/*.{py,js}", "value": "print("},
    {"kind": "path_appears", "glob": "shop/scratch.py", "value": ""},
    {"kind": "text_vanishes", "glob": "shop", "value": "QUIET"},
    {"kind": "churn", "glob": "shop/log.py", "value": "3"},
]
STEADY = [
    {"kind": "path_appears", "glob": "config.py", "value": ""},
    {"kind": "text_vanishes", "glob": "shop", "value": "LEVEL"},
    {"kind": "churn", "glob": "shop/log.py", "value": "300"},
]


def test_a_tripwire_that_history_shows_to_flip_is_dropped(project, seat):
    project.commit("Add settings", {"config.py": "DEBUG = 1\n"})
    project.commit("Remove settings", {"config.py": None})
    for _ in range(4):
        project.commit("Debug", {"shop/log.py": "print(LEVEL, LEVEL)\n", "shop/scratch.py": "x\n"})
        project.commit("Tidy", {"shop/log.py": "LEVEL = QUIET\n", "shop/scratch.py": None})
    server = seat(**panel(assumptions=[{"text": "It is quiet.", "tripwires": FLIPPING + STEADY}]))
    result = project.decide("Should the shop log?")
    assert result["assumptions"][0]["tripwires"] == STEADY
    dropped = [each["text"] for each in result["notices"] if each["kind"] == "dropped-tripwire"]
    assert len(dropped) == 4
    assert "has flipped 8 times" in dropped[0]
    assert "Not durable" in server.calls("synthesis")[0].prompt
