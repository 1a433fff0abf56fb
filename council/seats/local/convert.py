"""Turns published bfloat16 weights into a quantized GGUF file, one tensor at a time."""

import json
import math
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from gguf.utility import LocalTensor, SafetensorsLocal
from numpy.typing import NDArray

from council.seats.local.catalog import Release

Quantization = gguf.GGMLQuantizationType
_ROWS_AT_ONCE = 256
_HEADS = {"q_proj": "num_attention_heads", "k_proj": "num_key_value_heads"}


def convert(release: Release, source: Path, target: Path, advance: Callable[[int], None]) -> None:
    """`advance` is told how many more bytes of the source have been converted."""
    config = _json(source / "config.json")
    writer = gguf.GGUFWriter(target, release.architecture)
    _describe_network(writer, release, config)
    _describe_tokenizer(writer, release, config, source)

    architecture = gguf.MODEL_ARCH[release.architecture.upper()]
    names = gguf.get_tensor_name_map(architecture, config["num_hidden_layers"])
    tensors: dict[str, LocalTensor] = {}
    for file in (name for name in release.files if name.endswith(".safetensors")):
        tensors |= SafetensorsLocal(source / file).tensors
    kinds = {name: _quantization(name, tensor, release) for name, tensor in tensors.items()}
    for name, tensor in tensors.items():
        renamed = names.get_name(name, try_suffixes=(".weight",))
        assert renamed, f"llama.cpp has no name for {name}"
        size = math.prod(gguf.quant_shape_to_byte_shape(tensor.shape, kinds[name]))
        writer.add_tensor_info(renamed, tensor.shape, np.dtype(np.float32), size, kinds[name])
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_ti_data_to_file()
    for name, tensor in tensors.items():
        rows = _quantized(tensor, kinds[name])
        if heads := _HEADS.get(name.split(".")[-2]):
            # Rotary pairs are half a head apart in the source, and adjacent in llama.cpp.
            halves = rows.reshape(config[heads], 2, -1, rows.shape[-1])
            rows = halves.swapaxes(1, 2).reshape(rows.shape)
        writer.write_tensor_data(rows)
        advance(tensor.data_range.size)
    writer.close()


def _json(path: Path) -> Any:
    return json.loads(path.read_bytes())


def _quantization(name: str, tensor: LocalTensor, release: Release) -> Quantization:
    if len(tensor.shape) == 1:
        return Quantization.F32
    # The embeddings double as the output layer, where precision matters most.
    return gguf.GGMLQuantizationType["Q8_0" if "embed_tokens" in name else release.quantization]


def _quantized(tensor: LocalTensor, kind: Quantization) -> NDArray[np.uint8]:
    count, width = math.prod(tensor.shape[:-1]), tensor.shape[-1]
    rows = np.empty(gguf.quant_shape_to_byte_shape((count, width), kind), np.uint8)
    with tensor.data_range.filename.open("rb") as stream:
        stream.seek(tensor.data_range.offset)
        for start in range(0, count, _ROWS_AT_ONCE):
            batch = min(_ROWS_AT_ONCE, count - start)
            # A bfloat16 is the upper half of a float32.
            bits = np.frombuffer(stream.read(2 * batch * width), "<u2").astype(np.uint32) << 16
            values = bits.view(np.float32).reshape(batch, width)
            rows[start : start + batch] = gguf.quantize(values, kind).view(np.uint8)
    return rows


def _describe_network(writer: gguf.GGUFWriter, release: Release, config: dict[str, Any]) -> None:
    writer.add_name(release.title)
    writer.add_file_type(gguf.LlamaFileType[f"MOSTLY_{release.quantization}"])
    writer.add_quantization_version(gguf.GGML_QUANT_VERSION)
    writer.add_vocab_size(config["vocab_size"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_rope_dimension_count(config["hidden_size"] // config["num_attention_heads"])


def _describe_tokenizer(
    writer: gguf.GGUFWriter, release: Release, config: dict[str, Any], source: Path
) -> None:
    tokenizer = _json(source / "tokenizer.json")
    vocabulary = {
        number: (text, gguf.TokenType.NORMAL)
        for text, number in tokenizer["model"]["vocab"].items()
    }
    for added in tokenizer["added_tokens"]:
        kind = gguf.TokenType.CONTROL if added["special"] else gguf.TokenType.USER_DEFINED
        vocabulary[added["id"]] = added["content"], kind
    texts, kinds = zip(*(vocabulary[number] for number in range(config["vocab_size"])), strict=True)
    merges = tokenizer["model"]["merges"]
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(release.pretokenizer)
    writer.add_token_list(list(texts))
    writer.add_token_types(list(kinds))
    writer.add_token_merges([each if isinstance(each, str) else " ".join(each) for each in merges])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)

    template = _json(source / "tokenizer_config.json").get("chat_template")
    template = template or (source / "chat_template.jinja").read_text(encoding="utf-8")
    # These tags only mark text for training, and are not Jinja's own.
    writer.add_chat_template(re.sub(r"\s*{% (end)?generation %}\s*", "", template))
