"""A record is small enough to travel in a pull request."""

from tests.support.scripts import Script, finding

SENTENCE = "The teardown in src/_pytest runs once for each of the {} cached fixtures, as in #519."
FILES = [f"shop/fixtures_{number}.py" for number in range(5)]


def said(count):
    return [SENTENCE.format(number) for number in range(count)]


def module(name):
    steps = (f"def {name}_{n}(request):\n    return request.cached[{n}]\n\n\n" for n in range(8))
    return '"""Fixtures."""\n\n' + "".join(steps)


def panel(stance, severities):
    titles = ["Teardown runs twice", "A failure is swallowed", "The name misleads"]
    findings = [
        finding(title, severity, path=path, line=4, quote="return request.cached[0]")
        for title, severity, path in zip(titles, severities, FILES, strict=False)
    ]
    opinion = {
        "reasons": [{"text": text, "evidence": ["E1", "E2"]} for text in said(4)],
        "tradeoffs": said(2),
        "assumptions": said(3),
        "recommendation": " ".join(said(3)),
    }
    wire = {"kind": "text_appears", "glob": "shop/*", "value": "threading"}
    synthesis = {
        "consensus": said(3),
        "divergence": said(2),
        "risks": said(3),
        "options": [
            {"name": f"Way {n}", "pros": text, "cons": text} for n, text in enumerate(said(3))
        ],
        "assumptions": [{"text": text, "tripwires": [wire]} for text in said(2)],
        "evidence_needed": said(2),
        "recommendation": " ".join(said(3)),
    }
    stances = {"ash": stance, "birch": stance, "cedar": "approve"}
    return {
        name: Script(stance, findings[place : place + 2], opinion=opinion, synthesis=synthesis)
        for place, (name, stance) in enumerate(stances.items())
    }


def test_two_rounds_on_170_lines_add_at_most_854(project, seat):
    callers = {f"shop/use_{n}.py": f"from shop.fixtures_{n % 5} import load_0\n" for n in range(15)}
    project.commit("Use the fixtures", callers)
    project.git("switch", "-qc", "fixtures")
    project.commit("Cache the fixtures", {path: module("load") for path in FILES})
    seat(**panel("revise", ["blocker", "major", "minor"]))
    first = project.decide()
    project.commit("Tear down once", {FILES[0]: module("load").replace("[0]", ".pop(0)")})
    seat(**panel("approve", []))
    second = project.decide("--deep")

    assert second["id"] == first["id"]
    rows = project.git("diff", "--numstat", "main", "--", ".council").splitlines()
    assert sum(int(row.split()[0]) for row in rows) <= 854
    readme = project.read(f"{first['path']}/README.md")
    assert len(readme.splitlines()) <= 125
    assert readme.splitlines()[2].startswith(f"**Verdict: {second['verdict']}**")
    assert "src/_pytest" in readme
    assert "`#519`" in readme
