"""Where the set-up commands work. Unlike a workspace, it needs no repository or valid settings."""

import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from council.config.load import Configuration, load, repository_file, user_file
from council.model.errors import CouncilError
from council.model.settings import Settings
from council.privacy.redaction import Redactor
from council.repo.repository import Repository


@dataclass(frozen=True)
class SetupContext:
    environ: Mapping[str, str]
    root: Path | None  # None outside a repository

    @classmethod
    def open(cls) -> "SetupContext":
        root = None
        with suppress(CouncilError):
            root = Repository(Path.cwd()).root
        return cls(os.environ, root)

    @property
    def user_file(self) -> Path:
        return user_file(self.environ)

    @property
    def repository_toml(self) -> bytes:
        return repository_file(self.root) if self.root else b""

    @cached_property
    def configuration(self) -> Configuration:
        return load(self.environ, self.repository_toml)

    @property
    def settings(self) -> Settings:
        return self.configuration.settings

    @cached_property
    def redact(self) -> Redactor:
        with suppress(CouncilError):
            return Redactor(self.environ, self.settings.key_variables, self.settings.header_secrets)
        return Redactor(self.environ)
