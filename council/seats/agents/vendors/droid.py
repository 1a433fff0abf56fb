"""Factory Droid."""

from council.seats.agents.adapter import AgentCall, Event, Launch, option
from council.seats.agents.probes import home_folder
from council.seats.agents.provider import AgentProvider
from council.seats.agents.transcript import AgentFailure, Transcript
from council.seats.provider import Environ

_MAX_RESTARTS = 4


def _launch(call: AgentCall) -> Launch:
    # Its default "read-only" mode runs any command that the model calls low-risk, and its
    # file tools reach any file. So it is allowed only its to-do list.
    arguments = [
        *("exec", "--output-format", "stream-json", "--only-tools", "TodoWrite"),
        *option("--model", call.config.model),
        *option("--reasoning-effort", call.effort),
    ]
    return Launch(arguments)


def _read(event: Event, transcript: Transcript) -> None:
    match event:
        case {"type": "system", "subtype": "init"}:
            transcript.model = event.get("model")
        case {"type": "message", "role": "assistant", "text": text}:
            transcript.working(text)
            transcript.restarts += 1
            if transcript.restarts >= _MAX_RESTARTS:  # it asks again after a cut, without end
                transcript.close(reason="length")
        case {"type": "tool_call"}:
            transcript.working()
            transcript.restarts = 0
        case {"type": "error", "message": message}:  # the cause, and then "Exec failed"
            transcript.failure = transcript.failure or AgentFailure(message)
        case {"type": "completion", "finalText": text}:
            usage = event.get("usage") or {}
            names = ("input", "output", "cache_read_input", "cache_creation_input")
            transcript.count(*(usage.get(f"{name}_tokens") for name in names), apart=True)
            transcript.set_reply(text)
            transcript.close()


def _check_login(environ: Environ) -> bool | None:
    files = home_folder(environ, "", ".factory").glob("auth.*")
    return any(file.suffix != ".lock" for file in files) or None


def _read_models(output: str) -> list[str]:
    table = output.partition("Available Models:")[2].strip().partition("\n\n")[0]
    return [row.split()[0] for row in table.splitlines()]


PROVIDER = AgentProvider(
    name="droid",
    title="Droid",
    program="droid",
    recipient="Factory (Droid)",
    key_variables=("FACTORY_API_KEY",),
    secret_prefixes=("FACTORY_",),
    login="droid",
    install="npm install -g droid",
    check_login=_check_login,
    models_command="exec --help",
    read_models=_read_models,
    launch=_launch,
    read=_read,
    efforts={"none": "low", "minimal": "low"},
    reads_files=False,
)
