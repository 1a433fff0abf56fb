"""The base of every stored type, and the vocabulary they share."""

import hashlib
import json
from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict


class Model(BaseModel):
    # Validators are built on first use, so a command pays only for the types it touches.
    model_config = ConfigDict(frozen=True, defer_build=True, allow_inf_nan=False)


def _lowercase(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value


# Providers do not promise to keep the case of enum values.
AnyCase = BeforeValidator(_lowercase)

Confidence = Annotated[Literal["low", "medium", "high"], AnyCase]
Severity = Annotated[Literal["blocker", "major", "minor"], AnyCase]
Stage = Literal["opinion", "review", "synthesis"]
Mode = Literal["quick", "standard", "deep"]
QuestionKind = Literal["change", "options", "open"]

SEVERITIES = ("blocker", "major", "minor")
CONFIDENCES: tuple[Confidence, ...] = ("low", "medium", "high")
CHANGE_STANCES = ("approve", "revise", "reject")
IN_FORCE_CHOICES = ("keep", "amend", "undo")  # for revisiting what has already been done
ABSTAIN = "abstain"
INCONCLUSIVE = "inconclusive"


def digest(*parts: object) -> str:
    """A stable fingerprint of JSON-like values."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:32]
