"""The values in files that hold credentials reach no seat, whatever a change does to the file."""

import random

import pytest

from tests.evidence.support import propose
from tests.living.conftest import panel

# Nothing but the file gives these away.
VALUES = [f"plum{random.Random(seed).randbytes(3).hex()}" for seed in range(6)]
ENV = "".join(f"PLACE_{n}={value}\n" for n, value in enumerate(VALUES))
SAMPLE = ENV.replace(VALUES[0], "fill-me-in")
FILES = {
    "config/master.key": f"{VALUES[0]}\n",
    "infra/prod.tfvars": f'owner = "{VALUES[1]}"\n',
    "infra/terraform.tfstate": f'{{\n  "result": "{VALUES[2]}"\n}}\n',
    ".kube/config": f"kind: Config\nusers:\n- user:\n    username: {VALUES[3]}\n",
}
FIELDS = "".join(f"  field{n}: other\n" for n in range(20))
MANIFEST = f"kind: Secret\nstringData:\n{FIELDS}  owner: %s\n"
CHANGES = {
    "added": ({}, FILES),
    "deleted": (FILES | {".env": ENV}, dict.fromkeys([*FILES, ".env"])),
    "renamed": ({".env": ENV}, {".env": None, ".env.example": SAMPLE}),
    "moved": ({".env": ENV}, {".env": None, "docs/settings.txt": SAMPLE}),
    "rewritten": ({".env": ENV}, {".env": None, ".env.example": f"export A={VALUES[1]}\n"}),
    "copied": ({".env": ENV}, {"deploy/settings.txt": ENV}),
    "deep in a manifest": ({"db.yaml": MANIFEST % VALUES[0]}, {"db.yaml": MANIFEST % VALUES[1]}),
}


def leaked(text):
    return [value for value in VALUES if value in text]


@pytest.mark.parametrize("how", CHANGES)
def test_no_value_is_in_the_evidence(project, how):
    before, after = CHANGES[how]
    project.commit("Configure", before)
    propose(project, after)
    named = [f"--file={path}" for path, text in after.items() if text]
    shown = project.council("context", "--full", *named).out
    assert "[REDACTED]" in shown
    assert leaked(shown) == []
    assert ("fill-me-in" in shown) == (SAMPLE in after.values())


@pytest.mark.parametrize("name", [".env", "piped", "infra/prod.tfvars"])
def test_context_is_redacted_as_the_file_it_came_from(branch, name):
    branch.write({name: FILES.get(name, ENV)})
    shown = branch.council("context", "--full", "--context", name).out
    assert "[REDACTED]" in shown
    assert leaked(shown) == []


def test_a_revisit_shows_no_value_from_either_diff(project, seat):
    seat(**panel("approve"))
    first, second = ("".join(f"# {x * 40} {n}\n" for n in range(9)) for x in "ab")
    project.commit("Configure", {".env": first + ENV, "web.env": second + ENV})
    propose(project, {".env": None, "first.txt": first, "web.env": second + SAMPLE})
    decision = project.decide()["id"]
    project.git("switch", "-q", "main")
    project.git("merge", "-q", "--no-ff", "proposal", "-m", "Merge")
    project.commit("Publish a sample", {"web.env": None, "second.txt": second})
    server = seat(**panel("keep"))
    project.council("revisit", decision)
    prompts = "".join(call.prompt for call in server.calls("opinion"))
    assert "the change as it was: first.txt" in prompts
    assert "changed since: second.txt" in prompts
    assert leaked(prompts) == []
