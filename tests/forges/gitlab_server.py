"""A local GitLab API, written from GitLab's documentation."""

import itertools
import json
import re
from urllib.parse import parse_qsl, urlencode, urlsplit

from tests.action.github import Reply, Served, refusal

TOKEN = "glpat-0123456789LocalOnly"
BOT = {"id": 9, "username": "project_7_bot"}
PROJECT = 7
_MERGE_REQUEST = f"/projects/{PROJECT}/merge_requests/1"
_ROUTES = {
    "GET /user": "user",
    f"GET {_MERGE_REQUEST}": "read_merge_request",
    f"GET {_MERGE_REQUEST}/notes": "list_notes",
    f"POST {_MERGE_REQUEST}/notes": "create_note",
    rf"(?:GET|PUT) {_MERGE_REQUEST}/notes/(\d+)": "note",
    f"POST {_MERGE_REQUEST}/discussions": "create_discussion",
    f"GET {_MERGE_REQUEST}/pipelines": "list_pipelines",
    rf"GET /projects/{PROJECT}/pipelines/(\d+)/jobs": "list_jobs",
    rf"GET /projects/{PROJECT}/jobs/(\d+)/artifacts": "download",
    rf"GET /projects/{PROJECT}/repository/commits/(\w+)/merge_requests": "list_merged",
    f"GET /projects/{PROJECT}/issues": "list_issues",
    f"POST /projects/{PROJECT}/issues": "create_issue",
    rf"PUT /projects/{PROJECT}/issues/(\d+)": "update_issue",
}


class FakeGitLab:
    def __init__(self):
        self.requests, self.violations = [], []
        self.notes, self.issues, self.discussions = [], [], []
        self.merge_request = {}
        self.archives = {}  # by the id of a job, which is also its pipeline's
        self.faults = {}  # an operation to the replies that replace its next ones
        self._ids = itertools.count(100)
        self._api, self._storage = Served(self._answer), Served(self._stored)
        self.home = self._api.url
        self.url = f"{self.home}/api/v4"

    def close(self):
        self._api.close()
        self._storage.close()

    def add_note(self, author, body, system=False):
        self.notes.append({"id": next(self._ids), "author": author, "body": body, "system": system})
        return self.notes[-1]

    def _answer(self, handler, content):
        parts = urlsplit(handler.path)
        self._path, self._query = parts.path.removeprefix("/api/v4"), dict(parse_qsl(parts.query))
        line, body = f"{handler.command} {self._path}", json.loads(content or "{}")
        self.requests.append((line, self._query, body))
        if handler.headers["Authorization"] != f"Bearer {TOKEN}":
            return refusal(401, "401 Unauthorized")
        if re.search(r"^/\w", body.get("body", "") + body.get("description", ""), re.MULTILINE):
            self.violations.append(f"{line} could run a quick action")
        for pattern, operation in _ROUTES.items():
            if found := re.fullmatch(pattern, line):
                faults = self.faults.get(operation)
                return (
                    faults.pop(0) if faults else getattr(self, operation)(*found.groups(), **body)
                )
        self.violations.append(f"{line} is unknown")
        return Reply(404, {"error": "404 Not Found"})

    def _stored(self, handler, content):
        if TOKEN in str(handler.headers):
            self.violations.append("the token was sent to the artifact store")
        return Reply(200, self.archives[int(handler.path[1:])])

    def _page(self, items):
        """Lists are newest first unless the request says otherwise."""
        items = items if self._query.get("sort") == "asc" else items[::-1]
        size, page = int(self._query.get("per_page", 20)), int(self._query.get("page", 1))
        following = f"{self.url}{self._path}?{urlencode(self._query | {'page': page + 1})}"
        link = {"Link": f'<{following}>; rel="next"'} if len(items) > page * size else {}
        return _json(200, items[(page - 1) * size : page * size], link)

    def user(self):
        return _json(200, BOT)

    def read_merge_request(self):
        return _json(200, self.merge_request)

    def list_merged(self, commit):
        return self._page([self.merge_request] * (commit == self.merge_request["merge_commit_sha"]))

    def list_notes(self):
        return self._page(self.notes)

    def create_note(self, body):
        return _json(201, self.add_note(BOT, body.rstrip()))

    def note(self, number, **changes):
        for note in self.notes:
            if note["id"] == int(number):
                note.update(changes)
                return _json(200, note)
        return refusal(404, "404 Not found")

    def create_discussion(self, body, position):
        self.discussions.append(position)
        return _json(201, {"id": "6a9c1750b37d"})

    def list_pipelines(self):
        return self._page([{"id": number, "project_id": PROJECT} for number in self.archives])

    def list_jobs(self, pipeline):
        own = {"id": int(pipeline), "name": "council"}
        if archive := self.archives[int(pipeline)]:
            own["artifacts_file"] = {"filename": "artifacts.zip", "size": len(archive)}
        return self._page([own, {"id": 0, "name": "build", "artifacts_file": {"size": 5}}])

    def download(self, job):
        return Reply(302, b"", {"Location": f"{self._storage.url}/{job}"})

    def list_issues(self):
        return self._page(self.issues)

    def create_issue(self, title, description):
        issue = {"iid": next(self._ids), "author": BOT, "state": "opened"}
        self.issues.append(issue | {"description": description.rstrip()})
        return _json(201, self.issues[-1])

    def update_issue(self, number, description, state_event):
        issue = next(each for each in self.issues if each["iid"] == int(number))
        state = {"close": "closed", "reopen": "opened"}[state_event]
        issue.update(description=description.rstrip(), state=state)
        return _json(200, issue)


def _json(status, document, headers=None):
    return Reply(status, document, {"Content-Type": "application/json", **(headers or {})})
