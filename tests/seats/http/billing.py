"""Scripted models behind OpenAI's and Anthropic's published rules for prompt caching."""

import json
from dataclasses import dataclass, field

from tests.seats.http.wires import Counts, Messages

WRITE = 1.25
READ = 0.1  # the dearest published; the newest models charge half of it or less


def tokens(value):
    return len(json.dumps(value)) // 4


@dataclass
class Biller:
    """A play for `Peer`. A script's `delay` is mostly spent reading the prompt, the worst case."""

    scripts: dict
    entries: set = field(default_factory=set)
    bills: list = field(default_factory=list)

    def __call__(self, handler):
        body, script = handler.call.body, self.scripts[handler.model]
        anthropic = isinstance(handler.wire, Messages)
        settings, blocks, marks = (_anthropic if anthropic else _openai)(body)
        prefixes = [json.dumps([settings, blocks[: mark + 1]]) for mark in marks]
        prefixes = [each for each in prefixes if len(each) // 4 >= (512 if anthropic else 1_024)]
        read = max((len(each) // 4 for each in prefixes if each in self.entries), default=0)
        written = max((len(each) // 4 for each in prefixes), default=0) - read
        counts = Counts(tokens([settings, blocks]) - read - written, read, written)
        self.bills.append(counts)
        text = script.reply(handler.call.prompt)
        schema = (body["output_config"] if anthropic else body["text"])["format"]["schema"]
        text = f'{{"reply": {text}}}' if "reply" in schema["properties"] else text

        handler.accept()
        handler.server.closing.wait(script.delay * 0.8)
        self.entries.update(prefixes)  # an entry can be read only once its response begins
        handler.begin(text, counts)
        handler.server.closing.wait(script.delay * 0.2)
        handler.end(text, counts=counts)

    def evidence_share(self, read=READ):
        """What the evidence was billed, as a share of seven uncached sends."""
        return sum(read if each.read else WRITE if each.written else 1 for each in self.bills) / 7


def _anthropic(body):
    names = ("model", "tools", "output_config", "thinking", "system")
    content = body["messages"][0]["content"]
    marks = [place for place, block in enumerate(content) if "cache_control" in block]
    return [body.get(name) for name in names], [block["text"] for block in content], marks


def _openai(body):
    names = ("model", "tools", "text", "reasoning", "instructions")
    content = body["input"][0]["content"]
    marks = [place for place, block in enumerate(content) if "prompt_cache_breakpoint" in block]
    if body.get("prompt_cache_options", {}).get("mode") != "explicit":
        marks.append(len(content) - 1)
    return [body.get(name) for name in names], [block["text"] for block in content], marks
