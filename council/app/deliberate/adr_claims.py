"""The claims of an ADR that a revisit checks one by one, and the code to check them against."""

import re
from collections.abc import Sequence
from posixpath import commonpath

from council.app.log.read import read_adr_text
from council.app.panel.session import PanelSession
from council.app.workspace import Workspace
from council.model.due import DueReason
from council.model.evidence import Evidence, file_lines, numbered
from council.model.state import Decision
from council.model.synthesis import Synthesis
from council.model.text import count, estimate_tokens
from council.relevance.claims import Claim, claims_of
from council.relevance.mentions import Mention
from council.relevance.passages import passages_of
from council.relevance.ties import is_code
from council.repo.listing import files_containing
from council.repo.repository import decode
from council.repo.source_tree import SourceTree
from council.source.kinds import is_source, role

_MOST_CLAIMS = 8
_FILES_NAMED = 3
_FILES_READ = 20  # for one name
_LINES_BEFORE, _LINES_AFTER = 4, 16
_MOST_TOKENS = 8_000
_DECLARES = r"\b(?:class|def|func|function|fn|type|struct|interface|enum|trait|message|const)\b"


def adr_claims(
    workspace: Workspace, decision: Decision, then: Synthesis, due: Sequence[DueReason]
) -> list[Claim]:
    """The ADR's claims, less those that the earlier verdict has as assumptions."""
    if not decision.adr:
        return []
    lines_before = decision.adr.lines[0] - 1 if decision.adr.lines else 0  # in a shared file
    text = "\n" * lines_before + read_adr_text(workspace, decision.adr)
    passages = passages_of(decision.path, text)
    gone = {each.name for reason in due if reason.kind == "drift" for each in reason.names}
    assumed = {each.text for each in then.assumptions}
    return [each for each in claims_of(passages, gone, _MOST_CLAIMS) if each.text not in assumed]


def claim_evidence(
    session: PanelSession, claims: Sequence[Claim], near: Sequence[str]
) -> list[Evidence]:
    """Lists the claims, says where each name in them is today, and excerpts that code.

    Of the files that hold a name, those closest to the paths in `near` are shown.
    """
    if not claims:
        return []
    code = session.code
    # What is spelled like a path and names no file, such as `sdk.Result`, is looked for as text.
    names = dict.fromkeys(
        name._replace(is_path=name.is_path and bool(_files_named(code, name.name)))
        for claim in claims
        for name in claim.names
    )
    holders = {name: _files_with(session, name) for name in names}
    for paths in holders.values():
        paths.sort(key=lambda path: _order(path, near))
    certain = {name for claim in claims for name in claim.certain}
    holders = {name: paths for name, paths in holders.items() if paths or name.name in certain}
    listed = "\n".join(f"- {claim.text}" for claim in claims)
    items = [_note("decided", "The ADR's claims", listed)]
    if holders:
        places = "\n".join(_whereabouts(name, paths) for name, paths in holders.items())
        items.append(_note("names", "Where the names in the claims are today", places))
    tokens = min(_MOST_TOKENS, session.budget.window // 8)
    for name, paths in holders.items():
        item = _excerpt(session, name, paths[:_FILES_READ])
        if item and (size := estimate_tokens(item.text)) <= tokens:
            items.append(item)
            tokens -= size
    return items


def _files_named(code: SourceTree, path: str) -> list[str]:
    return code.paths.matching(path) or code.paths.matching(f"*/{path.lstrip('/')}")


def _files_with(session: PanelSession, name: Mention) -> list[str]:
    """The files that a path names, or that hold an identifier."""
    code, tree = session.code, session.evidence_request.subject.tree
    if name.is_path:
        paths = _files_named(code, name.name)
    else:
        paths = [*filter(is_code, files_containing(code.repo, tree, name.name, whole_word=True))]
    return [path for path in paths if path in code.files and not session.ignored(path)]


def _order(path: str, near: Sequence[str]) -> tuple[bool, bool, int]:
    shared = max((len(commonpath([path, each.lstrip("/")])) for each in near), default=0)
    return not is_source(path), role(path) != "source", -shared


def _whereabouts(name: Mention, paths: list[str]) -> str:
    if not paths:
        return f"{name.name}: not found, spelled so, in the code that may be shown"
    more = ", …" if len(paths) > _FILES_NAMED else ""
    return f"{name.name}: {count(len(paths), 'file')} ({', '.join(paths[:_FILES_NAMED])}{more})"


def _note(kind: str, title: str, text: str) -> Evidence:
    return Evidence(kind=kind, title=title, why="to check the ADR against", text=text, excerpt=text)


def _excerpt(session: PanelSession, name: Mention, paths: list[str]) -> Evidence | None:
    """The lines that declare an identifier or else first use it, or the start of a named file."""
    code, word = session.code, rf"\b{re.escape(name.name)}\b"
    searches = [""] if name.is_path else [rf"{_DECLARES} +(?:\([^)\n]*\) )?{word}", word]
    if name.is_path and len(paths) != 1:
        return None
    texts = {path: decode(content) for path, content in code.read(paths) if b"\0" not in content}
    for search in searches:
        for path in filter(texts.__contains__, paths):
            if found := re.search(search, texts[path]):
                at = texts[path].count("\n", 0, found.start())
                lines = file_lines(session.workspace.redact(texts[path], path))
                shown = lines[max(0, at - _LINES_BEFORE) : at + _LINES_AFTER]
                return Evidence(
                    kind="file",
                    title=path,
                    why=f"a claim names {name.name}",
                    path=path,
                    blob=code.files[path].blob,
                    spans=[(shown[0].number, shown[-1].number)],
                    cut=len(shown) < len(lines),
                    text=numbered(shown),
                )
    return None
