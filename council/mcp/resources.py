"""Offers each decision as one MCP resource, in Markdown."""

from urllib.parse import unquote

from mcp import types

from council.app.due import check_for_alerts
from council.app.log.read import UnknownDecision, read_log
from council.app.log.recording import Recorded
from council.app.log.timeline import show
from council.app.workspace import Workspace
from council.mcp.present import URI_PREFIX, uri
from council.model.errors import CouncilError
from council.model.state import Decision
from council.model.text import clip
from council.render.escape import markdown, plain
from council.render.record import entry_details

_MARKDOWN = "text/markdown"
_PAGE = 200

TEMPLATE = types.ResourceTemplate(
    uri_template=URI_PREFIX + "{id}",
    name="decision",
    description="A decision's whole record, by its id, any unique part of that, or `last`.",
    mime_type=_MARKDOWN,
)


def list_page(workspace: Workspace, cursor: str | None) -> types.ListResourcesResult:
    """Lists one page. The cursor is the last id sent, so a new record shifts no later page."""
    decisions = read_log(workspace).decisions
    ids = [decision.id for decision in decisions]
    if cursor and cursor not in ids:
        raise CouncilError("That cursor is no longer valid.", "List again from the start.")
    start = ids.index(cursor) + 1 if cursor else 0
    page = decisions[start : start + _PAGE]
    check_for_alerts(workspace, page)
    return types.ListResourcesResult(
        resources=[
            types.Resource(
                uri=uri(decision),
                name=decision.id,
                title=clip(plain(decision.title), 160),
                description=_description(decision),
                mime_type=_MARKDOWN,
            )
            for decision in page
        ],
        next_cursor=page[-1].id if start + _PAGE < len(decisions) else None,
    )


def _description(decision: Decision) -> str:
    words = [decision.status, *(alert.kind for alert in decision.alerts), decision.date]
    return ", ".join(str(word) for word in words if word)


def read(workspace: Workspace, address: str) -> types.ReadResourceResult:
    """Renders a whole decision. The address is looked up in the log, never used as a path."""
    if not address.startswith(URI_PREFIX):
        raise UnknownDecision(f"A record's address starts with {URI_PREFIX}.")
    timeline = show(workspace, unquote(address.removeprefix(URI_PREFIX)))
    decision = timeline.decision
    reason = f" ({decision.why_status})" if decision.why_status else ""
    parts = [f"Status today: {decision.status}{reason}. Files: {decision.path}"]
    parts += [f"{each.kind.capitalize()}. {markdown(each.text)}" for each in decision.alerts]
    parts += [each.notice for each in timeline.damage]
    for entry in timeline.entries:
        if decision.adr and entry.path == decision.path:
            parts.append(timeline.adr_text)
        else:
            earlier = timeline.earlier(entry)
            readme = Recorded(entry, earlier, timeline=timeline.entries).readme
            parts.append(f"{readme}\n{entry_details(entry)}" if entry.opinions else readme)
    text = plain("\n\n---\n\n".join(part.strip() for part in parts))
    contents = types.TextResourceContents(uri=address, mime_type=_MARKDOWN, text=text)
    return types.ReadResourceResult(contents=[contents])
