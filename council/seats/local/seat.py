"""A seat on a model that runs on this machine, in llama.cpp."""

import asyncio
import re
import secrets
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import replace
from pathlib import Path

from council.model.errors import SeatError
from council.model.seat import Progress, Reply, Request, Seat, Traits, Usage
from council.model.settings import SeatConfig
from council.seats.http.chat import ChatSeat
from council.seats.http.endpoint import Endpoint
from council.seats.local.catalog import Release
from council.seats.local.child import ChildFailed, spawn
from council.seats.local.form import Form
from council.seats.local.install import install
from council.seats.prices import Pricing
from council.seats.provider import SeatContext

WINDOW = 6_144
_MOST_ROOM = 3
_CALL_SECONDS = 900  # from the moment a call leaves the queue
_QUEUE_SECONDS = 86_400


class Slot:
    """First come, first served, except that a call goes first if its prefix is the one in memory.

    The parts of a split diff are then read once each, rather than once for every member.
    """

    def __init__(self) -> None:
        self._waiting: dict[asyncio.Event, str] = {}
        self._holder: asyncio.Event | None = None

    @asynccontextmanager
    async def hold(self, prefix: str) -> AsyncIterator[None]:
        turn = asyncio.Event()
        self._waiting[turn] = prefix
        if self._holder is None:
            self._pass_on(prefix)
        try:
            await turn.wait()
            yield
        finally:
            del self._waiting[turn]
            if self._holder is turn:
                self._pass_on(prefix)

    def _pass_on(self, prefix: str) -> None:
        waiting = self._waiting
        self._holder = min(waiting, key=lambda turn: waiting[turn] != prefix, default=None)
        if self._holder:
            self._holder.set()


class LocalSeat(Seat):
    def __init__(
        self, config: SeatConfig, seat_context: SeatContext, model: Release | Path
    ) -> None:
        self._seat_context = seat_context
        self._may_download = seat_context.may_download(config)
        self._release = model if isinstance(model, Release) else None
        self._path = model.path(seat_context.environ) if isinstance(model, Release) else model
        self._limit = config.timeout or _CALL_SECONDS
        self._slot = Slot()
        self._opened = AsyncExitStack()
        self._key = secrets.token_urlsafe()  # any page in a browser can reach a loopback port
        self._address: str | None = None
        self._failure: SeatError | None = None
        self.traits = Traits(
            provider="local",
            model=model.name,  # never a whole path, which would reach the record
            recipient="this machine only",
            window=config.window or WINDOW,
            timeout=_QUEUE_SECONDS,
            silent=True,  # while it queues, and while it reads the prompt
            embedded=True,
        )

    def price(self, usage: Usage) -> float:
        return 0.0

    async def prepare(self) -> None:
        if self._release:
            await install(self._release, self._seat_context, self._may_download)

    async def ask(self, request: Request, progress: Progress) -> Reply:
        form = Form(request, room=max(1, min(_MOST_ROOM, self.traits.window // WINDOW)))
        fitted = replace(
            request,
            evidence=_without_control_tokens(request.evidence),
            task=_without_control_tokens(form.task),
            effort=None,
            max_output_tokens=None,
        )
        async with self._slot.hold(request.evidence):
            try:
                async with asyncio.timeout(self._limit):
                    reply = await self._complete(fitted, form.grammar, progress)
            except TimeoutError:
                remedy = "Close other busy programs, or raise this seat's `timeout`."
                cause = f"No answer within {self._limit:g} s."
                raise SeatError("timeout", cause, remedy) from None
            except SeatError as error:
                raise _explained(error) from None
        return Reply(text=form.read(reply.text), usage=reply.usage, model=self.traits.model)

    async def close(self) -> None:
        self._address = None
        await self._opened.aclose()

    async def _complete(self, request: Request, grammar: str, progress: Progress) -> Reply:
        self._address = self._address or await self._serve()
        extra = {
            "response_format": None,
            "grammar": grammar,
            "temperature": 0,
            "chat_template_kwargs": {"enable_thinking": False},
        }
        endpoint, config = Endpoint(f"{self._address}/v1", self._key), SeatConfig(provider="local")
        chat = ChatSeat(
            config, self.traits, endpoint, Pricing(rates=(0, 0)), SeatContext({}), extra
        )
        try:
            return await chat.ask(request, progress)
        finally:
            await chat.close()

    async def _serve(self) -> str:
        if self._failure:
            raise self._failure
        await self.close()  # a load that was cancelled
        arguments = {"path": str(self._path), "window": self.traits.window, "key": self._key}
        job = spawn("council.seats.local.serve_job", arguments, self._seat_context.environ)
        reports = await self._opened.enter_async_context(job)
        try:
            return str((await anext(reports))["address"])
        except ChildFailed as error:
            cause = f"llama.cpp could not load {self._path.name} ({error})."
            remedy = "Check that it is a whole GGUF chat model, and that it fits in memory."
            if self._release:
                remedy = "Free some memory, or delete that file from council's cache to remake it."
            self._failure = SeatError("model", cause, remedy)
            raise self._failure from None


def _without_control_tokens(text: str) -> str:
    """Break up tokens such as `<|im_end|>`, which llama.cpp would obey even inside a diff."""
    return re.sub(r"<\|(?=\w+\|>)", "<\u200b|", text)


def _explained(error: SeatError) -> SeatError:
    """Replace advice meant for a remote server with advice for the embedded model."""
    if error.kind == "overflow" or "context size" in error.message:
        remedy = "Send less, or raise this seat's `window`."
        return SeatError("overflow", "The prompt does not fit the embedded model's window.", remedy)
    if error.kind == "unreachable":
        return SeatError("error", "llama.cpp stopped.", "Check that the model fits in memory.")
    return error
