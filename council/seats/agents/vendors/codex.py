"""Codex, which reads through a shell inside its own sandbox, or on Windows not at all."""

import json
import sys
import tomllib
from pathlib import Path
from typing import Any

from council.model.errors import SeatError
from council.seats.agents.adapter import AgentCall, Event, Launch, option
from council.seats.agents.probes import home_folder, run_subcommand
from council.seats.agents.provider import AgentProvider
from council.seats.agents.transcript import AgentFailure, Transcript
from council.seats.provider import INSIDE_A_SEAT

# The user's settings are ignored, as they can start MCP servers and hooks. These are handed back,
# since they decide who receives the code.
_CARRIED = (
    *("model", "model_provider", "model_reasoning_effort", "openai_base_url", "chatgpt_base_url"),
    *("cli_auth_credentials_store", "forced_login_method", "forced_chatgpt_workspace_id"),
)
_FIXED = {
    "approval_policy": "never",
    "sandbox_mode": "read-only",  # as a flag, it would override the narrower profile
    "project_doc_max_bytes": 0,
    "allow_login_shell": False,
    "shell_environment_policy.inherit": "core",
    "agents.enabled": False,
    **{
        f"features.{name}": False
        for name in ("apps", "hooks", "plugins", "shell_snapshot", "unbounded_connection_retries")
    },
}
_CAN_LIMIT_READS = sys.platform != "win32"  # there it takes an administrator's set-up
_NO_FILE_TOOLS = {
    f"features.{name}": False for name in ("shell_tool", "view_image", "image_generation")
}


def _launch(call: AgentCall) -> Launch:
    settings, variables = _users_choices(call)
    settings |= _FIXED | {"web_search": "live" if call.research else "disabled"}
    settings["shell_environment_policy.set"] = {INSIDE_A_SEAT: call.mark}
    if call.effort:
        settings["model_reasoning_effort"] = call.effort
    if _CAN_LIMIT_READS:
        readable = [":minimal", str(call.code), *_installation(call)]
        settings["default_permissions"] = "council"
        settings["permissions.council.filesystem"] = dict.fromkeys(readable, "read")
    else:
        settings |= _NO_FILE_TOOLS
    arguments = [
        *("exec", "--json", "--ephemeral", "--skip-git-repo-check"),
        *("--ignore-user-config", "--ignore-rules"),
        *(word for name, value in settings.items() for word in ("-c", f"{name}={_toml(value)}")),
        *option("--model", call.config.model),
        *option("--output-schema", call.schema and call.write_json(call.schema)),
        "-",
    ]
    return Launch(arguments, variables)


def _users_choices(call: AgentCall) -> tuple[dict[str, Any], dict[str, str | None]]:
    """Return the user's Codex settings to pass on, and the variables that they need."""
    file = home_folder(call.environ, "CODEX_HOME", ".codex") / "config.toml"
    try:
        config = tomllib.loads(file.read_text(encoding="utf-8-sig")) if file.is_file() else {}
    except (OSError, ValueError) as error:  # going on could send the code to another provider
        raise SeatError("error", f"Codex's config.toml cannot be read: {error}.") from None
    config |= config.get("profiles", {}).get(config.get("profile"), {})
    settings = {name: config[name] for name in _CARRIED if name in config}
    if not (provider := config.get("model_providers", {}).get(settings.get("model_provider"))):
        return settings, {}
    # Anyone on the machine can read a command line, so literal secrets move to variables.
    headers = provider.setdefault("env_http_headers", {})
    named = filter(None, [*headers.values(), provider.get("env_key")])
    variables = {name: call.environ.get(name) for name in named}
    for number, (header, value) in enumerate(provider.pop("http_headers", {}).items()):
        headers[header] = f"CODEX_HEADER_{number}_SECRET"
        variables[headers[header]] = value
    if token := provider.pop("experimental_bearer_token", None):
        provider["env_key"] = "CODEX_PROVIDER_TOKEN"
        variables[provider["env_key"]] = token
    settings["model_providers"] = {settings["model_provider"]: provider}
    return settings, variables


def _installation(call: AgentCall) -> list[str]:
    """Return the paths of Codex's own files, which it runs inside the sandbox."""
    program = Path(call.agent.program).resolve()
    if scope := next((each for each in program.parents if each.name == "@openai"), None):
        return [str(scope)]
    # Behind a version manager's shim, only Codex knows where it is. `apply_patch` links to it.
    question = ("sandbox", "--", "/bin/sh", "-c", 'readlink "$(command -v apply_patch)"')
    code, answer = run_subcommand(call.agent, call.environ, *question)
    binary = program if code or not answer.startswith("/") else Path(answer.strip())
    package = binary.parent.parent
    return [str(package if (package / "codex-package.json").is_file() else binary)]


def _toml(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ",".join(f"{_toml(key)}={_toml(each)}" for key, each in value.items()) + "}"
    return json.dumps(value, ensure_ascii=False)


def _read(event: Event, transcript: Transcript) -> None:
    # Plain `error` events also come in runs that succeed.
    match event:
        case {"type": "item.completed", "item": {"type": "agent_message", "text": text}}:
            transcript.working(text)
            transcript.set_reply(text)
        case {"type": "item.completed", "item": {"type": "web_search"} as search}:
            transcript.working()
            transcript.searched = True
            transcript.sources += filter(None, [(search.get("action") or {}).get("url")])
        case {"type": "item.completed", "item": {"type": "reasoning" | "command_execution"}}:
            transcript.working()
        case {"type": "turn.completed"}:
            usage = event.get("usage") or {}
            names = ("input", "output", "cached_input", "cache_write_input")
            transcript.count(*(usage.get(f"{name}_tokens") for name in names))
            transcript.close()
        case {"type": "turn.failed", "error": {"message": message}}:
            reason = "length" if "reason: max_output_tokens" in message else ""
            transcript.close(AgentFailure(message), reason)


def _read_models(output: str) -> list[str]:
    return [each["slug"] for each in json.loads(output)["models"] if each["visibility"] == "list"]


PROVIDER = AgentProvider(
    name="codex",
    title="Codex",
    program="codex",
    recipient="OpenAI (Codex)",
    family="openai",
    key_variables=("CODEX_API_KEY",),
    secret_prefixes=("CODEX_",),
    login="codex login",
    install="npm install -g @openai/codex",
    status_command="login status",
    models_command="debug models --bundled",
    read_models=_read_models,
    launch=_launch,
    read=_read,
    window=200_000,
    efforts={"none": "low", "minimal": "low"},
    native_schema=True,
    reads_files=_CAN_LIMIT_READS,
    starts_in_snapshot=_CAN_LIMIT_READS,
    can_research=True,
)
