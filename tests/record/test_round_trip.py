from datetime import UTC, datetime

from hypothesis import given
from hypothesis import strategies as st

from council.model.entry import DamagedEntry, Entry, Meta
from council.model.opinion import Citation, Finding, Opinion
from council.model.seat import SeatInfo
from council.model.synthesis import Assumption, Synthesis, Tripwire
from council.store.entries import entry_files, parse_entry


def entry_of(text, line):
    citation = Citation(verified=True, path=text, line=line, excerpt=text)
    found = Finding(id="a1", title=text, severity="major", quote=text, line=line, citation=citation)
    opinion = Opinion(
        seat="ash", label="a", stance=text, recommendation=text, confidence="low", findings=[found]
    )
    assumption = Assumption(text=text, tripwires=[Tripwire(kind="text_appears", value=text)])
    said = Synthesis(
        title=text, verdict=text, recommendation=text, confidence="low", assumptions=[assumption]
    )
    panel = [SeatInfo(name="ash", provider=text)]
    meta = Meta(
        format=1,
        id="x",
        decision="x",
        kind="decide",
        time=datetime(2027, 1, 2, tzinfo=UTC),
        author=text,
        title=text,
        panel=panel,
    )
    return Entry("x", meta, said, [opinion])


@given(st.text(), st.none() | st.integers())
def test_what_is_written_is_read_back(text, line):
    entry = entry_of(text, line)
    assert parse_entry("x", entry_files(entry, "")) == entry


@given(
    st.sampled_from(["meta.json", "synthesis.json", "opinions/ash.json"]),
    st.integers(0, 400),
    st.binary(max_size=4),
)
def test_damage_is_named_and_never_crashes(name, place, noise):
    files = entry_files(entry_of("text", 3), "")
    files[name] = files[name][:place] + noise + files[name][place + 2 :]
    try:
        outcome = parse_entry("x", files).path
    except DamagedEntry as error:
        outcome = error.message
    assert outcome == "x" or name in outcome or "upgrade council" in outcome
