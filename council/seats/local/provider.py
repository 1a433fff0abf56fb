"""The `local` provider: a model that council runs itself."""

from importlib.util import find_spec
from pathlib import Path

from council.model.errors import CouncilError
from council.model.extras import install_hint
from council.model.seat import Seat
from council.model.settings import SeatConfig
from council.seats.local.catalog import DEFAULT, RELEASES, Release, gigabytes
from council.seats.local.seat import LocalSeat
from council.seats.provider import Availability, Environ, Provider, SeatContext

_INSTALL = install_hint("local")


def _has_extra() -> bool:
    return all(find_spec(name) for name in ("xllamacpp", "gguf", "huggingface_hub"))


def _model(name: str) -> Release | Path:
    if name.lower() in RELEASES:
        return RELEASES[name.lower()]
    path = Path(name).expanduser().absolute()
    if not path.is_file():
        remedy = f"Use {', '.join(RELEASES)}, or the path of a GGUF file."
        raise CouncilError(f"`{name}` is neither an embedded model nor a file.", remedy)
    with path.open("rb") as file:
        if file.read(4) != b"GGUF":
            raise CouncilError(f"{name} is not a GGUF file.", "Check that it downloaded whole.")
    return path


class LocalProvider(Provider):
    def build(self, config: SeatConfig, context: SeatContext) -> Seat:
        if not _has_extra():
            raise CouncilError("The embedded model needs the `local` extra.", _INSTALL)
        return LocalSeat(config, context, _model(config.model or DEFAULT.name))

    def probe(self, environ: Environ) -> Availability:
        if not _has_extra():
            return Availability(
                False, "the `local` extra is not installed", _INSTALL, installed=False
            )
        detail = f"{DEFAULT.title} is downloaded"
        if not DEFAULT.path(environ).exists():
            detail += f" on first use ({gigabytes(DEFAULT.download_bytes)})"
        return Availability(True, detail, installed=True)

    def list_models(self, config: SeatConfig, environ: Environ) -> list[str]:
        return list(RELEASES)


PROVIDER = LocalProvider(name="local", default_model=DEFAULT.name)
