"""A local GitHub API. It holds every request against GitHub's OpenAPI description."""

import itertools
import json
import re
import threading
import time
from dataclasses import dataclass, field
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

from jsonschema import Draft4Validator

from tests.action.tools import openapi

BOT = "github-actions[bot]"
TOKEN = "ghs_0123456789abcdefLocalOnly"
REPOSITORY = "acme/shop"
PREFIX = "/api/v3"  # as on GitHub Enterprise Server
LONGEST_BODY = 65_536
_BY_ID = "/repositories/7"  # the form that GitHub's Link headers take


@dataclass
class Request:
    operation: str
    path: dict
    query: dict
    body: dict


@dataclass
class Reply:
    status: int
    document: object = None
    headers: dict = field(default_factory=dict)


def refusal(status, message, **headers):
    named = {name.replace("_", "-"): str(value) for name, value in headers.items()}
    return Reply(status, {"message": message}, named)


FORBIDDEN = refusal(
    403,
    "Resource not accessible by integration",
    x_accepted_github_permissions="pull_requests=write",
)


def example(name, /, **fields):
    """A reply as GitHub documents it, so that council meets all of its fields."""
    return openapi()["components"]["examples"][name]["value"] | fields


def user(login):
    return {"login": login, "id": 1, "type": "Bot" if login.endswith("[bot]") else "User"}


@cache
def _routes():
    templates = [path for path in openapi()["paths"] if path.startswith("/repos/{owner}/{repo}/")]
    templates.sort(key=lambda path: path.count("{"))
    return [(re.sub(r"\{([\w-]+)\}", r"(?P<\1>[^/]+)", each), each) for each in templates]


def _resolved(node):
    while "$ref" in node:
        _, _, kind, name = node["$ref"].split("/")
        node = openapi()["components"][kind][name]
    return node


def _validate(value, schema):
    """Also refuses a property that the schema does not name, which GitHub would ignore."""
    schema = _resolved(schema)
    Draft4Validator({**schema, "components": openapi()["components"]}).validate(value)
    if isinstance(value, dict):
        for name, inner in value.items():
            assert name in schema["properties"], f"unknown property {name}"
            for each in inner if isinstance(inner, list) else ():
                _validate(each, schema["properties"][name]["items"])


def checked(method, url, content):
    """The request, if the description allows it."""
    parts = urlsplit(url)
    assert parts.path.startswith(PREFIX), url
    path = parts.path.removeprefix(PREFIX).replace(_BY_ID, f"/repos/{REPOSITORY}")
    found, template = next(
        (found, template)
        for pattern, template in _routes()
        if template.split("/")[4] == path.split("/")[4] and (found := re.fullmatch(pattern, path))
    )
    operation = openapi()["paths"][template][method.lower()]
    given = {"path": {k: unquote(v) for k, v in found.groupdict().items()}}
    given["query"] = dict(parse_qsl(parts.query))
    assert "{owner}/{repo}".format(**given["path"]) == REPOSITORY
    parameters = {(p["in"], p["name"]): p for p in map(_resolved, operation["parameters"])}
    for place, values in given.items():
        for name, text in values.items():
            schema = _resolved(parameters[place, name]["schema"])
            values[name] = int(text) if schema.get("type") == "integer" else text
            _validate(values[name], schema)
    body = json.loads(content) if content else {}
    if content or "requestBody" in operation:
        _validate(body, operation["requestBody"]["content"]["application/json"]["schema"])
    return Request(operation["operationId"], given["path"], given["query"], body)


class Served(ThreadingHTTPServer):
    def __init__(self, answer):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.answer = answer
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        self.shutdown()
        self.server_close()


class FakeGitHub:
    def __init__(self, remote):
        self.remote = remote
        self.requests, self.violations = [], []
        self.comments, self.issues, self.reviews, self.artifacts = [], [], [], []
        self.pulls = {}
        self.permissions = {"maintainer": "write", "visitor": "read"}
        self.faults = {}  # an operation to the replies that replace its next ones
        self.read_only = False
        self.latency = 0
        self.author = BOT
        self._ids = itertools.count(100)
        self._api, self._storage = Served(self._answer), Served(self._stored)
        self.url = self._api.url + PREFIX

    def close(self):
        self._api.close()
        self._storage.close()

    @property
    def operations(self):
        return [request.operation for request in self.requests]

    def add_comment(self, number, login, body):
        comment = {"id": next(self._ids), "number": number, "body": body}
        self.comments.append(example("issue-comment", user=login and user(login), **comment))
        return self.comments[-1]

    def add_artifact(self, name, content, run):
        fields = {"id": next(self._ids), "name": name, "size_in_bytes": len(content)}
        self.artifacts.insert(0, {**fields, "expired": False, "content": content, "run": run})

    def _answer(self, handler, content):
        time.sleep(self.latency)
        try:
            assert handler.headers["Authorization"] == f"Bearer {TOKEN}"
            request = checked(handler.command, handler.path, content)
            self.requests.append(request)
            if faults := self.faults.get(request.operation):
                return faults.pop(0)
            if self.read_only and handler.command != "GET":
                return FORBIDDEN
            assert len(request.body.get("body", "")) <= LONGEST_BODY, "the body is too long"
            return getattr(self, re.sub(r"\W", "_", request.operation))(request)
        except Exception as error:
            self.violations.append(f"{handler.command} {handler.path}: {error!r}")
            return refusal(422, "Validation Failed")

    def _stored(self, handler, content):
        time.sleep(self.latency)
        if "Authorization" in handler.headers:
            self.violations.append("the token was sent to the artifact store")
        return Reply(
            200, next(a["content"] for a in self.artifacts if f"/{a['id']}" == handler.path)
        )

    def _page(self, request, path, items):
        size, page = request.query.get("per_page", 30), request.query.get("page", 1)
        following = f"{self.url}{_BY_ID}{path}?{urlencode(request.query | {'page': page + 1})}"
        link = {"Link": f'<{following}>; rel="next"'} if len(items) > page * size else {}
        return Reply(200, items[(page - 1) * size : page * size], link)

    def issues_list_comments(self, request):
        number = request.path["issue_number"]
        comments = [each for each in self.comments if each["number"] == number]
        return self._page(request, f"/issues/{number}/comments", comments)

    def issues_create_comment(self, request):
        return Reply(
            201, self.add_comment(request.path["issue_number"], self.author, **request.body)
        )

    def issues_update_comment(self, request):
        for comment in self.comments:
            if comment["id"] == request.path["comment_id"]:
                assert not request.body or comment["user"]["login"] == self.author
                comment.update(request.body)
                return Reply(200, comment)
        return refusal(404, "Not Found")

    issues_get_comment = issues_update_comment

    def reactions_create_for_issue_comment(self, request):
        return Reply(201, example("reaction", **request.body))

    def repos_get_collaborator_permission_level(self, request):
        if not (level := self.permissions.get(request.path["username"])):
            return refusal(404, "Not Found")
        return Reply(200, {"permission": level, "role_name": level, "user": None})

    def pulls_get(self, request):
        return Reply(200, self.pulls[request.path["pull_number"]])

    def pulls_create_review(self, request):
        """One anchor outside the diff loses the whole review."""
        for each in request.body["comments"]:
            span = f"main...{request.body['commit_id']}"
            patch = self.remote.git("diff", "-U3", span, "--", each["path"])
            sign = r"\+" if each["side"] == "RIGHT" else "-"
            hunks = re.findall(rf"^@@ .*?{sign}(\d+)(?:,(\d+))? ", patch, re.MULTILINE)
            assert any(0 <= each["line"] - int(start) < int(size or 1) for start, size in hunks)
        self.reviews.append(request.body)
        return Reply(200, example("pull-request-review-4"))

    def actions_list_artifacts_for_repo(self, request):
        named = [each for each in self.artifacts if each["name"] == request.query["name"]]
        listed = [example("artifact", **each | {"content": None}) for each in named]
        return Reply(200, {"total_count": len(listed), "artifacts": listed})

    def actions_download_artifact(self, request):
        assert request.path["archive_format"] == "zip"
        return Reply(302, b"", {"Location": f"{self._storage.url}/{request.path['artifact_id']}"})

    def issues_list_for_repo(self, request):
        issues = [each for each in self.issues if request.query["state"] in ("all", each["state"])]
        return self._page(request, "/issues", issues)

    def issues_create(self, request):
        fields = {"number": next(self._ids), "user": user(self.author), "state": "open"}
        self.issues.append(example("issue", **fields, **request.body))
        del self.issues[-1]["pull_request"]
        return Reply(201, self.issues[-1])

    def issues_update(self, request):
        issue = next(each for each in self.issues if each["number"] == request.path["issue_number"])
        issue.update(request.body)
        return Reply(200, issue)


class _Handler(BaseHTTPRequestHandler):
    def respond(self):
        reply = self.server.answer(self, self.rfile.read(int(self.headers["Content-Length"] or 0)))
        document = reply.document
        content = document if isinstance(document, bytes) else json.dumps(document).encode()
        self.send_response(reply.status)
        for name, value in {"Content-Length": len(content), **reply.headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    do_GET = do_POST = do_PATCH = do_PUT = respond

    def log_message(self, *arguments):
        pass
