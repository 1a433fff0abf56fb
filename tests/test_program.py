"""The program as a whole: what it loads, what it ships, and the docs generated from it."""

import json
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import jsonschema
import pytest

from council.store.entries import entry_files, read_entry
from tests.generate_docs import DOCS, GENERATED, commands
from tests.support.scripts import Script, finding

ROOT = Path(__file__).parent.parent
HEAVY = {
    "httpx",
    "httpx2",
    "jinja2",
    "markdown_it",
    "rich",
    "asyncio",
    "genai_prices",
    "mcp",
    "numpy",
}


def loaded(project, *arguments):
    log = project.council(*arguments, env={"PYTHONPROFILEIMPORTTIME": "1"}).err
    return set(re.findall(r"^import time:.*\| +(\w+)", log, re.MULTILINE))


@pytest.mark.parametrize(
    "arguments", [["--help"], ["--version"], ["decide", "--help"]], ids=" ".join
)
def test_help_loads_nothing_heavy(project, arguments):
    modules = loaded(project, *arguments)
    assert "typer" in modules
    assert modules & {*HEAVY, "pydantic", "git"} == set()


def test_help_lists_every_command_once_under_its_job(project):
    shown = project.council("--help").out
    listed = re.findall(r"^  ([a-z]+)  +[A-Z]", shown, re.MULTILINE)
    assert sorted(listed) == sorted({name.split()[1] for name, _ in commands()})
    assert re.search(r"needs no model\):\n  check ", shown)
    assert "...\n" not in shown.partition("\n")[2]


def test_reading_the_log_loads_nothing_that_only_a_deliberation_needs(project):
    project.council("record", "Use SQLite", "--path", "shop")
    for arguments in (["show", "last"], ["list"], ["why", "shop"], ["due"]):
        assert loaded(project, *arguments) & HEAVY == {"rich", "markdown_it"}  # ADRs are Markdown


@pytest.mark.parametrize("name", GENERATED)
def test_generated_docs_are_current(name):
    assert (DOCS / name).read_text(encoding="utf-8") == GENERATED[name](), (
        "python -m tests.generate_docs"
    )


def test_the_docs_name_commands_that_exist():
    known = {name.split()[1] for name, _ in commands()}
    for page in [ROOT / "README.md", *DOCS.glob("*.md")]:
        text = page.read_text(encoding="utf-8")
        assert (
            set(re.findall(r"(?:`|^|bin/)council ([a-z]+)(?= [-\"A-Z]|`|$)", text, re.MULTILINE))
            <= known
        )


def test_a_record_fits_the_published_schema_and_survives_a_round_trip(branch, seat):
    seat(ash=Script("revise", [finding()]), birch=Script(), cedar=Script())
    path = branch.decide("--note", "Café ☕")["path"]
    schema = json.loads((DOCS / "record.schema.json").read_text())
    kinds = {"meta": "Meta", "synthesis": "Synthesis", "opinions": "Opinion", "reviews": "Review"}
    for name, content in entry_files(read_entry(branch.root, path), "").items():
        if name.endswith(".json"):
            assert content == (branch.root / path / name).read_bytes()
            own = {"$defs": schema["$defs"], "$ref": f"#/$defs/{kinds[re.split('[./]', name)[0]]}"}
            jsonschema.validate(json.loads(content), own)


def test_the_wheel_holds_every_module_and_template(tmp_path):
    source = tmp_path / "source"
    for folder in ("council", "templates"):
        shutil.copytree(
            ROOT / folder, source / folder, ignore=shutil.ignore_patterns("__pycache__")
        )
    expected = {str(file.relative_to(source)) for file in source.rglob("*") if file.is_file()}
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, source)
    build = "from setuptools.build_meta import build_wheel; build_wheel('dist')"
    subprocess.run([sys.executable, "-c", build], cwd=source, check=True, capture_output=True)
    with zipfile.ZipFile(next(source.glob("dist/*.whl"))) as wheel:
        shipped = {name.replace("council/templates/", "templates/") for name in wheel.namelist()}
    assert expected - shipped == set()
