"""What a change depends on and who calls it, according to tools that share no code with council.

Each oracle takes a checkout, the added lines and the lines that border on a removal, and gives:

- the functions, types and top-level values that the added lines name, as `[path, line, name]`;
- the edited functions that are not wholly new, each with every line that refers to it.
"""

import ast
import json
import re
import subprocess
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path
from typing import Any, TypedDict

from pygments.lexers import get_lexer_for_filename
from pygments.token import Name

TEST = re.compile(r"(?i)test|spec|example|bench")
_WORDS = re.compile(r"[a-z][A-Z]|[a-z]_+[a-z]")
_HERE = Path(__file__).parent
_CTAGS_FUNCTIONS = ("function", "method", "singletonMethod")
_CTAGS_OTHERS = (
    *("class", "struct", "interface", "enum", "trait", "typedef", "module", "macro"),
    *("constant", "define", "enumerator", "enumConstant"),
)


@dataclass(frozen=True)
class Edits:
    files: list[str]  # every file of the language
    added: dict[str, list[int]]
    touched: dict[str, list[int]]  # the added lines, and the line above each removal

    def edit(self, path: str, first: int, last: int) -> bool:
        """Whether these lines were edited, and are not all new."""
        lines = set(range(first, last + 1))
        added = set(self.added[path])
        edited = lines & added or (lines - {last}) & set(self.touched[path])
        return bool(edited and lines - added)


class Function(TypedDict):
    name: str
    callers: list[tuple[str, int]]


class Truth(TypedDict):
    definitions: list[tuple[str, int, str]]
    functions: list[Function]


def jedi_oracle(root: Path, edits: Edits) -> Truth:
    import jedi  # only this oracle needs it

    project = jedi.Project(root, added_sys_path=[str(root / "src")], sys_path=[])
    texts = {path: (root / path).read_text(errors="replace") for path in edits.files}

    @cache
    def names(path: str) -> list[Any]:
        script = jedi.Script(texts[path], path=root / path, project=project)
        return script.get_names(all_scopes=True, definitions=False, references=True)

    def targets(name: Any) -> Iterator[tuple[str, int, str]]:
        for found in name.goto(follow_imports=True)[-1:]:  # the last of several overloads
            if found.module_path and found.module_path.is_relative_to(root):
                top_level = found.type == "statement" and found.parent().type == "module"
                if top_level or found.type in ("function", "class", "property"):
                    yield found.module_path.relative_to(root).as_posix(), found.line, found.name

    def callers(path: str, node: ast.FunctionDef | ast.AsyncFunctionDef) -> list[tuple[str, int]]:
        holding = [x for x in edits.files if re.search(rf"\b{node.name}\b", texts[x])]
        return [
            (other, name.line)
            for other in holding
            for name in names(other)
            if name.name == node.name
            and not (other == path and node.lineno <= name.line <= (node.end_lineno or 0))
            and (path, node.lineno, node.name) in targets(name)
        ]

    truth = Truth(definitions=[], functions=[])
    for path, added in edits.added.items():
        truth["definitions"] += [x for n in names(path) if n.line in added for x in targets(n)]
        truth["functions"] += [
            Function(name=node.name, callers=callers(path, node))
            for node in ast.walk(ast.parse(texts[path]))
            if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)
            and not node.name.startswith("__")
            and edits.edit(path, node.lineno, node.end_lineno or 0)
        ]
    return truth


def ctags_oracle(root: Path, edits: Edits) -> Truth:
    """ctags resolves nothing, so only names with one definition in the repository count.

    A function's name must also have several words: `get` or `join` is as likely to be a library's.
    """
    command = ["ctags", "--output-format=json", "--fields=+ne", "--sort=no", "-L", "-", "-f", "-"]
    rows = _output(command, root, "\n".join(edits.files)).splitlines()
    tags = sorted(map(json.loads, rows), key=lambda tag: (tag["path"], tag["line"]))
    by_name = defaultdict(list)
    for tag, following in zip(tags, [*tags[1:], None], strict=True):
        same_file = following and following["path"] == tag["path"]
        tag.setdefault("end", following["line"] - 1 if same_file else tag["line"] + 50)
        if not (tag["kind"] == "method" and tag.get("scope", "").endswith(tag["name"])):
            by_name[tag["name"]].append(tag)  # a constructor is not a second definition
    unique = {
        name: found[0]
        for name, found in by_name.items()
        if len(found) == 1 and (found[0]["kind"] not in _CTAGS_FUNCTIONS or _WORDS.search(name))
    }
    texts = {path: (root / path).read_text(errors="replace") for path in edits.files}

    @cache
    def references(path: str) -> list[tuple[int, str]]:
        """Calls of the unique functions, and mentions of the unique types and constants."""
        found, text, line = [], texts[path], 1
        for start, kind, word in get_lexer_for_filename(path).get_tokens_unprocessed(text):
            if kind in Name and (tag := unique.get(word.rpartition("\\")[2])):
                called = text.startswith("(", start + len(word)) or path.endswith(".rb")
                counts = called if tag["kind"] in _CTAGS_FUNCTIONS else _is_type_or_constant(tag)
                if counts and (TEST.search(path) or not TEST.search(tag["path"])):
                    found.append((line, tag["name"]))
            line += word.count("\n")
        return found

    def callers(tag: dict[str, Any]) -> list[tuple[str, int]]:
        return [
            (path, line)
            for path in edits.files
            if tag["name"] in texts[path]
            for line, name in references(path)
            if name == tag["name"]
            and not (path == tag["path"] and tag["line"] <= line <= tag["end"])
            and not path.endswith((".h", ".hpp"))  # a prototype looks like a call
        ]

    named = [x for path, added in edits.added.items() for n, x in references(path) if n in added]
    return Truth(
        definitions=[(unique[name]["path"], unique[name]["line"], name) for name in named],
        functions=[
            Function(name=name, callers=callers(tag))
            for name, tag in unique.items()
            if tag["kind"] in _CTAGS_FUNCTIONS
            and tag["path"] in edits.added
            and edits.edit(tag["path"], tag["line"], tag["end"])
        ],
    )


def _is_type_or_constant(tag: dict[str, Any]) -> bool:
    return tag["kind"] in _CTAGS_OTHERS and (tag["name"][0].isupper() or "_" in tag["name"])


def typescript_oracle(root: Path, edits: Edits) -> Truth:
    """Needs `typescript` 5 on NODE_PATH."""
    return json.loads(_output(["node", _HERE / "oracle.cjs"], root, json.dumps(asdict(edits))))


def go_oracle(root: Path, edits: Edits) -> Truth:
    command = ["go", "run", "oracle.go", root]
    return json.loads(_output(command, _HERE, json.dumps(asdict(edits))))


def _output(command: list[Any], folder: Path, stdin: str) -> str:
    return subprocess.check_output(command, cwd=folder, input=stdin, text=True, errors="replace")


ORACLES: dict[tuple[str, ...], Callable[[Path, Edits], Truth]] = {
    (".py",): jedi_oracle,
    (".js", ".jsx", ".cjs", ".mjs", ".ts", ".tsx"): typescript_oracle,
    (".go",): go_oracle,
    (".c", ".h", ".cc", ".cpp", ".hpp"): ctags_oracle,
    **{(suffix,): ctags_oracle for suffix in (".java", ".cs", ".rs", ".rb", ".php")},
}
