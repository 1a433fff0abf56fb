"""The provider that a coding agent's module defines."""

from council.model.errors import CouncilError
from council.model.seat import Seat
from council.model.settings import SeatConfig
from council.seats.agents.adapter import AgentAdapter
from council.seats.agents.environment import find_program
from council.seats.agents.probes import run_subcommand, signed_in
from council.seats.agents.seat import AgentSeat
from council.seats.provider import Availability, Environ, SeatContext

# For agents that may not honour `\@`. No parser takes the full-width sign for a mention.
WIDE_AT = "\uff20"


class AgentProvider(AgentAdapter):
    def build(self, config: SeatConfig, context: SeatContext) -> Seat:
        return AgentSeat(self, config, context)

    def probe(self, environ: Environ) -> Availability:
        if not self.program:
            return Availability(False, "needs a `command` in your settings")
        if not find_program(self.program, environ):
            return Availability(False, "not installed", self.install_remedy, installed=False)
        key = next((name for name in self.key_variables if environ.get(name, "").strip()), None)
        key_present = key is not None if self.key_variables else None
        login = signed_in(self, environ)
        if login or key:
            ready, detail = True, "signed in" if login else f"{key} is set"
        elif self.status_command or self.check_login:
            ready, detail = False, "not signed in" if login is False else "no sign-in was found"
        else:
            ready, detail = True, "installed; its sign-in cannot be checked"
        remedy = "" if ready else self.login_remedy
        if login and self.doubts_login and self.doubts_login(environ):
            login, detail = None, "signed in, but with a kind of account that it may refuse"
        return Availability(ready, detail, remedy, True, login, key_present)

    def list_models(self, config: SeatConfig, environ: Environ) -> list[str]:
        if not (arguments := self.models_command):
            remedy = f"Name any model that it accepts as {self.name}:MODEL."
            raise CouncilError(f"{self.name} cannot list its models.", remedy)
        if not find_program(self.program, environ):
            raise CouncilError(f"{self.title} is not installed.", self.install_remedy)
        code, output = run_subcommand(self, environ, *arguments.split(), timeout=60)
        try:
            models = self.read_models(output) if code == 0 else []
        except (ValueError, LookupError, TypeError):
            models = []
        if not models:
            raise CouncilError(f"`{self.program} {arguments}` listed no models.", self.login_remedy)
        return models


def script_install(url: str) -> str:
    return f"bash -o pipefail -c 'curl -fsSL {url} | bash'"
