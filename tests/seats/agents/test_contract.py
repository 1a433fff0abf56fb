import pytest

from tests.seats.agents.processes import seat_processes
from tests.seats.agents.shapes import SHAPES
from tests.seats.agents.stand_in import AGENTS
from tests.seats.contract import KEY, Harness, SeatContract

# These do not depend on the vendor, so one agent of each kind of output plays them.
_SHARED_SCENES = ("floods", "endless_line", "hangs")


class AgentHarness(Harness):
    def __init__(self, agent):
        self.agent = agent

    def seat(self, scene, text=""):
        if scene in _SHARED_SCENES and self.agent.name not in ("claude", "gemini", "command"):
            pytest.skip("the runner is the same for every agent")
        forever = "time.sleep(600)"
        if scene == "hangs":
            self.agent.plays(then=forever)
        elif scene == "endless_line":
            self.agent.plays(then="while True: sys.stdout.write('x' * 65536)")
        elif scene == "floods":
            self.agent.plays(SHAPES[self.agent.name]("broken", "x " * 5_000_000)[0], then=forever)
        elif scene == "garbage":
            self.agent.plays("<html>\n" * 500, code=self.agent.name == "command")
        else:
            self._replay(scene, text)
        return self.agent.seat(api_key_env="MY_KEY")

    def _replay(self, scene, text):
        shape = SHAPES[self.agent.name]
        played = {
            "says": ("whole", text),
            "cut": ("cut", text),
            "breaks_off": ("broken", text),
            "refuses": ("refused", ""),
            "late_error": ("error", "boom", 500),
            "bad_key": ("error", f"Refused {KEY}", 401),
            "spent_quota": ("error", "No more today", 429),
            "retired": ("error", "Gone", 404),
        }[scene]
        if not (result := shape(*played)):
            pytest.skip("it cannot report this")
        output, code, *errors = result
        if scene == "late_error" and output:
            output, code = shape("broken", text)[0] + "\n" + output, 0
        self.agent.plays(output, code, *errors)

    def prompts(self):
        return [call["prompt"] for call in self.agent.calls]

    def busy(self):
        return bool(seat_processes())


class TestAgents(SeatContract):
    @pytest.fixture(params=AGENTS)
    def harness(self, request, stand_in, monkeypatch):
        monkeypatch.setenv("MY_KEY", KEY)
        return AgentHarness(stand_in(request.param))
