"""The Python API. Each name here can also be imported from `council` itself."""

from council.api.client import Council, DamagedRecordWarning, Result
from council.app.check import Checked
from council.app.due import DueReport
from council.app.log.timeline import Timeline
from council.app.log.why import Explanation
from council.model.comparison import Comparison
from council.model.entry import Entry
from council.model.errors import CouncilError, NoSeats, NoVerdict, SeatError
from council.model.events import CallUpdate, Convened, Event, FindingRaised, Remark, Transfer
from council.model.seat import Progress, Reply, Request, Seat, Traits, Usage
from council.model.state import Decision
from council.model.synthesis import Synthesis

__all__ = [
    "CallUpdate",
    "Checked",
    "Comparison",
    "Convened",
    "Council",
    "CouncilError",
    "DamagedRecordWarning",
    "Decision",
    "DueReport",
    "Entry",
    "Event",
    "Explanation",
    "FindingRaised",
    "NoSeats",
    "NoVerdict",
    "Progress",
    "Remark",
    "Reply",
    "Request",
    "Result",
    "Seat",
    "SeatError",
    "Synthesis",
    "Timeline",
    "Traits",
    "Transfer",
    "Usage",
]
