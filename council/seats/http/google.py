"""Gemini's generateContent protocol."""

import re
from urllib.parse import quote

from council.model.providers import REGISTERED
from council.model.seat import Usage
from council.seats.http.answer import Frame, Get, StreamedReply, present
from council.seats.http.features import RequestFeatures
from council.seats.http.provider import HttpProvider
from council.seats.http.seat import HttpSeat

_LEVELS = {"none": "LOW", "minimal": "LOW", "max": "XHIGH"}  # not every model takes MINIMAL
_MAX_PAGES = 20


class GeminiSeat(HttpSeat):
    optional = {
        "effort": r"thinking.?level",
        "thoughts": r"thinking|thoughts",
        "long": r"max.?output.?tokens",
        "shared_schema": r"schema",
        "schema": r"schema|response.mime.type|controlled generation",
    }
    cache_floor = 4_096

    @classmethod
    def models(cls, get: Get) -> list[str]:
        listed, token = [], None
        for _ in range(_MAX_PAGES):
            page = get("/v1beta/models", present(pageSize=1000, pageToken=token))
            listed += page.get("models", [])
            if not (token := page.get("nextPageToken")):
                break
        return [
            model["name"].removeprefix("models/")
            for model in listed
            if "generateContent" in model.get("supportedGenerationMethods", ())
        ]

    def _url(self) -> str:
        # Preview models and aliases such as gemini-pro-latest are not served under v1.
        model = quote((self.traits.model or "").removeprefix("models/"), safe="")
        return self._endpoint.url(f"/v1beta/models/{model}:streamGenerateContent", "alt=sse")

    def _body(self, features: RequestFeatures) -> Frame:
        request = features.request
        thinking = present(
            thinkingLevel=features.effort and _LEVELS.get(features.effort, features.effort.upper()),
            includeThoughts=features.may("thoughts") or None,  # or it is silent while it thinks
        )
        return present(
            systemInstruction=features.system and {"parts": [{"text": features.system}]},
            contents=[
                {"role": "user", "parts": [{"text": features.evidence}, {"text": features.task}]}
            ],
            generationConfig=present(
                responseMimeType=features.schema and "application/json",
                responseJsonSchema=features.schema,
                thinkingConfig=thinking or None,
                maxOutputTokens=features.limit,
            ),
            tools=[{"googleSearch": {}}] if request.research else None,
        )

    def _read(self, frame: Frame, answer: StreamedReply) -> None:
        answer.model = frame.get("modelVersion") or answer.model
        if "promptTokenCount" in (counts := frame.get("usageMetadata") or {}):
            answer.usage = Usage(  # a count of zero is left out
                input_tokens=counts["promptTokenCount"],
                cached_tokens=counts.get("cachedContentTokenCount", 0),
                output_tokens=(
                    counts.get("candidatesTokenCount", 0) + counts.get("thoughtsTokenCount", 0)
                ),
            )
        if blocked := (frame.get("promptFeedback") or {}).get("blockReason"):
            answer.end("refusal", blocked)
        for candidate in (frame.get("candidates") or [])[:1]:
            for part in (candidate.get("content") or {}).get("parts") or ():
                (answer.think if part.get("thought") else answer.write)(part.get("text"))
            grounding = candidate.get("groundingMetadata") or {}
            answer.searches = max(answer.searches, len(grounding.get("webSearchQueries") or ()))
            for chunk in grounding.get("groundingChunks") or ():
                answer.cite((chunk.get("web") or {}).get("uri"))
            if finish := candidate.get("finishReason"):
                answer.end(finish)


PROVIDER = HttpProvider(
    name="google",
    seat_type=GeminiSeat,
    label="Google",
    base_url="https://generativelanguage.googleapis.com",
    url_variables=("GOOGLE_GEMINI_BASE_URL",),
    key_variables=REGISTERED["google"].found_by,
    key_header="x-goog-api-key",
    family="google",
    default_model="gemini-4-carbon",
    window=200_000,
    can_research=True,
    tidy_url=lambda url: re.sub(r"/v1(beta)?/?$", "", url),
)
