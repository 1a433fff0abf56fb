"""A seat that is a program: a vendor's coding agent, or the user's own command."""

import asyncio
import os
import re
import shlex
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from tenacity import retry, retry_if_exception_type, stop_after_attempt, wait_chain, wait_random

from council.model.errors import CouncilError, SeatError
from council.model.events import Remark
from council.model.seat import Progress, Reply, Request, Seat, Traits, Usage
from council.model.settings import SeatConfig
from council.seats.agents.adapter import AgentAdapter, AgentCall, Launch
from council.seats.agents.environment import find_program, provider_secrets, seat_environment
from council.seats.agents.failures import explain, to_seat_error
from council.seats.agents.process import AgentProcess
from council.seats.agents.prompt import addresses, compose, make_relative, restore
from council.seats.agents.scratch import Scratch
from council.seats.agents.transcript import AgentFailure, Transcript
from council.seats.prices import Pricing
from council.seats.provider import Environ, SeatContext

_MODEL_NAME = re.compile(r"\w[\w .:/@+=,()\[\]-]*")  # never an option, nor anything to a shell
_MAX_SOURCES = 50


class _Collision(SeatError):
    """The agent clashed with another copy of itself as it started. Trying again costs nothing."""


class AgentSeat(Seat):
    def __init__(self, agent: AgentAdapter, config: SeatConfig, seat_context: SeatContext) -> None:
        _check(agent, config, seat_context.environ)
        self._command = _command(agent, config, seat_context.environ)
        self._agent = replace(agent, program=self._command[0])
        self._config = config
        self._context = seat_context
        self._scratch: Scratch | None = None
        self._has_snapshot = agent.reads_files
        self.traits = Traits(
            provider=agent.name,
            model=config.model,
            recipient=_recipient(agent, config, self._command[0]),
            window=config.window or agent.window,
            timeout=config.timeout,
            silent=agent.silent,
            reads_files=agent.reads_files,
            can_research=agent.can_research,
        )

    @retry(
        retry=retry_if_exception_type(_Collision),
        stop=stop_after_attempt(3),
        wait=wait_chain(wait_random(0.25, 0.75), wait_random(1, 3)),
        reraise=True,
    )
    async def ask(self, request: Request, progress: Progress) -> Reply:
        call, transcript = await self._new_call(request, progress), Transcript(progress)
        ended = await self._run(call, transcript)
        if self._agent.finish and not ended.code:
            self._agent.finish(call, ended.plain, transcript)
        if transcript.finished and not transcript.failure and not ended.code:
            return self._reply(call, transcript)
        stray = ended.plain if self._agent.read else ""
        error = self._failure(call, transcript, explain(transcript.failure, ended, stray))
        sign = self._agent.collision
        if ended.code and not transcript.began and sign and re.search(sign, ended.stderr):
            raise _Collision(error.kind, error.message, error.remedy, error.raw)
        raise error

    async def close(self) -> None:
        if self._scratch:
            self._scratch.close()
            self._scratch = None

    def price(self, usage: Usage) -> float | None:
        return Pricing(rates=self._config.rates).price(usage)

    async def _new_call(self, request: Request, progress: Progress) -> AgentCall:
        code = await self._snapshot(progress) if self._has_snapshot else None
        self._scratch = self._scratch or Scratch()
        work_dir = self._scratch.path / "work"
        work_dir.mkdir(exist_ok=True)
        # Windows hands a batch file's arguments to a shell, and a schema holds the user's text.
        batch = self._command[0].lower().endswith((".bat", ".cmd"))
        native_schema = self._agent.native_schema and not batch
        effort = request.effort or self._config.effort
        return AgentCall(
            agent=self._agent,
            environ=self._context.environ,
            config=self._config,
            prompt=compose(request, self._agent, code, with_schema=not native_schema),
            code=code or work_dir,
            work_dir=work_dir,
            mark=self._scratch.new_mark(),
            effort=effort and self._agent.efforts.get(effort, effort),
            max_output_tokens=request.max_output_tokens or self._config.max_output_tokens,
            schema=request.schema if native_schema else None,
            research=request.research and self._agent.can_research,
        )

    async def _snapshot(self, progress: Progress) -> Path | None:
        # A thread of its own: HTTP seats need the shared ones to look up their hosts.
        thread = ThreadPoolExecutor(1)
        writing = asyncio.get_running_loop().run_in_executor(thread, self._context.snapshot)
        thread.shutdown(wait=False)
        try:
            await asyncio.wait([writing], timeout=2)
            if not writing.done():
                progress(0)  # the wait is council's, and must not use up the seat's grace
            return await writing
        except CouncilError as error:
            if self._has_snapshot:
                self._context.emit(Remark(f"{self._agent.title} gets the evidence alone. {error}"))
            self._has_snapshot = False
            return None
        finally:
            writing.cancel()

    async def _run(self, call: AgentCall, transcript: Transcript) -> AgentProcess:
        launch = await asyncio.to_thread(self._agent.launch, call)
        process = AgentProcess(call, transcript)
        stdin = call.prompt if launch.stdin is None else launch.stdin
        try:
            await process.run([*self._command, *launch.arguments], stdin, self._environment(launch))
        except OSError as error:
            cause = f"`{Path(self._command[0]).name}` would not start: {error.strerror}."
            raise SeatError("error", cause, "Check that it runs in a terminal.") from None
        return process

    def _environment(self, launch: Launch) -> dict[str, str]:
        agent, config, environ = self._agent, self._config, self._context.environ
        secrets = [*launch.secrets, *filter(None, [config.api_key_env])]
        if agent.any_provider:
            secrets += provider_secrets(config.model or "")
        others = {*self._context.key_variables} - {*secrets, *agent.key_variables}
        changes = {**dict.fromkeys(others), **launch.variables}
        if config.api_key_env and agent.key_variables:
            changes[agent.key_variables[0]] = environ[config.api_key_env].strip()
        merged = {**seat_environment(agent, environ, secrets), **changes}
        return {name: value for name, value in merged.items() if value is not None}

    def _reply(self, call: AgentCall, transcript: Transcript) -> Reply:
        text = make_relative(restore(transcript.text, self._agent), call.code)
        if not text.strip():
            raise self._failure(call, transcript, AgentFailure("Its reply was empty", kind="reply"))
        named = addresses(text, call.prompt) if transcript.searched else []
        return Reply(
            text=make_relative(text, call.work_dir.parent),
            usage=transcript.usage,
            model=transcript.model,
            sources=list(dict.fromkeys([*named, *transcript.sources]))[:_MAX_SOURCES],
        )

    def _failure(
        self, call: AgentCall, transcript: Transcript, reported: AgentFailure
    ) -> SeatError:
        def tidy(text: str) -> str:
            for name in filter(None, [*self._agent.key_variables, self._config.api_key_env]):
                if len(key := call.environ.get(name, "").strip()) >= 8:
                    text = text.replace(key, "[REDACTED]")
            return make_relative(make_relative(text, call.code), call.work_dir.parent)

        reported = replace(reported, message=tidy(reported.message))
        error = to_seat_error(self._agent, reported, tidy(transcript.text))
        error.usage = transcript.usage if transcript.usage.input_tokens else None
        return error


def _check(agent: AgentAdapter, config: SeatConfig, environ: Environ) -> None:
    if config.base_url:
        remedy = "Set the address in the program's own settings, or use an HTTP seat."
        raise CouncilError(f"{agent.title} takes no `base_url`.", remedy)
    if config.model and not agent.takes_model:
        raise CouncilError(f"{agent.title} chooses its own model.", "Seat it without one.")
    if config.model and not _MODEL_NAME.fullmatch(config.model):
        raise CouncilError(f"{config.model!r} is not a model's name.")
    if config.api_key_env and not environ.get(config.api_key_env, "").strip():
        raise CouncilError(
            f"{config.api_key_env} is not set.", "Export it, or remove `api_key_env`."
        )


def _command(agent: AgentAdapter, config: SeatConfig, environ: Environ) -> list[str]:
    """Return the program to run. For a vendor's agent, `command` replaces only the program."""
    words = config.command or [agent.program]
    if isinstance(words, str):
        try:
            words = shlex.split(words.replace("\\", "\\\\") if os.name == "nt" else words)
        except ValueError as error:
            raise CouncilError(f"Its `command` cannot be read: {error}.") from None
    if not (words and words[0]):
        remedy = "Set it under [seats.NAME] in your own settings file."
        raise CouncilError("A command seat needs a `command`.", remedy)
    words = [os.path.expanduser(word) for word in words]  # noqa: PTH111
    if program := find_program(words[0], environ):
        return [program, *words[1:]]
    if config.command:
        remedy = "Give a program on your PATH, or an absolute path."
        raise CouncilError(f"`{words[0]}` was not found.", remedy)
    raise CouncilError(f"{agent.title} is not installed.", agent.install_remedy)


def _recipient(agent: AgentAdapter, config: SeatConfig, program: str) -> str:
    provider, slash, _ = (config.model or "").partition("/")
    if agent.any_provider and slash:
        return f"{provider} (through {agent.title})"
    return agent.recipient.format(title=agent.title, program=Path(program).name)
