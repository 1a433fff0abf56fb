"""Each provider's responses as its documentation gives them. test_sdks.py checks them."""

import json
from dataclasses import dataclass

from tests.seats.contract import KEY


@dataclass(frozen=True)
class Counts:
    fresh: int = 100
    read: int = 0
    written: int = 0
    output: int = 20  # five of them reasoning

    @property
    def input(self):
        return self.fresh + self.read + self.written


def _openai_error(message, kind="invalid_request_error", code=None):
    return {"error": {"message": message, "type": kind, "param": None, "code": code}}


def _anthropic_error(kind, message, **more):
    return {"type": "error", "error": {"type": kind, "message": message, **more}}


def _google_error(code, status, message, *details):
    return code, {"error": {"code": code, "message": message, "status": status, "details": details}}


class Chat:
    content_type = "text/event-stream"
    finishes = (("ok", "stop"), ("cut", "length"), ("refused", "content_filter"))

    def failures(self):
        wrong = f"Incorrect API key provided: {KEY}."
        spent = "You exceeded your current quota."
        return {
            "bad_key": (401, _openai_error(wrong, code="invalid_api_key")),
            "spent_quota": (429, _openai_error(spent, "insufficient_quota", "insufficient_quota")),
            "retired": (404, _openai_error("The model does not exist.", code="model_not_found")),
            "overflow": (400, _openai_error("Too long.", code="context_length_exceeded")),
        }

    def encode(self, frame):
        data = frame if isinstance(frame, str) else json.dumps(frame, ensure_ascii=False)
        event = f"event: {frame['type']}\n" if isinstance(frame, dict) and "type" in frame else ""
        return f"{event}data: {data}\n\n".encode()

    def finish(self, how):
        return dict(self.finishes).get(how, how)

    def _chunk(self, model, delta=None, finish=None, **more):
        choices = [] if delta is None else [{"index": 0, "delta": delta, "finish_reason": finish}]
        head = {"id": "c1", "object": "chat.completion.chunk", "created": 1, "model": model}
        return {**head, "choices": choices, **more}

    def opening(self, model, counts, sources):
        return [self._chunk(model), self._chunk(model, {"role": "assistant", "content": ""})]

    def text(self, model, text):
        return self._chunk(model, {"content": text})

    def closing(self, model, text, how, counts, sources):
        notes = [{"type": "url_citation", "url_citation": {"url": url}} for url in sources]
        last = self._chunk(model, {"annotations": notes} if notes else {}, self.finish(how))
        return [last, self._chunk(model, usage=self.usage(counts)), "[DONE]"]

    def usage(self, counts):
        details = {"cached_tokens": counts.read, "cache_write_tokens": counts.written}
        return {
            "prompt_tokens": counts.input,
            "prompt_tokens_details": details,
            "completion_tokens": counts.output,
            "total_tokens": counts.input + counts.output,
        }

    def error(self, message):
        return _openai_error(message)


class OpenRouter(Chat):
    def failures(self):
        def error(code, message):
            return code, {"error": {"code": code, "message": message}}

        return {
            "bad_key": error(401, "User not found."),
            "spent_quota": error(402, "Insufficient credits."),
            "retired": error(400, "old/model is not a valid model ID"),
            "overflow": error(400, "This endpoint's maximum context length is 8192 tokens."),
        }

    def encode(self, frame):
        return b": OPENROUTER PROCESSING\n\n" + super().encode(frame)

    def usage(self, counts):
        return super().usage(counts) | {"cost": 0.0123}

    def error(self, message):
        return self._chunk("m", {}, "error", error={"code": 400, "message": message})


class Responses(Chat):
    finishes = (("ok", None), ("cut", "max_output_tokens"), ("refused", "content_filter"))
    _place = (("item_id", "m1"), ("output_index", 0), ("content_index", 0))

    def _event(self, kind, **fields):
        return {"type": kind, "sequence_number": 0, **fields}

    def response(self, model, status, output=(), **more):
        head = {"id": "r1", "object": "response", "created_at": 1, "model": model, "error": None}
        tools = {"tools": [], "tool_choice": "auto", "parallel_tool_calls": True}
        return {**head, **tools, "status": status, "output": list(output), **more}

    def _message(self, *content):
        head = {"type": "message", "id": "m1", "role": "assistant", "status": "completed"}
        return {**head, "content": list(content)}

    def _part(self, text):
        return {"type": "output_text", "text": text, "annotations": []}

    def accepted(self, model):
        """Sent before the prompt has been read."""
        return self._event("response.created", response=self.response(model, "in_progress"))

    def opening(self, model, counts, sources):
        return [
            self._event("response.output_item.added", output_index=0, item=self._message()),
            self._event("response.content_part.added", part=self._part(""), **dict(self._place)),
        ]

    def text(self, model, text):
        return self._event(
            "response.output_text.delta", delta=text, logprobs=[], **dict(self._place)
        )

    def closing(self, model, text, how, counts, sources):
        action = {"type": "search", "sources": [{"type": "url", "url": url} for url in sources]}
        search = {"type": "web_search_call", "id": "w1", "status": "completed", "action": action}
        output = [self._message(self._part(text)), *([search] if sources else [])]
        usage = {
            "input_tokens": counts.input,
            "input_tokens_details": super().usage(counts)["prompt_tokens_details"],
            "output_tokens": counts.output,
            "output_tokens_details": {"reasoning_tokens": 5},
            "total_tokens": counts.input + counts.output,
        }
        reason = self.finish(how)
        status, why = ("incomplete", {"reason": reason}) if reason else ("completed", None)
        response = self.response(model, status, output, usage=usage, incomplete_details=why)
        return [self._event(f"response.{status}", response=response)]

    def error(self, message):
        error = {"code": "invalid_prompt", "message": message}
        return self._event("response.failed", response=self.response("m", "failed", error=error))


class Messages(Chat):
    finishes = (("ok", "end_turn"), ("cut", "max_tokens"), ("refused", "refusal"))

    def failures(self):
        limit = {"error_code": "enforced_spend_limit_reached"}
        return {
            "bad_key": (401, _anthropic_error("authentication_error", "invalid x-api-key")),
            "spent_quota": (429, _anthropic_error("rate_limit_error", "No more.", details=limit)),
            "retired": (404, _anthropic_error("not_found_error", "model: claude-2")),
            "overflow": (400, self.error("prompt is too long: 250000 tokens > 200000 maximum")),
        }

    def opening(self, model, counts, sources):
        usage = {
            "input_tokens": counts.fresh,
            "cache_read_input_tokens": counts.read,
            "cache_creation_input_tokens": counts.written,
            "output_tokens": 1,
        }
        head = {"id": "m1", "type": "message", "role": "assistant", "model": model}
        page = {"type": "web_search_result", "title": "A page", "encrypted_content": "x"}
        found = [page | {"url": url} for url in sources]
        search = {"type": "web_search_tool_result", "tool_use_id": "s1", "content": found}
        thinking = {"type": "thinking", "thinking": "", "signature": ""}
        thought = {"type": "thinking_delta", "thinking": "Let me see."}
        return [
            {"type": "message_start", "message": {**head, "content": [], "usage": usage}},
            {"type": "ping"},
            {"type": "content_block_start", "index": 0, "content_block": thinking},
            {"type": "content_block_delta", "index": 0, "delta": thought},
            {"type": "content_block_stop", "index": 0},
            {"type": "content_block_start", "index": 1, "content_block": search},
            {"type": "content_block_stop", "index": 1},
            {
                "type": "content_block_start",
                "index": 2,
                "content_block": {"type": "text", "text": ""},
            },
        ]

    def text(self, model, text):
        delta = {"type": "text_delta", "text": text}
        return {"type": "content_block_delta", "index": 2, "delta": delta}

    def closing(self, model, text, how, counts, sources):
        searches = {"web_search_requests": 1, "web_fetch_requests": 0} if sources else None
        usage = {"input_tokens": None, "output_tokens": counts.output, "server_tool_use": searches}
        return [
            {"type": "content_block_stop", "index": 2},
            {"type": "message_delta", "delta": {"stop_reason": self.finish(how)}, "usage": usage},
            {"type": "message_stop"},
        ]

    def error(self, message):
        return _anthropic_error("invalid_request_error", message)


class Gemini(Chat):
    finishes = (("ok", "STOP"), ("cut", "MAX_TOKENS"), ("refused", "SAFETY"))

    def quota(self, period, delay):
        violations = [{"quotaId": f"GenerateRequests{period}PerProjectPerModel-FreeTier"}]
        details = ({"violations": violations}, {"retryDelay": delay})
        return _google_error(
            429, "RESOURCE_EXHAUSTED", "You exceeded your current quota.", *details
        )

    def failures(self):
        long = "The input token count (9) exceeds the maximum number of tokens allowed (8)."
        reason = {"reason": "API_KEY_INVALID"}
        return {
            "bad_key": _google_error(400, "INVALID_ARGUMENT", "API key not valid.", reason),
            "spent_quota": self.quota("PerDay", "1s"),
            "retired": _google_error(404, "NOT_FOUND", "models/gemini-1.0 is not found."),
            "overflow": _google_error(400, "INVALID_ARGUMENT", long),
        }

    def encode(self, frame):
        return super().encode(frame).replace(b"\n", b"\r\n")

    def _frame(self, model, part, **more):
        content = {"role": "model", "parts": [part]}
        return {"candidates": [{"content": content, **more}], "modelVersion": model}

    def opening(self, model, counts, sources):
        return [self._frame(model, {"text": "Let me see.", "thought": True})]

    def text(self, model, text):
        return self._frame(model, {"text": text})

    def closing(self, model, text, how, counts, sources):
        pages = [{"web": {"uri": url}} for url in sources]
        grounding = {"groundingChunks": pages, "webSearchQueries": ["q"] if sources else []}
        more = {"finishReason": self.finish(how), "groundingMetadata": grounding}
        usage = {
            "promptTokenCount": counts.input,
            "cachedContentTokenCount": counts.read,
            "candidatesTokenCount": counts.output - 5,
            "thoughtsTokenCount": 5,
        }
        return [self._frame(model, {"text": ""}, **more) | {"usageMetadata": usage}]

    def error(self, message):
        return _google_error(400, "INVALID_ARGUMENT", message)[1]


class Ollama(Chat):
    content_type = "application/x-ndjson"

    def failures(self):
        return {
            "bad_key": (401, self.error("unauthorized")),
            "spent_quota": (402, self.error("you have reached your weekly usage limit")),
            "retired": (404, self.error("model 'tiny' not found")),
            "overflow": (400, self.error("the input length exceeds the context length")),
        }

    def encode(self, frame):
        return json.dumps(frame, ensure_ascii=False).encode() + b"\n"

    def opening(self, model, counts, sources):
        return []

    def text(self, model, text):
        return {"model": model, "message": {"role": "assistant", "content": text}, "done": False}

    def closing(self, model, text, how, counts, sources):
        counted = {"prompt_eval_count": counts.input, "eval_count": counts.output}
        return [self.text(model, "") | {"done": True, "done_reason": self.finish(how), **counted}]

    def error(self, message):
        return {"error": message}
