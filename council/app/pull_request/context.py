"""What every pull request use case works with."""

from dataclasses import dataclass
from functools import cached_property

from council.app.pull_request.bundle import RecordArtifact
from council.app.pull_request.clone import RunnerClone
from council.app.pull_request.forge import Forge
from council.app.pull_request.job import Job, JobResult


@dataclass
class JobContext:
    forge: Forge
    job: Job
    result: JobResult

    @cached_property
    def clone(self) -> RunnerClone:
        """Opened on first use, so that a job which is skipped needs no checkout."""
        return RunnerClone(self.job, self.result)

    @cached_property
    def artifact(self) -> RecordArtifact:
        return RecordArtifact(self.forge, self.job, self.result)
