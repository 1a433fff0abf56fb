"""Settings, after every source has been read."""

import difflib
import re
from collections.abc import Collection, Iterable, Mapping
from typing import Annotated, Literal

from pydantic import ConfigDict, Field, PositiveFloat, PositiveInt

from council.model.base import Model
from council.model.errors import CouncilError
from council.model.limits import MAX_SEATS, MIN_SEATS
from council.model.providers import PROVIDER_NAMES

Dollars = Annotated[float, Field(ge=0, allow_inf_nan=False)]
Effort = Literal["none", "minimal", "low", "medium", "high", "xhigh", "max"]
# In the value of a header, `$NAME` or `${NAME}` names a variable.
_REFERENCE = re.compile(r"\$(?:\{([A-Za-z_]\w*)\}|([A-Z_][A-Z0-9_]*)\b)")


class SeatConfig(Model):
    model_config = ConfigDict(extra="forbid")

    provider: str
    model: str | None = None
    perspective: str | None = None
    base_url: str | None = None
    api_key_env: str | None = None
    headers: dict[str, str] | None = Field(default=None, repr=False)
    command: list[str] | str | None = None
    effort: Effort | None = None
    max_output_tokens: PositiveInt | None = None
    window: PositiveInt | None = None
    timeout: PositiveFloat | None = None
    input_price: Dollars | None = None  # per million tokens
    output_price: Dollars | None = None

    @property
    def rates(self) -> tuple[float, float] | None:
        if self.input_price is None or self.output_price is None:
            return None
        return self.input_price, self.output_price


class Settings(Model):
    model_config = ConfigDict(extra="forbid")

    seats: dict[str, SeatConfig] = {}
    panel: list[str] = []  # seat specs; empty means every configured seat
    chair: str | None = None
    chair_effort: Effort | None = None
    chair_max_output_tokens: PositiveInt | None = None
    perspectives: list[str] = []
    size: Annotated[int, Field(ge=MIN_SEATS, le=MAX_SEATS)] | None = None
    timeout: PositiveFloat = 300
    grace: PositiveFloat = 30
    max_cost: Dollars | None = None  # per deliberation
    base: str | None = None  # the default branch, where git cannot tell
    records: str = ".council/decisions"
    adr_folders: list[str] = []  # read as well as the ones council finds
    commit: bool = True
    context_command: list[str] | str | None = None
    suggest: bool = True  # whether the agent skill may suggest a council unasked

    @property
    def named_panel(self) -> list[str]:
        """The specs of the panel; empty when the seats are to be discovered."""
        return self.panel or [*self.seats]

    def seat_config(self, spec: str) -> SeatConfig:
        """Resolve a configured name, or `provider[:model]`."""
        if spec in self.seats:
            return self.seats[spec]
        name, _, model = spec.partition(":")
        if name not in PROVIDER_NAMES:
            remedy = suggestion(name, [*self.seats, *PROVIDER_NAMES])
            raise CouncilError(f"`{name}` is neither a configured seat nor a provider.", remedy)
        return SeatConfig(provider=name, model=model or None)

    @property
    def key_variables(self) -> list[str]:
        keys = [seat.api_key_env for seat in self.seats.values() if seat.api_key_env]
        return keys + [name for value in self._header_values for name in named_variables(value)]

    @property
    def header_secrets(self) -> list[str]:
        """The secrets that are written out in the seats' headers."""
        return [part for part in secret_parts(self._header_values) if not named_variables(part)]

    @property
    def _header_values(self) -> list[str]:
        return [value for seat in self.seats.values() for value in (seat.headers or {}).values()]


def named_variables(value: str) -> list[str]:
    return [braced or bare for braced, bare in _REFERENCE.findall(value)]


def expand(value: str, environ: Mapping[str, str]) -> str:
    return _REFERENCE.sub(lambda named: environ.get(named[1] or named[2], "").strip(), value)


def secret_parts(values: Iterable[str]) -> list[str]:
    """Return each value and its last word, since the token of `Bearer TOKEN` is quoted alone."""
    return [part for value in values for part in (value, *value.split()[-1:])]


def suggestion(given: str, known: Collection[str]) -> str:
    """Return the remedy for a name that is not one of those known."""
    close = difflib.get_close_matches(given[:100].lower(), known, n=1)
    return f"Did you mean `{close[0]}`?" if close else f"Use one of: {', '.join(known)}."
