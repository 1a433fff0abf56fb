"""Lists the names that users' scripts rely on, one line each.

`0.1.0/NAME.txt` holds what the survey NAME returned on that release. Those files are never edited.
Of the Python API, it keeps the members that the release's manual named.
"""

import inspect
import re
from pathlib import Path

import yaml

import council
from council.model.settings import Settings
from tests.generate_docs import commands
from tests.mcp_server.support import connect
from tests.support.scripts import Script, finding

ROOT = Path(council.__file__).parent.parent


def command_lines():
    for name, command in commands():
        arguments = [each for each in command.params if each.param_type_name == "argument"]
        required = sum(each.required for each in command.params)
        yield from (f"{name} needs at most {count}" for count in range(required, 3))
        for place, argument in enumerate(arguments, 1):
            yield f"{name} argument {place}" + " repeats" * (argument.nargs == -1)
        for option in (each for each in command.params if each not in arguments):
            value = "" if option.is_flag else " VALUE" + " repeats" * option.multiple
            yield from (f"{name} {spelling}{value}" for spelling in option.opts)


def settings():
    return _schema_fields("settings", Settings.model_json_schema())


def action():
    definition = yaml.safe_load((ROOT / "action.yml").read_text(encoding="utf-8"))
    for name, each in definition["inputs"].items():
        yield f"input {name} = {each.get('default')!r}"
    yield from (f"output {name}" for name in definition["outputs"])


def python_api():
    for name in council.__all__:
        yield name
        kind = getattr(council, name)
        if not inspect.isclass(kind):
            continue
        for owner in (each for each in kind.__mro__ if each.__module__.startswith("council")):
            members = {**inspect.get_annotations(owner), **vars(owner)}
            for member, value in members.items():
                if re.match(r"(?!model_)[a-z]", member):
                    yield f"{name}.{member}"
                if inspect.isfunction(value) and re.match("[a-z]|__init__", member):
                    yield from _parameters(f"{name}.{member}", value)


def mcp_tools(project):
    with connect(project.root) as agent:
        tools = agent.ask("list_tools").tools
    for tool in tools:
        yield f"{tool.name} needs {sorted(tool.input_schema.get('required', []))}"
        yield from _schema_fields(f"{tool.name} takes", tool.input_schema)
        yield from _schema_fields(f"{tool.name} gives", tool.output_schema)


def json_fields(branch, seat):
    """Follows a decision through its life, with every command that prints JSON."""

    def run(*arguments):
        printed = branch.council(*arguments, "--json", code=None).json
        name = " ".join(arguments[: 2 if arguments[0] in ("config", "seats") else 1])
        return _value_fields(f"{name} ", printed)

    seat(ash=Script("revise", [finding()]), birch=Script("revise"), cedar=Script())
    wire = "text_appears:shop/*.py:not user"
    branch.git("switch", "-q", "main")
    yield from run("record", "Admins refund", "--path", "shop", "--tripwire", wire)
    branch.git("switch", "-q", "refunds")
    branch.git("merge", "-q", "--no-edit", "main")
    for line in ("check", "context", "decide", "nudge last Staff", "accept last"):
        yield from run(*line.split())
    branch.git("switch", "-q", "main")
    branch.git("merge", "-q", "refunds")
    branch.commit("Log refunds", {"shop/log.py": "LOG = []\n"})
    yield from run("due")
    seat(ash=Script("keep"), birch=Script("keep"), cedar=Script("undo"))
    for line in (
        *("revisit last", "outcome last bad Fraud", "diff last", "show last", "list", "stats"),
        *("why shop/auth.py:2", "view --no-open", "export", "reject last", "retire last"),
        *("init", "doctor", "seats", "seats chair ash", "seats remove cedar", "seats install"),
        *("config set size 2", "config get size", "config list", "config unset size"),
    ):
        yield from run(*line.split())


def _parameters(name, function):
    if inspect.iscoroutinefunction(function):
        yield f"{name} is a coroutine"
    for place, each in enumerate(inspect.signature(function).parameters.values()):
        if each.name != "self":
            yield f"{name}({each.name})"
        if place and each.kind is each.POSITIONAL_OR_KEYWORD:
            yield f"{name}({each.name}) is argument {place}"


def _schema_fields(path, schema, definitions=None):
    definitions = definitions or schema.get("$defs", {})
    if "$ref" in schema:
        schema = definitions[schema["$ref"].rpartition("/")[2]]
    if schema.get("type") not in (None, "null", "object", "array"):
        yield from (f"{path}: {each}" for each in schema.get("enum", [schema["type"]]))
    for name, each in schema.get("properties", {}).items():
        yield from _schema_fields(f"{path} {name}", each, definitions)
    for each in schema.get("anyOf", []):
        yield from _schema_fields(path, each, definitions)
    for each in (schema.get("items"), schema.get("additionalProperties")):
        if isinstance(each, dict):
            yield from _schema_fields(f"{path}[]", each, definitions)


def _value_fields(path, value):
    """Each field's path, and its type where it has a value."""
    if isinstance(value, dict):
        for name, each in value.items():
            yield f"{path}.{name}"
            yield from _value_fields(f"{path}.{name}", each)
    elif isinstance(value, list):
        for each in value:
            yield from _value_fields(f"{path}[]", each)
    elif value is not None:
        yield f"{path}: {'number' if type(value) in (int, float) else type(value).__name__}"
