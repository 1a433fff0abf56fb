"""The text by which each decision is matched with code, and the terms and names in it."""

import hashlib
import json
import sqlite3
from collections.abc import Sequence
from contextlib import closing, suppress
from typing import NamedTuple

from council.adrs.sources import CommitTree, Unreadable, WorkTree
from council.model.state import Decision
from council.relevance.mentions import Mention, mentions_of
from council.relevance.passages import passages_of
from council.repo.cache import Cache, writing
from council.repo.repository import Repository
from council.source.words import term_counts
from council.version import VERSION

_RECORDS = "CREATE TABLE IF NOT EXISTS records (digest TEXT PRIMARY KEY, reading TEXT)"


class Record(NamedTuple):
    decision: Decision
    title: str
    text: str  # not yet redacted
    is_file: bool  # the text is an ADR's own, so its line numbers mean something

    @property
    def scope(self) -> list[str]:
        """The paths that council holds for it. Those that an ADR names are found in its text."""
        return self.decision.recorded_paths if self.is_file else self.decision.paths


class RecordReading(NamedTuple):
    terms: dict[str, int]
    mentions: list[Mention]


def read_records(
    repo: Repository, decisions: Sequence[Decision], at: str | None
) -> dict[str, Record]:
    """Gives each decision's record by id. Of an ADR that cannot be shown, it has the summary."""
    texts = {}
    if adrs := [each.adr for each in decisions if each.adr and not each.adr.withheld]:
        source = CommitTree(repo, at) if at else WorkTree(repo)
        source.prepare({adr.path for adr in adrs}.intersection(source.files) if at else ())
        for adr in adrs:
            with suppress(Unreadable):
                texts[adr.id] = adr.own_text(source.text(adr.path))
    return {
        each.id: Record(
            each, _title_of(each), texts.get(each.id) or _text_of(each), each.id in texts
        )
        for each in decisions
    }


def _title_of(decision: Decision) -> str:
    """An embedded panel's title is its prose, which later panels are not given."""
    first = decision.entries[0] if decision.entries and not decision.adr else None
    return first.question if first and first.embedded else decision.title


def _text_of(decision: Decision) -> str:
    """The decision in the shape of an ADR, so that one reader serves both."""
    verdict = decision.operative
    assumptions = verdict.assumptions if verdict and not verdict.embedded else []
    sections = {
        "Context": [entry.question for entry in decision.entries[:1]],
        "Decision": [decision.summary],
        "Assumptions": [each.text for each in assumptions],
    }
    rows = [_title_of(decision)]
    for heading, texts in sections.items():
        rows += [f"## {heading}", *texts] if any(texts) else []
    return "\n\n".join(rows)


def readings_of(repo: Repository, records: Sequence[Record]) -> list[RecordReading]:
    """Readings are kept by the record's content, so that none goes stale."""
    digests = [_digest(each) for each in records]

    def read(db: sqlite3.Connection) -> list[RecordReading]:
        query = "SELECT records.* FROM json_each(?) CROSS JOIN records ON digest = value"
        known = dict(db.execute(query, [json.dumps(digests)]))
        pairs = zip(digests, records, strict=True)
        if new := {key: _read_record(each) for key, each in pairs if key not in known}:
            with writing(db):
                db.executemany("INSERT OR REPLACE INTO records VALUES (?, ?)", new.items())
        known |= new
        loaded = (json.loads(known[key]) for key in digests)
        return [RecordReading(terms, [*map(Mention._make, rows)]) for terms, rows in loaded]

    file = repo.cache_dir / f"readings-{VERSION}-2.sqlite"
    with closing(Cache(file, _RECORDS, lambda db: None)) as cache:
        return cache.use(read)


def _digest(record: Record) -> str:
    content = f"{record.decision.path}\0{record.text}"
    return hashlib.sha256(content.encode(errors="replace")).hexdigest()


def _read_record(record: Record) -> str:
    passages = passages_of(record.decision.path, record.text)
    return json.dumps([term_counts(record.text), mentions_of(passages)])
