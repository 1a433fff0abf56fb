"""Layers the sources: variables over the repository's file over the user's file."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from council.config import sources
from council.config.trust import inside_repository, restrict
from council.model.errors import CouncilError
from council.model.settings import Settings


@dataclass(frozen=True)
class Configuration:
    settings: Settings
    origins: dict[str, str]  # key to the source that set it


def repository_file(root: Path) -> bytes:
    path = root / sources.REPOSITORY_FILE
    if not path.resolve().is_relative_to(root.resolve()):
        cause = f"{sources.REPOSITORY_FILE} is a link that leads out of the repository."
        raise CouncilError(cause, "Replace it with a file.")
    return sources.read_file(path)


def load(environ: Mapping[str, str], repository_toml: bytes = b"") -> Configuration:
    path = sources.user_file(environ)
    user = sources.from_toml(str(path), sources.read_file(path))
    variables = sources.from_environment(environ)
    own = {key: value for source in [user, *variables] for key, value in source.values.items()}
    repository = restrict(sources.from_toml(sources.REPOSITORY_FILE, repository_toml), own)

    values: dict[str, Any] = {}
    origins: dict[str, str] = {}
    for source in [user, repository, *variables]:
        values |= source.values
        origins |= dict.fromkeys(source.values, source.name)
    if "records" in values:
        values["records"] = inside_repository(origins["records"], "records", values["records"])
    values["adr_folders"] = [
        inside_repository(origins["adr_folders"], "adr_folders", folder)
        for folder in values.get("adr_folders", [])
    ]
    return Configuration(Settings(**values), origins)
