"""Reads the records in one file, whether it holds one, a whole log or a Kubernetes proposal."""

import re

from council.adrs.cache import Reading
from council.adrs.dates import date_in
from council.adrs.log_file import read_log_file
from council.adrs.parse import read_record
from council.adrs.status import status_of, unquoted
from council.adrs.succession import references_in

_FIELD = re.compile(r"(?m)^([\w-]+):[ \t]*(.*(?:\n[ \t-]+.*)*)")


def read_file(path: str, text: str, is_log: bool, kep_yaml: str | None) -> list[Reading]:
    readings = read_log_file(path, text) if is_log else [read_record(path, text)]
    return readings if kep_yaml is None else [_with_kep_fields(readings[0], kep_yaml)]


def _with_kep_fields(reading: Reading, kep_yaml: str) -> Reading:
    """Replaces what was read from the text with what `kep.yaml` declares."""
    uncommented = re.sub(r"(?m)(?:^|\s)#.*", "", kep_yaml)
    fields = {name: " ".join(value.split()) for name, value in _FIELD.findall(uncommented)}
    wording = unquoted(fields.get("status") or reading.status_text or "unknown")
    declared = {
        "title": unquoted(fields["title"]) if fields.get("title") else reading.title,
        "status": "proposed" if wording == "provisional" else status_of(wording),
        "status_text": wording,
        "date": date_in(fields.get("creation-date", "")) or reading.date,
        "successors": references_in(fields.get("superseded-by", "")),
        "predecessors": references_in(fields.get("replaces", "")),
    }
    return reading.model_copy(update=declared)
