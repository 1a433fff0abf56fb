"""The HTTP providers."""

import re

from council.seats.http.ollama import host_url
from council.seats.http.ollama_service import OllamaService
from council.seats.http.service import Service


def _azure_url(url: str) -> str:
    """The portal shows a resource's root, or a deployment's whole URL with an API version."""
    return re.sub(r"/*(/openai(/.*)?)?$", "", url.partition("?")[0]) + "/openai/v1"


_SERVICES = (
    Service(
        name="openai",
        protocol="openai.OpenAISeat",
        label="OpenAI",
        base_url="https://api.openai.com/v1",
        url_variables=("OPENAI_BASE_URL",),
        key_variables=("OPENAI_API_KEY",),
        family="openai",
        default_model="gpt-6.3-astra",
        window=200_000,
        can_research=True,
    ),
    Service(
        name="anthropic",
        protocol="anthropic.AnthropicSeat",
        label="Anthropic",
        base_url="https://api.anthropic.com",
        url_variables=("ANTHROPIC_BASE_URL",),
        key_variables=("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"),
        family="anthropic",
        default_model="claude-opus-5-6",
        window=200_000,
        can_research=True,
        tidy_url=lambda url: re.sub(r"/v1/?$", "", url),
    ),
    Service(
        name="google",
        protocol="google.GeminiSeat",
        label="Google",
        base_url="https://generativelanguage.googleapis.com",
        url_variables=("GOOGLE_GEMINI_BASE_URL",),
        key_variables=("GEMINI_API_KEY", "GOOGLE_API_KEY"),
        family="google",
        default_model="gemini-4-carbon",
        window=200_000,
        can_research=True,
        tidy_url=lambda url: re.sub(r"/v1(beta)?/?$", "", url),
    ),
    Service(
        name="openrouter",
        protocol="openrouter.OpenRouterSeat",
        label="OpenRouter and the host it routes to",
        base_url="https://openrouter.ai/api/v1",
        url_variables=("OPENROUTER_BASE_URL",),
        key_variables=("OPENROUTER_API_KEY",),
        family="anthropic",
        default_model="anthropic/claude-opus-5.6",
        can_research=True,
    ),
    Service(
        name="azure",
        protocol="openai.AzureSeat",
        url_variables=("AZURE_OPENAI_ENDPOINT",),
        key_variables=("AZURE_OPENAI_API_KEY", "AZURE_OPENAI_AD_TOKEN"),
        family="openai",
        can_research=True,
        on_request=True,
        needs="a deployment's name as its model",
        tidy_url=_azure_url,
    ),
    OllamaService(
        name="ollama",
        protocol="ollama.OllamaSeat",
        base_url="127.0.0.1",
        url_variables=("OLLAMA_HOST",),
        window=32_768,  # memory grows with it, and Ollama reserves all of it
        tidy_url=host_url,
    ),
    Service(name="openai-compatible", protocol="chat.ChatSeat", on_request=True),
)
PROVIDERS = {service.name: service.provider for service in _SERVICES}
