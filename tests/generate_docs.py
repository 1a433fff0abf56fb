"""Writes the docs that are generated from the program: `python -m tests.generate_docs`."""

import json
from pathlib import Path

from pydantic.json_schema import models_json_schema
from typer.main import get_command

from council.cli.main import build_app
from council.model.entry import FORMAT, Meta
from council.model.opinion import Opinion, Review
from council.model.synthesis import Synthesis

DOCS = Path(__file__).parent.parent / "docs"


def record_schema():
    kinds = [Meta, Synthesis, Opinion, Review]
    _, schema = models_json_schema(
        [(kind, "validation") for kind in kinds], title=f"council record, format {FORMAT}"
    )
    schema["anyOf"] = [{"$ref": f"#/$defs/{kind.__name__}"} for kind in kinds]
    return (
        json.dumps({"$schema": "https://json-schema.org/draft/2020-12/schema", **schema}, indent=1)
        + "\n"
    )


def commands(group=None, prefix="council"):
    """Every command's full name and definition."""
    for name, command in (group or get_command(build_app())).commands.items():
        yield f"{prefix} {name}", command
        if hasattr(command, "commands"):
            yield from commands(command, f"{prefix} {name}")


def command_reference():
    lines = [
        "# Command reference",
        "",
        "Generated from the program by `python -m tests.generate_docs`.",
    ]
    for name, command in commands():
        arguments = [each for each in command.params if each.param_type_name == "argument"]
        usage = " ".join(
            [
                name,
                *(_spelled(each) if each.required else f"[{_spelled(each)}]" for each in arguments),
            ]
        )
        lines += ["", f"## `{usage}`", "", " ".join((command.help or "").split())]
        rows = [
            (_spelled(each), each.help) for each in command.params if each.help and not each.hidden
        ]
        if rows:
            lines += ["", "| | |", "|---|---|"]
            lines += [
                "| "
                + " | ".join(cell.replace("|", r"\|") for cell in (f"`{spelled}`", meaning))
                + " |"
                for spelled, meaning in rows
            ]
    return "\n".join(lines) + "\n"


def _spelled(parameter):
    if parameter.param_type_name == "argument":
        return (parameter.metavar or parameter.name.upper()).strip("[]")
    value = "" if parameter.is_flag else parameter.metavar or "VALUE"
    return f"{', '.join(parameter.opts)} {value}".strip()


GENERATED = {"record.schema.json": record_schema, "commands.md": command_reference}

if __name__ == "__main__":
    for file, generate in GENERATED.items():
        (DOCS / file).write_text(generate(), encoding="utf-8")
