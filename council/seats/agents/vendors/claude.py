"""Claude Code, whose events Qwen Code, Cursor and Amp also use."""

import json

from council.model.seat import FailureKind
from council.seats.agents.adapter import AgentCall, Event, Launch, option
from council.seats.agents.probes import home_folder, read_settings, signed_in
from council.seats.agents.provider import AgentProvider
from council.seats.agents.transcript import AgentFailure, Transcript

# The switch for each cloud, with the prefix of the credentials that its SDK reads.
_CLOUDS = {
    "CLAUDE_CODE_USE_BEDROCK": "AWS_",
    "CLAUDE_CODE_USE_MANTLE": "AWS_",
    "CLAUDE_CODE_USE_ANTHROPIC_AWS": "AWS_",
    "CLAUDE_CODE_USE_VERTEX": "GOOGLE_APPLICATION_",
    "CLAUDE_CODE_USE_ANTHROPIC_GOOGLE_CLOUD": "GOOGLE_APPLICATION_",
    "CLAUDE_CODE_USE_FOUNDRY": "AZURE_",
}
_KINDS: dict[str | None, FailureKind] = {
    "no_credential": "auth",
    "usage_limit_reached": "quota",
    "max_output_tokens": "reply",
    "error_max_structured_output_retries": "reply",
}


def _launch(call: AgentCall) -> Launch:
    # Without this, the user's own rules could let it read anywhere.
    confined = call.write_json({"permissions": {"blockReadsOutsideWorkingDirectories": True}})
    arguments = [
        *("-p", "--output-format", "stream-json", "--verbose", "--include-partial-messages"),
        *option("--json-schema", call.schema and json.dumps(call.schema)),
        *option("--model", call.config.model),
        *option("--effort", call.effort),
        *("--tools", "Read,Grep,Glob,WebSearch" if call.research else "Read,Grep,Glob"),
        *option("--allowedTools", call.research and "WebSearch"),
        *("--permission-mode", "dontAsk", "--settings", confined),
        # Safe mode alone still runs a repository's apiKeyHelper, and --bare loses the login.
        *("--safe-mode", "--setting-sources", "user", "--strict-mcp-config"),
        "--no-session-persistence",
    ]
    variables: dict[str, str | None] = {
        "CLAUDE_CODE_DISABLE_ATTACHMENTS": "1",  # or `@path` in a diff attaches that file
        "CLAUDE_CODE_MAX_RETRIES": "2",  # or it retries a bad key for three minutes
    }
    if call.max_output_tokens:
        variables["CLAUDE_CODE_MAX_OUTPUT_TOKENS"] = str(call.max_output_tokens)
    if _key_would_displace_login(call):
        variables["ANTHROPIC_API_KEY"] = None
    own = read_settings(home_folder(call.environ, "CLAUDE_CONFIG_DIR", ".claude") / "settings.json")
    switches = {*call.environ, *(own.get("env") or ())}
    clouds = [prefix for switch, prefix in _CLOUDS.items() if switch in switches]
    return Launch(arguments, variables, clouds)


def _key_would_displace_login(call: AgentCall) -> bool:
    """Whether a key exported for other tools would be billed in place of the subscription."""
    deliberate = call.config.api_key_env or call.environ.get("ANTHROPIC_BASE_URL")
    exported = call.environ.get("ANTHROPIC_API_KEY")
    return bool(exported and not deliberate and signed_in(call.agent, call.environ))


def read(event: Event, transcript: Transcript) -> None:
    match event:
        case {"type": "stream_event", "event": {"type": "message_start"}}:
            transcript.working()
        case {"type": "stream_event", "event": {"type": "content_block_delta", "delta": delta}}:
            transcript.working(delta.get("text") or delta.get("partial_json") or "")
        case {"type": "system", "subtype": "init", "model": str(model)}:
            transcript.model = model
        case {"type": "assistant", "message": message} if not event.get("error"):
            transcript.working()
            transcript.model = message.get("model") or transcript.model
        case {"type": "user", "tool_use_result": {"query": _, "results": list(results)}}:
            transcript.searched = True
            pages = (page for each in results if isinstance(each, dict) for page in each["content"])
            transcript.sources += [page["url"] for page in pages]
        case {"type": "result"}:
            _conclude(event, transcript)


def _conclude(result: Event, transcript: Transcript) -> None:
    _count(result, transcript)
    text = result.get("result") or ""
    if not result.get("is_error"):  # `subtype` says "success" even after an error
        document = result.get("structured_output")
        transcript.set_reply(text if document is None else json.dumps(document, ensure_ascii=False))
        transcript.close(reason=result.get("stop_reason", ""))
        return
    error = result.get("error") or "; ".join(result.get("errors") or ())
    message = text or (error["message"] if isinstance(error, dict) else error)
    kind = _KINDS.get(result.get("api_error")) or _KINDS.get(result.get("subtype"))
    reported = AgentFailure(message or "It reported an error", result.get("api_error_status"), kind)
    transcript.close(reported, result.get("stop_reason", ""))


def _count(result: Event, transcript: Transcript) -> None:
    usage = result.get("usage") or {}
    names = ("input", "output", "cache_read_input", "cache_creation_input")
    prompt, output, cached, written = (usage.get(f"{name}_tokens") for name in names)
    # Anthropic leaves cached tokens out of the input. Qwen, which gives a total, does not.
    apart = "total_tokens" not in usage
    transcript.count(prompt, output, cached, written, result.get("total_cost_usd"), apart=apart)


PROVIDER = AgentProvider(
    name="claude",
    title="Claude Code",
    program="claude",
    recipient="Anthropic (Claude Code)",
    family="anthropic",
    key_variables=("ANTHROPIC_API_KEY", "CLAUDE_CODE_OAUTH_TOKEN"),
    secret_prefixes=("ANTHROPIC_", "CLAUDE_"),
    login="claude auth login",
    install="npm install -g @anthropic-ai/claude-code",
    upgrade="claude update",
    status_command="auth status",
    launch=_launch,
    read=read,
    window=160_000,
    efforts={"none": "low", "minimal": "low"},
    native_schema=True,
    silent=False,
    starts_in_snapshot=True,
    can_research=True,
)
