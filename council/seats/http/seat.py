"""What every HTTP seat does, whatever its wire protocol: retry, adapt, cache and price."""

import asyncio
import json
import re
from abc import abstractmethod
from collections.abc import Mapping
from contextlib import aclosing
from dataclasses import dataclass, field, replace
from typing import ClassVar

from council.model.errors import SeatError
from council.model.events import Remark
from council.model.seat import Progress, Reply, Request, Seat, Traits, Usage, sum_usage
from council.model.settings import SeatConfig
from council.model.text import clip
from council.seats.http.answer import Frame, Get, StreamedReply, present
from council.seats.http.caching import PromptCache
from council.seats.http.endpoint import Endpoint
from council.seats.http.failures import ServerError, Transient, ending, reported
from council.seats.http.features import RequestFeatures
from council.seats.http.retries import Retries
from council.seats.http.transport import Transport
from council.seats.prices import Pricing
from council.seats.provider import SeatContext

_MAX_SOURCES = 100
_SCHEMA_BROKEN = "schema_enforcement_failed"  # Anthropic's finish reason; gateways pass it on
# These objections come from a model's chat template or from a gateway, under any status.
_OPTIONAL_EVERYWHERE = {
    "system": r"\b(system|developer)\W{0,3}(role|message|prompt|instruction)"
    r"|role\b.{0,40}\bsystem\b|roles must alternate|only user and (assistant|model) roles",
    "number_enums": r"\benum\b",
}
_REMARKS = {
    "effort": "does not take this effort, so it runs at its own default",
    "schema": "does not take a reply schema, so the schema goes in the prompt",
}


@dataclass(eq=False, repr=False)
class HttpSeat(Seat):
    """A subclass gives the request body, and reads each frame of the response."""

    path: ClassVar[str]  # of a call, under the base URL
    # Features that a request can do without, each with the words by which a server objects to it.
    optional: ClassVar[Mapping[str, str]] = {}
    cache_floor: ClassVar[int | None] = None  # None where the server has no priced cache
    comments_show_work: ClassVar[bool] = False

    _config: SeatConfig
    traits: Traits
    _endpoint: Endpoint
    _pricing: Pricing
    _context: SeatContext
    _extra: Frame = field(default_factory=dict)  # overrides fields of each body; None removes one

    def __post_init__(self) -> None:
        self._cache = PromptCache(self.cache_floor)
        self._declined = frozenset[str]()
        if "gemini" in (self.traits.model or "").lower() and self.traits.provider != "google":
            self._declined |= {"number_enums"}
        self._turns = self._context.turns[self._endpoint.host]
        self._remarked: set[str] = set()
        self._transport = Transport(self._endpoint)

    @classmethod
    def models(cls, get: Get) -> list[str]:
        """Return the ids of the models that can be seated."""
        return [model["id"] for model in get("/models")["data"]]

    def _url(self) -> str:
        return self._endpoint.url(self.path)

    @abstractmethod
    def _body(self, features: RequestFeatures) -> Frame: ...

    @abstractmethod
    def _read(self, frame: Frame, answer: StreamedReply) -> None: ...

    async def ask(self, request: Request, progress: Progress) -> Reply:
        request = replace(
            request,
            effort=request.effort or self._config.effort,
            max_output_tokens=request.max_output_tokens or self._config.max_output_tokens,
        )
        cached = self._cache.is_worthwhile(request)
        retrying = Retries(request, self._turns, progress, self._remark).retrying()
        billed: list[Usage] = []

        async def ask_once(begun: asyncio.Event) -> StreamedReply:
            answer = await self._ask_adapting(request, cached, progress, begun)
            async with self._turns:
                self._turns.notify()
            billed.append(self._priced(answer))
            if answer.finish == _SCHEMA_BROKEN:
                cause = f"Its reply did not fit the schema ({_SCHEMA_BROKEN})."
                error = Transient("error", cause, "Try again, or seat another model.", answer.text)
                error.usage = sum_usage(billed)
                raise error
            return answer

        async with self._cache.turn(request, cached) as begun:
            answer: StreamedReply = await retrying(ask_once, begun)
        return self._reply(answer, sum_usage(billed))

    async def close(self) -> None:
        await self._transport.close()

    def price(self, usage: Usage) -> float | None:
        return self._pricing.price(usage)

    async def _ask_adapting(
        self, request: Request, cached: bool, progress: Progress, begun: asyncio.Event
    ) -> StreamedReply:
        """Send the request, dropping one optional feature each time the server objects to it."""
        while True:
            features = RequestFeatures(request, cached, self._declined, self.traits.window)
            try:
                return await self._attempt(features, StreamedReply(progress, features.limit, begun))
            except ServerError as error:
                if not self._adapt(features, error):
                    raise

    async def _attempt(self, features: RequestFeatures, answer: StreamedReply) -> StreamedReply:
        body = present(**self._body(features) | self._extra)
        frames = self._transport.frames(self._url(), body, answer, self.comments_show_work)
        try:
            async with aclosing(frames):
                async for frame in frames:
                    self._take(frame, answer)
        except Transient:
            if answer.finish is None:  # otherwise only the token counts were lost
                raise
        answer.settle(features.request.schema)
        if answer.finish is None:
            raise Transient("error", "The reply broke off.", "Try again later.", answer.text)
        return answer

    def _take(self, frame: Frame, answer: StreamedReply) -> None:
        try:
            if frame.get("error"):
                answer.finish = None
                raise reported(self._endpoint, frame["error"])
            self._read(frame, answer)
        except (AttributeError, LookupError, TypeError, ValueError):
            cause = f"{self._endpoint.host} does not speak this provider's protocol."
            raw = self._endpoint.redact(json.dumps(frame))
            raise SeatError("error", cause, "Check its `provider` and `base_url`.", raw) from None

    def _adapt(self, features: RequestFeatures, error: ServerError) -> bool:
        """Give up the first feature that was sent and that the server names. Nothing was billed."""
        if error.kind != "error":
            return False
        optional = dict(_OPTIONAL_EVERYWHERE)
        if error.status in (400, 404, 422, 501):
            optional |= self.optional
        for feature, words in optional.items():
            named = re.search(words, error.body_text, re.I)
            if named and self._body(features.without(feature)) != self._body(features):
                self._declined |= {feature}
                if feature in _REMARKS:
                    self._remark(_REMARKS[feature])
                return True
        return False

    def _priced(self, answer: StreamedReply) -> Usage:
        if answer.usage.cost_usd is not None:
            return answer.usage
        cost = self._pricing.price(answer.usage, answer.searches)
        return answer.usage.model_copy(update={"cost_usd": cost})

    def _reply(self, answer: StreamedReply, usage: Usage) -> Reply:
        text = answer.text
        if answer.failure or not text.strip():
            error = SeatError("reply", "Its reply was empty.", "Try again, or seat another model.")
            if answer.failure:
                error = ending(answer.failure, self._endpoint.redact(answer.finish or ""), text)
            error.usage = usage
            raise error
        if not text.lstrip().startswith("{"):
            self._declined |= {"terse"}  # the server ignores the schema, so show it to the model
        self._check_model(answer.model)
        sources = list(dict.fromkeys(answer.sources))[:_MAX_SOURCES]
        return Reply(text=text, usage=usage, model=answer.model, sources=sources)

    def _check_model(self, answered: str | None) -> None:
        asked = (self.traits.model or "").rpartition("/")[2].partition(":")[0].lower()
        if answered and asked.removesuffix("-latest") not in answered.lower():
            self._remark(f"was answered by {clip(self._endpoint.redact(answered), 80)}")

    def _remark(self, text: str) -> None:
        if text not in self._remarked:
            self._remarked.add(text)
            self._context.emit(Remark(f"{self.traits.model} at {self.traits.recipient} {text}."))
