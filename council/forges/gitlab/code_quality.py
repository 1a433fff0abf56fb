"""The Code Quality report, which GitLab shows on a merge request without any token."""

import json

from council.app.pull_request.job import JobResult
from council.model.base import digest
from council.model.evidence import Fact
from council.model.synthesis import PooledFinding
from council.model.text import clip, one_line
from council.render.escape import visible

_FACT_SEVERITY = {
    "secret": "critical",
    "tripwire": "major",
    "tried-before": "minor",
    "perhaps-forgotten": "info",
}
_WHOLE_CHANGE = "."  # GitLab requires a path
_LONGEST_DESCRIPTION = 1000


def code_quality_report(result: JobResult) -> bytes:
    items = [_of_finding(each) for each in result.findings]
    items += [_of_fact(each) for each in result.facts if each.kind in _FACT_SEVERITY]
    return json.dumps(items, indent=2).encode()


def _of_finding(finding: PooledFinding) -> dict[str, object]:
    citation = finding.citation
    text = f"{finding.title.rstrip('.')}. {finding.detail}"
    line = citation.line or finding.line
    if citation.side == "old":  # the number would point at other code in the new file
        text, line = f"{text} (On the removed line {line}.)", None
    return _item("finding", text, finding.severity, citation.path or finding.path, line)


def _of_fact(fact: Fact) -> dict[str, object]:
    return _item(fact.kind, fact.text, _FACT_SEVERITY[fact.kind], fact.path, fact.line)


def _item(
    kind: str, text: str, severity: str, path: str | None, line: int | None
) -> dict[str, object]:
    place = (path or _WHOLE_CHANGE).removeprefix("./")
    return {
        "description": clip(visible(one_line(text)), _LONGEST_DESCRIPTION),
        "check_name": f"council/{kind}",
        # GitLab shows only one of the items that share a fingerprint.
        "fingerprint": digest(kind, text, place, line),
        "severity": severity,
        "location": {"path": visible(place), "lines": {"begin": max(line or 1, 1)}},
    }
