"""A repository as GitHub hosts it: a bare remote, pull request 1, and a new runner for each job."""

import itertools
import json
import os

from tests.action.github import BOT, REPOSITORY, FakeGitHub, example, user
from tests.action.runner import ROOT, Run
from tests.support.project import Project

SERVER = "https://git.example.invalid"
HOME = f"{SERVER}/{REPOSITORY}"


class Hub:
    """`project` is the author's clone, on the branch that the pull request is for."""

    def __init__(self, project, folder):
        self.project, self.folder = project, folder
        self.remote = Project(folder / "remote.git", init=False)
        project.git("clone", "-q", "--bare", ".", str(self.remote.root))
        self.remote.git("symbolic-ref", "HEAD", "refs/heads/main")
        project.git("remote", "add", "hub", str(self.remote.root))
        self.github = FakeGitHub(self.remote)
        self.branch = project.git("branch", "--show-current")
        home = {"full_name": REPOSITORY, "default_branch": "main"}
        self.pull = self.github.pulls[1] = example(
            "pull-request",
            number=1,
            title="Simplify the refund check",
            body=None,
            user=user("author"),
            labels=[],
            merged_by=None,
            head={"ref": self.branch, "sha": None, "repo": home},
            base={"ref": "main", "sha": project.git("rev-parse", "main"), "repo": home},
        )
        self._home, self._runs, self._jobs = home, itertools.count(1), itertools.count(1)
        self.event = None

    def push(self, files=None, message="More work"):
        """Pushes the branch, and keeps the event that GitHub would send."""
        if files:
            self.project.commit(message, files)
        target = "refs/pull/1/head" if self.pull["head"]["repo"] != self._home else self.branch
        self.project.git("push", "-qf", "hub", f"HEAD:{target}")
        return self.notice(self.project.git("rev-parse", "HEAD"))

    def notice(self, head):
        before, self.pull["head"]["sha"] = self.pull["head"]["sha"], head
        self.remote.git("update-ref", "refs/pull/1/head", head)
        self.event = self._payload("synchronize" if before else "opened", before=before)
        return head

    def on_main(self, files, message="Work on main"):
        """The event's `base.sha` stays behind, as it can on GitHub."""
        self.project.git("switch", "-q", "main")
        self.project.git("pull", "-q", "--ff-only", "hub", "main")
        commit = self.project.commit(message, files)
        self.project.git("push", "-q", "hub", "main")
        self.project.git("switch", "-q", self.branch)
        return commit

    def fork(self):
        self.pull["head"]["repo"] = {"full_name": "stranger/shop", "default_branch": "main"}
        self.remote.git("branch", "-D", self.branch)

    def merge(self):
        """Squashes the pull request and deletes its branch."""
        self.project.git("switch", "-q", "main")
        self.project.git("merge", "-q", "--squash", self.branch)
        self.project.commit("Simplify the refund check (#1)")
        self.project.git("push", "-q", "hub", "main", f":{self.branch}")
        self.pull |= {"state": "closed", "merged": True, "merged_by": user("maintainer")}
        self.event = self._payload("closed")

    def say(self, text, login="maintainer", number=1, **how):
        return self.run(name="issue_comment", event=self.comment_event(text, login, number), **how)

    def comment_event(self, text, login="maintainer", number=1):
        issue = {"number": number} | ({"pull_request": {"url": ""}} if number == 1 else {})
        comment = self.github.add_comment(number, login, text)
        return {"action": "created", "issue": issue, "comment": comment, "repository": self._home}

    def run(self, code=0, **how):
        """Runs a job to its end. Other keywords are inputs, with `_` for `-`."""
        job = self.job(**how)
        self.github.requests.clear()
        job.start()
        assert "Traceback" not in job.log, job.log
        assert job.code == code, job.summary + job.log
        assert not self.github.violations, self.github.violations
        return job

    def job(
        self,
        name="pull_request",
        event=None,
        again=None,
        shallow=False,
        shell=False,
        install=None,
        env=None,
        **inputs,
    ):
        event = self.event if event is None else event
        machine = self.folder / f"runner-{next(self._jobs)}"
        (machine / "temp").mkdir(parents=True)
        (machine / "event.json").write_text(json.dumps(event))
        run_id = again.env["GITHUB_RUN_ID"] if again else str(next(self._runs))
        self.github.artifacts = [each for each in self.github.artifacts if each["run"] != run_id]
        self.checkout, commit = self._check_out(machine / "work", name, event, shallow)
        variables = {
            "GITHUB_ACTION_PATH": ROOT,
            "GITHUB_ACTOR": "author",
            "GITHUB_API_URL": self.github.url,
            "GITHUB_EVENT_NAME": name,
            "GITHUB_EVENT_PATH": machine / "event.json",
            "GITHUB_REPOSITORY": REPOSITORY,
            "GITHUB_RUN_ATTEMPT": 2 if again else 1,
            "GITHUB_RUN_ID": run_id,
            "GITHUB_SERVER_URL": SERVER,
            "GITHUB_SHA": commit,
            "GITHUB_WORKSPACE": self.checkout.root,
            "RUNNER_TEMP": machine / "temp",
            "XDG_CACHE_HOME": os.environ.get("XDG_CACHE_HOME") or machine / "cache",
        }
        environ = {
            key: str(value) for key, value in {**os.environ, **variables, **(env or {})}.items()
        }
        given = {key.replace("_", "-"): value for key, value in inputs.items()}
        return Run(
            self.github, environ, given, self.folder / "cache", shell or bool(install), install
        )

    @property
    def own_comments(self):
        return [each["body"] for each in self.github.comments if each["user"] == user(BOT)]

    @property
    def comment(self):
        """The one review comment."""
        (body,) = [each for each in self.own_comments if each.startswith("<!-- council:review")]
        return body

    def records(self, ref):
        paths = self.remote.git("ls-tree", "-r", "--name-only", ref).splitlines()
        return [path.removesuffix("/meta.json") for path in paths if path.endswith("/meta.json")]

    def _payload(self, action, **fields):
        event = {"action": action, "number": 1, "pull_request": self.pull, **fields}
        return json.loads(json.dumps(event | {"repository": self._home, "sender": user("author")}))

    def _check_out(self, folder, name, event, shallow):
        """As actions/checkout does: the test merge, detached, or else the default branch."""
        ref = "refs/heads/main"
        if name == "pull_request" and event.get("pull_request") and event["action"] != "closed":
            ref, head = "refs/pull/1/merge", event["pull_request"]["head"]["sha"]
            if not (scratch := Project(self.folder / "merging", init=False)).root.exists():
                self.remote.git("worktree", "add", "-q", "--detach", str(scratch.root), "main")
            scratch.git("switch", "-q", "--detach", "main")
            scratch.git("merge", "-q", "--no-ff", "-m", "Test merge", head)
            scratch.git("update-ref", ref, "HEAD")
        work = Project(folder)
        work.git("remote", "add", "origin", self.remote.root.as_uri())
        wanted = ["--depth=1"] if shallow else ["+refs/heads/*:refs/remotes/origin/*"]
        work.git("fetch", "-q", "origin", f"+{ref}:refs/remotes/checked-out", *wanted)
        place = ("-B", "main") if ref == "refs/heads/main" else ("--detach",)
        work.git("checkout", "-q", *place, "refs/remotes/checked-out")
        return work, work.git("rev-parse", "HEAD")
