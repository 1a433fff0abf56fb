"""A found seat that gives way to another of its family if it fails to authenticate."""

from collections.abc import Callable, Sequence

from council.model.errors import CouncilError, SeatError
from council.model.events import Emit, Remark
from council.model.seat import Progress, Reply, Request, Seat, Usage


class ReplaceableSeat(Seat):
    """Passes calls to the first of `specs` that authenticates. The others are built on demand."""

    def __init__(
        self, seat: Seat, specs: Sequence[str], build: Callable[[str], Seat], emit: Emit
    ) -> None:
        self.traits = seat.traits
        self.check_cost: Callable[[], None] = lambda: None  # raises if the panel is now too dear
        self._seats = [seat]  # the last one is in use
        self._spec, *self._untried = specs
        self._build, self._emit = build, emit

    @property
    def replaced(self) -> bool:
        return len(self._seats) > 1

    async def ask(self, request: Request, progress: Progress) -> Reply:
        while True:
            seat = self._seats[-1]
            try:
                return await seat.ask(request, progress)
            except SeatError as error:
                replaced_meanwhile = seat is not self._seats[-1]  # by another member's call
                if error.kind != "auth" or not (replaced_meanwhile or self._replace(error)):
                    raise

    def _replace(self, failure: SeatError) -> bool:
        while self._untried:
            spec = self._untried.pop(0)
            in_use = len(self._seats)
            try:
                self._seats.append(self._build(spec))
                self.traits = self._seats[-1].traits
                self.check_cost()
            except CouncilError as error:
                del self._seats[in_use:]
                self.traits = self._seats[-1].traits
                self._emit(Remark(f"{spec} cannot take the place of {self._spec}. {error.message}"))
                continue
            cause = f"{self._spec} failed to authenticate, so {spec} takes its place"
            recipient = f"the code goes to {self.traits.recipient}"
            self._emit(Remark(f"{cause} and {recipient}. {failure.message}"))
            self._spec = spec
            return True
        return False

    async def prepare(self) -> None:
        await self._seats[-1].prepare()

    async def close(self) -> None:
        for seat in self._seats:
            await seat.close()

    def price(self, usage: Usage) -> float | None:
        return self._seats[-1].price(usage)
