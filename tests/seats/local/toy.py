"""A release with random weights. It has nothing to say, so only the grammar shapes its replies."""

import json
import subprocess
import sys
from dataclasses import asdict

import numpy as np

from council.seats.local.catalog import Release

WIDTH = 64
TEMPLATE = (
    "{% for m in messages %}{% generation %}<|im_start|>{{ m.role }}\n{{ m.content }}<|im_end|>\n"
    "{% endgeneration %}{% endfor %}<|im_start|>assistant\n"
)
_INSTALL = """
import asyncio, json, os, signal, sys
from council.model.errors import CouncilError
from council.seats.local.catalog import Release
from council.seats.local.install import install
from council.seats.provider import SeatContext

def confirm(question):
    print("Asked", flush=True)
    return sys.argv[2] == "yes"

signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job inherits it ignored
try:
    context = SeatContext(os.environ, lambda event: print(event, flush=True), confirm)
    asyncio.run(install(Release(**json.loads(sys.argv[1])), context))
except CouncilError as error:
    sys.exit(str(error))
except KeyboardInterrupt:
    sys.exit(130)
"""


def _byte_tokens():
    """GPT-2's spelling of the 256 bytes."""
    visible = [*range(33, 127), *range(161, 173), *range(174, 256)]
    return [chr(code) for code in [*visible, *range(256, 512 - len(visible))]]


def write_release(folder):
    """Returns the release, and its weights by name."""
    tokens = [*_byte_tokens(), "th", "<|im_start|>", "<|im_end|>"]
    shapes = {"model.embed_tokens": (len(tokens), WIDTH), "model.norm": (WIDTH,)}
    for name in ("input_layernorm", "post_attention_layernorm"):
        shapes[f"model.layers.0.{name}"] = (WIDTH,)
    for name in ("q", "k", "v", "o"):
        shapes[f"model.layers.0.self_attn.{name}_proj"] = (WIDTH, WIDTH)
    for name in ("gate", "up", "down"):
        shapes[f"model.layers.0.mlp.{name}_proj"] = (WIDTH, WIDTH)
    random, header, data, weights = np.random.default_rng(1), {}, b"", {}
    for name, shape in shapes.items():
        weights[name] = random.normal(size=shape).astype(np.float32)
        if name == "model.embed_tokens":  # fond of ending a string, which keeps replies short
            weights[name][tokens.index('"')] *= 4
        packed = (weights[name].view(np.uint32) >> 16).astype("<u2").tobytes()
        offsets = [len(data), len(data) + len(packed)]
        header[f"{name}.weight"] = {"dtype": "BF16", "shape": shape, "data_offsets": offsets}
        data += packed
    config = {
        "vocab_size": len(tokens),
        "max_position_embeddings": 32_768,
        "hidden_size": WIDTH,
        "intermediate_size": WIDTH,
        "num_hidden_layers": 1,
        "num_attention_heads": 2,
        "num_key_value_heads": 2,
        "rms_norm_eps": 1e-5,
        "rope_theta": 10_000,
        "bos_token_id": 257,
        "eos_token_id": 258,
    }
    tokenizer = {
        "model": {"vocab": {text: n for n, text in enumerate(tokens)}, "merges": [["t", "h"]]},
        "added_tokens": [{"id": n, "content": tokens[n], "special": True} for n in (257, 258)],
    }
    head = json.dumps(header).encode()
    files = {
        "config.json": json.dumps(config).encode(),
        "tokenizer.json": json.dumps(tokenizer).encode(),
        "tokenizer_config.json": json.dumps({"chat_template": TEMPLATE}).encode(),
        "model.safetensors": len(head).to_bytes(8, "little") + head + data,
    }
    for name, content in files.items():
        (folder / name).write_bytes(content)
    size = sum(map(len, files.values()))
    names = ("toy", "Toy", "example/toy", "a" * 40)
    return Release(*names, tuple(files), size, size, "llama", "smollm", "Q8_0"), weights


def start_install(release, answer="yes"):
    """In a process of its own, because huggingface_hub reads the environment as it loads."""
    return subprocess.Popen(
        [sys.executable, "-c", _INSTALL, json.dumps(asdict(release)), answer],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )
