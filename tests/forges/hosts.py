"""A repository with one open pull request, on GitHub or on GitLab, behind the same methods."""

import io
import json
import os
import zipfile

from council.app.requests import Observer
from council.forges.gitlab.run import REPORT, run
from tests.action.hub import Hub
from tests.forges.gitlab_server import BOT, PROJECT, TOKEN, FakeGitLab
from tests.support.project import Project

HOME = "https://git.example.invalid/acme/shop"


class OnGitHub(Hub):
    @property
    def server(self):
        return self.github

    @property
    def issues(self):
        return [(each["state"] == "open", each["body"]) for each in self.github.issues]

    def post_as_stranger(self, text):
        self.github.add_comment(1, "stranger", text)

    def expire_artifacts(self):
        self.github.artifacts.clear()

    def schedule(self):
        self.run(name="schedule", event={})


class OnGitLab:
    """`project` is the author's clone, on the branch that the merge request is for."""

    on_main, records = Hub.on_main, Hub.records

    def __init__(self, project, folder):
        self.project, self.folder = project, folder
        self.remote = project.clone(folder / "remote.git", "--bare")
        self.remote.git("symbolic-ref", "HEAD", "refs/heads/main")
        project.git("remote", "add", "hub", str(self.remote.root))
        self.branch = project.git("branch", "--show-current")
        self.server = FakeGitLab()
        self.checkout = Project(folder / "build")  # a runner keeps it from job to job
        self.checkout.git("remote", "add", "origin", self.remote.root.as_uri())
        self.server.merge_request |= {
            "iid": 1,
            "state": "opened",
            "merge_commit_sha": None,
            "project_id": PROJECT,
            "source_branch": self.branch,
            "source_project_id": PROJECT,
            "target_branch": "main",
            "target_project_id": PROJECT,
        }

    def push(self, files=None):
        if files:
            self.project.commit("More work", files)
        self.project.git("push", "-qf", "hub", f"HEAD:{self.branch}")
        return self.notice(self.project.git("rev-parse", "HEAD"))

    def notice(self, head):
        """Starts the merge request's pipeline for this commit."""
        self.remote.git("update-ref", "refs/merge-requests/1/head", head)
        base = self.remote.git("merge-base", "main", head)
        commits = {"base_sha": base, "start_sha": base, "head_sha": head}
        self.server.merge_request |= {"sha": head, "diff_refs": commits}
        self.event = {
            "CI_PIPELINE_SOURCE": "merge_request_event",
            "CI_COMMIT_SHA": head,
            "CI_MERGE_REQUEST_IID": "1",
            "CI_MERGE_REQUEST_EVENT_TYPE": "detached",
            "CI_MERGE_REQUEST_TITLE": "Simplify the refund check",
            "CI_MERGE_REQUEST_DIFF_BASE_SHA": base,
            "CI_MERGE_REQUEST_PROJECT_ID": str(PROJECT),
            "CI_MERGE_REQUEST_SOURCE_PROJECT_ID": str(PROJECT),
            "CI_MERGE_REQUEST_SOURCE_BRANCH_NAME": self.branch,
            "CI_MERGE_REQUEST_SOURCE_BRANCH_SHA": "",
            "CI_MERGE_REQUEST_TARGET_BRANCH_NAME": "main",
        }
        return head

    def merge(self):
        self.project.git("switch", "-q", "main")
        self.project.git("merge", "-q", "--squash", self.branch)
        commit = self.project.commit("Simplify the refund check")
        self.project.git("push", "-q", "hub", "main", f":{self.branch}")
        merger = {"id": 2, "username": "maintainer"}
        merged = {"state": "merged", "merge_commit_sha": commit, "merge_user": merger}
        self.server.merge_request |= merged
        self.event = self.main_event("push")

    def main_event(self, source):
        commit = self.remote.git("rev-parse", "main")
        return {"CI_PIPELINE_SOURCE": source, "CI_COMMIT_BRANCH": "main", "CI_COMMIT_SHA": commit}

    def schedule(self):
        self.run(event=self.main_event("schedule"))

    def start_job(self, event=None):
        """Checks out the pipeline's commit alone, as a runner does, and gives its variables."""
        event = event or self.event
        self.checkout.git("fetch", "-q", "--depth=1", "origin", event["CI_COMMIT_SHA"])
        self.checkout.git("checkout", "-qf", "--detach", event["CI_COMMIT_SHA"])
        self.checkout.git("clean", "-qffdx")
        number = len(self.server.archives) + 1
        self.server.archives[number] = None
        return {
            "CI_API_V4_URL": self.server.url,
            "CI_SERVER_URL": self.server.home,
            "CI_PROJECT_ID": str(PROJECT),
            "CI_PROJECT_URL": HOME,
            "CI_PROJECT_DIR": str(self.checkout.root),
            "CI_DEFAULT_BRANCH": "main",
            "CI_JOB_ID": str(number),
            "CI_JOB_NAME": "council",
            "GITLAB_USER_LOGIN": "author",
            "COUNCIL_GITLAB_TOKEN": TOKEN,
            **event,
        }

    def upload(self, root):
        """Stores the latest job's archive, whose paths start at the checkout's root."""
        files = [each for each in root.glob("council-record/**/*") if each.is_file()]
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w") as archive:
            for file in files:
                archive.write(file, file.relative_to(root))
        self.server.archives[len(self.server.archives)] = buffer.getvalue() if files else None
        assert not self.server.violations, self.server.violations

    def run(self, code=0, event=None, env=None, **options):
        given = {f"COUNCIL_{name.upper()}": value for name, value in options.items()}
        result = run({**os.environ, **self.start_job(event), **given, **(env or {})}, Observer())
        assert result.exit_code == code, result
        self.upload(self.checkout.root)
        return result

    @property
    def report(self):
        return json.loads(self.checkout.read(REPORT))

    @property
    def comment(self):
        (note,) = [each for each in self.server.notes if each["author"] == BOT]
        return note["body"]

    @property
    def issues(self):
        return [(each["state"] == "opened", each["description"]) for each in self.server.issues]

    def post_as_stranger(self, text):
        self.server.add_note({"id": 3, "username": "stranger"}, text)

    def expire_artifacts(self):
        self.server.archives = dict.fromkeys(self.server.archives)
