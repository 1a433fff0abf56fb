"""The models that council can fetch for itself, and where it keeps them."""

from dataclasses import dataclass
from pathlib import Path

from council.model.folders import user_folder
from council.seats.provider import Environ


@dataclass(frozen=True)
class Release:
    """Published weights at a fixed revision, and what llama.cpp must be told about them."""

    name: str
    title: str
    repository: str
    revision: str
    files: tuple[str, ...]
    download_bytes: int
    converted_bytes: int
    architecture: str
    pretokenizer: str
    quantization: str

    def path(self, environ: Environ) -> Path:
        name = f"{self.name}-{self.revision[:7]}-{self.quantization.lower()}.gguf"
        return models_folder(environ) / name


_DESCRIPTION = ("config.json", "tokenizer.json", "tokenizer_config.json")
DEFAULT = Release(
    name="smollm3-3b",
    title="SmolLM3-3B",
    repository="HuggingFaceTB/SmolLM3-3B",
    revision="fcdab600285a1a9288ed2b08a38e2499bb9cca79",
    files=(
        *_DESCRIPTION,
        "chat_template.jinja",
        "model-00001-of-00002.safetensors",
        "model-00002-of-00002.safetensors",
    ),
    download_bytes=6_167_501_701,
    converted_bytes=1_870_000_000,
    architecture="smollm3",
    pretokenizer="llama-bpe",
    quantization="Q4_0",
)
SMALL = Release(
    name="smollm2-360m",
    title="SmolLM2-360M",
    repository="HuggingFaceTB/SmolLM2-360M-Instruct",
    revision="a10cc1512eabd3dde888204e902eca88bddb4951",
    files=(*_DESCRIPTION, "model.safetensors"),
    download_bytes=725_784_078,
    converted_bytes=390_000_000,
    architecture="llama",
    pretokenizer="smollm",
    quantization="Q8_0",
)
RELEASES = {release.name: release for release in (DEFAULT, SMALL)}


def models_folder(environ: Environ) -> Path:
    return user_folder("cache", environ) / "models"


def gigabytes(size: int) -> str:
    return f"{size / 1e9:.1f} GB"
