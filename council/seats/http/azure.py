"""Azure OpenAI, which speaks OpenAI's protocol with its own addresses and keys."""

import re

from council.model.errors import CouncilError
from council.seats.http.answer import Get
from council.seats.http.openai import OpenAISeat
from council.seats.http.provider import HttpProvider


class AzureSeat(OpenAISeat):
    @classmethod
    def models(cls, get: Get) -> list[str]:
        remedy = "Find yours in the Azure portal, and seat it as azure:DEPLOYMENT."
        raise CouncilError("Azure does not list deployments to an API key.", remedy)

    def _check_model(self, answered: str | None) -> None:
        """Check nothing, since a deployment's name need not resemble its model's."""


def _azure_url(url: str) -> str:
    """Return the API's base URL, given a resource's root or a deployment's whole URL."""
    return re.sub(r"/*(/openai(/.*)?)?$", "", url.partition("?")[0]) + "/openai/v1"


PROVIDER = HttpProvider(
    name="azure",
    seat_type=AzureSeat,
    url_variables=("AZURE_OPENAI_ENDPOINT",),
    key_variables=("AZURE_OPENAI_API_KEY", "AZURE_OPENAI_AD_TOKEN"),
    key_header="api-key",
    token_variable="AZURE_OPENAI_AD_TOKEN",
    family="openai",
    can_research=True,
    needs="a deployment's name as its model",
    tidy_url=_azure_url,
)
