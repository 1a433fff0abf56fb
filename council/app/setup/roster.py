"""`council seats`: show the panel, and change who sits on it."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from council.app.log.read import load_entry, read_log
from council.app.panel.seating import seat_panel
from council.app.requests import PanelRequest
from council.app.setup.configure import Change, changed, editing
from council.app.setup.context import SetupContext
from council.app.setup.doctor import check_seats, found_panel
from council.app.workspace import Workspace
from council.model.deliberation import Member
from council.model.errors import CouncilError
from council.model.events import Event, Remark
from council.model.providers import PROVIDER_NAMES, provider_of
from council.model.settings import suggestion
from council.model.text import slug
from council.seats.provider import SeatContext, provider

_ENTRIES_SEARCHED = 50


@dataclass(frozen=True)
class PeerRank:
    rank: int
    of: int
    decision: str


@dataclass(frozen=True)
class RosterRow:
    name: str
    provider: str
    model: str | None
    perspective: str | None = None
    recipient: str | None = None
    chair: bool = False
    votes: bool = True  # a chair from outside the panel gives no opinion
    last_rank: PeerRank | None = None


@dataclass(frozen=True)
class Roster:
    seats: list[RosterRow]
    origin: str  # the source of settings that chose them, or "found"
    notes: list[str] = field(default_factory=list)
    problem: str | None = None  # why `decide` could not seat this panel


def roster(setup: SetupContext) -> Roster:
    settings, origins, notes = setup.settings, setup.configuration.origins, []
    origin = origins.get("panel" if settings.panel else "seats", "")
    origin = origin if settings.named_panel else "found"

    def note(event: Event) -> None:
        if isinstance(event, Remark):
            notes.append(event.text)

    try:
        seating = seat_panel(settings, PanelRequest(), SeatContext(setup.environ, note))
    except CouncilError as error:
        configs = {spec: settings.seat_config(spec) for spec in settings.named_panel}
        rows = [
            RosterRow(
                spec, each.provider, each.model, each.perspective, chair=spec == settings.chair
            )
            for spec, each in configs.items()
        ]
        return Roster(_with_ranks(setup, rows), origin, notes, setup.redact(str(error)))

    def row(member: Member) -> RosterRow:
        return RosterRow(
            **member.info.model_dump(include={"name", "provider", "model", "perspective"}),
            recipient=member.seat.traits.recipient,
            chair=member is seating.chair,
            votes=member in seating.members,
        )

    everyone = {each.name: each for each in [*seating.members, seating.chair] if each}
    return Roster(_with_ranks(setup, [*map(row, everyone.values())]), origin, notes)


def _with_ranks(setup: SetupContext, rows: list[RosterRow]) -> list[RosterRow]:
    """Adds each seat's place in the newest peer ranking of this repository that included it."""
    if not setup.root or not (setup.root / setup.settings.records).is_dir():
        return rows
    workspace = Workspace.open(setup.root, setup.environ)
    headers = [entry for decision in read_log(workspace).decisions for entry in decision.verdicts]
    names = {row.name for row in rows}
    ranks: dict[str, PeerRank] = {}
    headers = [header for header in headers if names.intersection(header.seats)]
    for header in sorted(headers, key=lambda each: each.time)[::-1][:_ENTRIES_SEARCHED]:
        with suppress(CouncilError):
            synthesis = load_entry(workspace, header).synthesis
            ranking = synthesis.ranking if synthesis else []
            for each in ranking:
                ranks.setdefault(each.seat, PeerRank(each.rank, len(ranking), header.decision))
        if names <= ranks.keys():
            break
    return [replace(row, last_rank=ranks.get(row.name)) for row in rows]


def add_seat(
    setup: SetupContext, spec: str, name: str | None, fields: dict[str, Any], shared: bool
) -> Change:
    with editing(setup, shared) as file:
        seats, panel = file.get(("seats",)) or {}, file.get(("panel",))
        if spec in seats and not name and not any(fields.values()):
            if not panel or spec in panel:
                remedy = "To seat its provider twice, give the second a --name."
                raise CouncilError(f"`{spec}` is on the panel already.", remedy)
            name, table = spec, None
        else:
            table = _table(spec, fields)
            name = name or _free_name(table, seats)
            if name in seats:
                remedy = f"Choose another --name, or use `council config set seats.{name}.KEY`."
                raise CouncilError(f"There is a seat named `{name}` already.", remedy)
            for key, value in table.items():
                file.set(("seats", name, key), value)
        if panel and name not in panel:
            file.set(("panel",), [*panel, name])
    change = changed(setup, file, f"Added {name}", "seats", "panel")
    if not seats and not panel:
        change.notes.append("Named seats replace found ones, so add any others that you want.")
    if table and (problem := _unusable(setup, name)):
        change.notes.append(f"It cannot sit yet: {problem}")
    return change


def remove_seat(setup: SetupContext, name: str, shared: bool) -> Change:
    with editing(setup, shared, repairing=True) as file:
        seats, panel = file.get(("seats",)) or {}, file.get(("panel",)) or []
        if name not in seats and name not in panel:
            if seats or panel or setup.settings.named_panel:
                listed = ", ".join(dict.fromkeys([*seats, *panel]))
                remedy = f"It has: {listed}." if listed else "`council seats` says which file does."
                raise CouncilError(f"{file.name} has no seat `{name}`.", remedy)
            panel = _found_specs(setup, name)
        rest = [spec for spec in panel if spec != name]
        if name in panel and not rest and (name not in seats or len(seats) > 1):
            # An empty panel would mean every seat, and send the code to ones left off it.
            raise CouncilError(
                f"`{name}` is the only seat on the panel.",
                "Add another first, or run `council config unset panel`.",
            )
        if name in seats:
            file.unset(("seats", name))
        if rest:
            file.set(("panel",), rest)
        elif panel:
            file.unset(("panel",))
        if file.get(("chair",)) == name:
            file.unset(("chair",))
    change = changed(setup, file, f"Removed {name}", "panel")
    if not rest and seats.keys() == {name}:
        change.notes.append("No seat is named there now, so council will seat those it finds.")
    return change


def list_models(setup: SetupContext, spec: str) -> list[str]:
    config = setup.settings.seat_config(spec)
    try:
        return provider(config.provider).list_models(config, setup.environ)
    except CouncilError as error:
        raise CouncilError(setup.redact(error.message), error.remedy) from None


def _table(spec: str, fields: dict[str, Any]) -> dict[str, Any]:
    name, _, model = spec.partition(":")
    if name not in PROVIDER_NAMES:
        raise CouncilError(f"`{name}` is not a provider.", suggestion(name, PROVIDER_NAMES))
    table = {"provider": name, "model": model} | {key: v for key, v in fields.items() if v}
    if name == "local" and (path := Path(table["model"]).expanduser()).is_file():
        table["model"] = str(path.absolute())  # council will be run from other folders
    return {key: value for key, value in table.items() if value}


def _free_name(table: dict[str, Any], taken: dict[str, Any]) -> str:
    name, model = str(table["provider"]), slug(Path(table.get("model", "")).name)
    if name == "openai-compatible" and model:
        return model
    return f"{name}-{model}" if name in taken and model else name


def _unusable(setup: SetupContext, name: str) -> str | None:
    setup = SetupContext(setup.environ, setup.root)  # with the settings as they are now
    with suppress(CouncilError):
        (check,) = check_seats(setup, [name])
        if not check.ready:
            return f"{check.detail}. {check.remedy}".strip()
    return None


def _found_specs(setup: SetupContext, leaving: str) -> list[str]:
    """The found panel, written out so that one seat can be left off it."""
    specs = found_panel(setup, setup.settings)
    named = [leaving if provider_of(spec) == leaving else spec for spec in specs]
    if leaving not in named:
        raise CouncilError(f"`{leaving}` is not on the panel.", "See `council seats`.")
    return named
