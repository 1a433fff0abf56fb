"""Layers the sources: variables over the repository's file over the user's file."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from council.config import sources
from council.config.trust import inside_repository, restrict
from council.model.errors import CouncilError
from council.model.providers import PROVIDER_NAMES, provider_of
from council.model.settings import Settings
from council.repo.files import inside


@dataclass(frozen=True)
class Configuration:
    settings: Settings
    origins: dict[str, str]  # key to the source that set it
    passed_over: list[str] = field(default_factory=list)  # repository keys that yield to the user


def repository_file(root: Path) -> bytes:
    return sources.read_file(inside(root, sources.REPOSITORY_FILE))


def load(
    environ: Mapping[str, str], repository_toml: bytes = b"", user_toml: bytes | None = None
) -> Configuration:
    """Load the settings. `user_toml` replaces the user's file, to try an edit before saving."""
    path = sources.user_file(environ)
    user = sources.from_toml(str(path), sources.read_file(path) if user_toml is None else user_toml)
    variables = sources.from_environment(environ)
    own = {key: value for source in [user, *variables] for key, value in source.values.items()}
    asked = sources.from_toml(sources.REPOSITORY_FILE, repository_toml)
    repository = restrict(asked, own)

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
    settings = Settings(**values)
    _check_specs(settings, origins)
    passed_over = [
        key for key, value in asked.values.items() if repository.values.get(key, []) != value
    ]
    return Configuration(settings, origins, passed_over)


def settings_with(environ: Mapping[str, str], repository_toml: bytes) -> Settings | None:
    """The settings under another version of the repository's file; None if it is invalid."""
    try:
        return load(environ, repository_toml).settings
    except CouncilError:
        return None


def _check_specs(settings: Settings, origins: dict[str, str]) -> None:
    for key, specs in {"panel": settings.panel, "chair": filter(None, [settings.chair])}.items():
        for spec in specs:
            if spec not in settings.seats and provider_of(spec) not in PROVIDER_NAMES:
                cause = f"`{key}` names `{spec}`, which is neither a configured seat nor a provider"
                remedy = sources.suggestion(spec, [*settings.seats, *PROVIDER_NAMES])
                raise CouncilError(f"{origins[key]}: {cause}.", remedy)
