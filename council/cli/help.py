"""The top-level help, which lists the commands by the job that they do."""

from typing import Any

from typer.core import TyperGroup

_JOBS = {
    "Ask a panel (calls models)": "decide revisit nudge",
    "Check a change or the log (needs no model)": "check due why context",
    "Read decisions": "list show diff view export",
    "Record what people decided": "record accept reject retire outcome",
    "Set up": "init doctor seats config",
    "Run in CI or for a coding agent": "github gitlab mcp",
    "Measure a panel": "stats backtest",
}


class CommandsByJob(TyperGroup):
    def format_commands(self, ctx: Any, formatter: Any) -> None:
        width = max(map(len, self.commands))
        for job, names in _JOBS.items():
            rows = [
                (name.ljust(width), self.commands[name].get_short_help_str(formatter.width))
                for name in names.split()
            ]
            with formatter.section(job):
                formatter.write_dl(rows)
