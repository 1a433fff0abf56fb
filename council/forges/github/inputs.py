"""The Action's inputs. action.yml passes each as an `INPUT_*` variable."""

import re
from collections.abc import Mapping
from typing import Annotated, Literal

from pydantic import BeforeValidator, ValidationError

from council.model.base import AnyCase, Mode, Model
from council.model.errors import CouncilError

# These inputs are council's own settings under another name.
_SETTINGS = {"SEATS": "COUNCIL_PANEL", "CHAIR": "COUNCIL_CHAIR", "MAX_COST": "COUNCIL_MAX_COST"}


def _listed(text: str) -> list[str]:
    return [item.strip() for item in re.split(r"[,\n]", text) if item.strip()]


Listed = Annotated[list[str], BeforeValidator(_listed)]


class Inputs(Model):
    token: str = ""
    comment_author: str = "github-actions[bot]"
    mode: Annotated[Mode, AnyCase] = "standard"
    gate: Annotated[Literal["false", "true", "tripwires"], AnyCase] = "false"
    record: Annotated[Literal["artifact", "branch", "merge"], AnyCase] = "artifact"
    inline: bool = False
    drafts: bool = False
    labels: Listed = []
    skip_labels: Listed = []
    paths: Listed = []
    skip_paths: Listed = []


def read_inputs(environ: Mapping[str, str]) -> Inputs:
    given = {name: environ.get(f"INPUT_{name.upper()}", "").strip() for name in Inputs.model_fields}
    given["token"] = given["token"] or environ.get("GITHUB_TOKEN", "").strip()
    try:
        inputs = Inputs.model_validate({name: text for name, text in given.items() if text})
    except ValidationError as error:
        problem = error.errors()[0]
        name = str(problem["loc"][0]).replace("_", "-")
        raise CouncilError(f"The input `{name}` is wrong.", f"{problem['msg']}.") from None
    if not re.fullmatch(r"[!-~]*", inputs.token):
        raise CouncilError("The input `token` holds a space or a character outside ASCII.")
    if inputs.gate == "true" and inputs.mode == "quick":
        raise CouncilError("`gate` needs reviews and a chair, which `mode: quick` skips.")
    return inputs


def with_settings(environ: Mapping[str, str]) -> dict[str, str]:
    """The environment, with the inputs that are settings under their `COUNCIL_*` names."""
    given = {variable: environ.get(f"INPUT_{name}", "") for name, variable in _SETTINGS.items()}
    return {**environ, **{key: ",".join(_listed(text)) for key, text in given.items() if text}}
