"""What only GitLab has: its report, its kinds of pipeline, its requests and its job."""

import json

import gitlab
import pytest

from council.app.setup.ci_files import JOB, PIPELINE, package_reference
from council.forges.gitlab.forge import GitLab
from council.forges.gitlab.run import REPORT
from council.model.errors import CouncilError
from council.model.evidence import Anchor
from council.repo.diff import DiffLine
from tests.action.github import Reply, refusal
from tests.forges.conftest import record_on_main
from tests.forges.gitlab_server import PROJECT, TOKEN
from tests.support.scripts import Script, finding


def places(report):
    return [
        (each["severity"], each["location"]["path"], each["location"]["lines"]["begin"])
        for each in report
    ]


def test_without_a_token_the_log_and_the_report_hold_the_verdict(lab, seat):
    found = [finding(detail="Anyone gets in.\x1b[0Ksection_end:1:x\r")]
    seat(ash=Script("revise", found), birch=Script("revise", found))
    env = lab.start_job() | {"COUNCIL_GITLAB_TOKEN": "", "COUNCIL_GATE": "true"}
    done = lab.checkout.council("gitlab", env=env, code=1)
    assert "Blocker: The check is inverted · shop/auth.py:2" in done.out
    assert "\x1b" not in done.out
    assert "COUNCIL_GITLAB_TOKEN" in done.err
    assert places(lab.report) == [("blocker", "shop/auth.py", 2)]
    assert lab.report[0].keys() >= {"description", "check_name", "fingerprint"}
    assert not lab.server.requests


def test_without_a_key_the_report_holds_the_check_and_follows_no_link(lab, home):
    record_on_main(lab, "text_appears:shop/*.py:not user")
    for name in (REPORT, "council-record"):
        (lab.project.root / name).symlink_to(home / ".gitconfig")
    lab.push({"shop/cart.py": "ITEMS = []\n"})
    lab.run(gate="tripwires", code=1)
    assert places(lab.report) == [("major", "shop/auth.py", 2)]
    assert "Tester" in (home / ".gitconfig").read_text()


def test_the_report_survives_reuse_and_the_loss_of_the_record(lab, critics):
    lab.run()
    first = lab.report
    lab.run()
    assert lab.report == first
    lab.server.faults["download"] = [refusal(404, "404 Not found")]
    assert not lab.run().warnings  # the job before has a copy too
    lab.expire_artifacts()
    (warning,) = lab.run().warnings
    assert "/council" not in warning
    assert places(lab.report) == places(first) == [("blocker", "shop/auth.py", 2)]


@pytest.mark.parametrize("kind", ["reused clone", "merged results", "fork"])
def test_other_work_stays_out_of_the_diff(lab, critics, kind):
    lab.checkout.git("fetch", "-q", "origin")
    old_main = lab.remote.git("rev-parse", "main")
    lab.on_main({"shop/cart.py": "ITEMS = []\n"})
    lab.project.git("rebase", "-q", "main")
    head, event = lab.push(), lab.event
    if kind == "merged results":
        merge = lab.remote.git("commit-tree", f"{head}^{{tree}}", "-p", "main", "-p", head, "-mM")
        lab.remote.git("update-ref", "refs/merge-requests/1/merge", merge)
        event |= {"CI_COMMIT_SHA": merge, "CI_MERGE_REQUEST_SOURCE_BRANCH_SHA": head}
        event["CI_MERGE_REQUEST_EVENT_TYPE"] = "merged_result"
    if kind == "fork":
        lab.remote.git("update-ref", "refs/heads/main", old_main)
        event |= {"CI_PROJECT_ID": "8", "CI_MERGE_REQUEST_SOURCE_PROJECT_ID": "8"}
    lab.run()
    (meta,) = lab.checkout.root.glob("council-record/**/meta.json")
    anchor = json.loads(meta.read_text())["anchor"]
    assert (anchor["head"], [each["path"] for each in anchor["files"]]) == (head, ["shop/auth.py"])


def test_what_is_skipped_cannot_slip_past_the_gate(lab):
    draft = {"CI_MERGE_REQUEST_TITLE": "Draft: Refunds"}
    assert "draft" in lab.run(env=draft).headline
    lab.run(env=draft, gate="true", code=1)
    lab.run(event=lab.main_event("push"), gate="true")
    assert lab.report == []
    lab.run(event=lab.main_event("push") | {"CI_COMMIT_BRANCH": "refunds"}, gate="true", code=2)


def test_line_comments_give_the_numbers_that_each_kind_of_line_needs(lab, seat):
    found = [
        finding(),
        finding("The old rule is gone", quote="return user.is_admin"),
        finding("No type for the user", line=1, quote="def may_refund(user):"),
    ]
    seat(ash=Script("revise", found), birch=Script("revise"))
    lab.run(inline="true")
    numbers = {(each.get("old_line"), each.get("new_line")) for each in lab.server.discussions}
    assert numbers == {(None, 2), (2, None), (1, 1)}


@pytest.mark.parametrize(
    ("operation", "reply", "said"),
    [
        ("list_notes", refusal(401, "401 Unauthorized"), "revoked or expired"),
        ("create_note", Reply(403, {"error": "insufficient_scope"}), "the scope `api`"),
        ("create_note", refusal(429, "Too many", retry_after=3600), "rate limit"),
    ],
)
def test_a_refusal_is_explained_and_the_report_stands(lab, critics, operation, reply, said):
    lab.server.faults[operation] = [reply]
    assert said in lab.run().warnings[0]
    assert lab.report


def test_wrong_set_up_is_named(lab):
    assert "CI_API_V4_URL is not set" in lab.project.council("gitlab", code=2).err
    with pytest.raises(CouncilError, match="variable COUNCIL_RECORD is wrong"):
        lab.run(record="always")
    assert "target_branch" in lab.run(2, env={"CI_MERGE_REQUEST_TARGET_BRANCH_NAME": ""}).failure


def test_every_request_is_the_one_that_python_gitlab_makes(lab):
    server, head = lab.server, lab.event["CI_COMMIT_SHA"]
    forge = GitLab(lab.start_job())
    server.archives[1] = b"zip"
    forge.pull_request(1)
    note = forge.add_comment(1, "one").id
    forge.edit_comment(1, note, "two")
    forge.comment(1, note)
    list(forge.comments(1))
    forge.add_line_comments(1, Anchor(head=head), [(DiffLine("b", "a", None, 2), "three")])
    forge.add_issue("Due", "four")
    (issue,) = forge.issues()
    forge.edit_issue(issue.id, "five", is_open=False)
    assert list(forge.artifacts(1, "any", 10)) == [b"zip"]
    forge.merged_by_commit(head, "main")
    ours, server.requests = server.requests, []

    client = gitlab.Gitlab(server.home, oauth_token=TOKEN)
    project, paged = client.projects.get(PROJECT, lazy=True), {"get_all": True, "per_page": 100}
    request = project.mergerequests.get(1)
    request.notes.create({"body": "one"})
    request.notes.update(note, {"body": "two"})
    request.notes.get(note)
    request.notes.list(order_by="created_at", sort="asc", **paged)
    position = {"position_type": "text", "old_path": "a", "new_path": "b", "new_line": 2}
    position |= project.mergerequests.get(1).diff_refs
    request.discussions.create({"body": "three", "position": position})
    project.issues.create({"title": "Due", "description": "four"})
    client.auth()
    project.issues.list(author_id=client.user.id, order_by="updated_at", **paged)
    project.issues.update(issue.id, {"description": "five", "state_event": "close"})
    request.pipelines.list(**paged)
    project.pipelines.get(1, lazy=True).jobs.list(include_retried="true", **paged)
    project.jobs.get(1, lazy=True).artifacts()
    project.commits.get(head, lazy=True).merge_requests(per_page=100)
    assert ours == server.requests


def test_init_writes_the_job_and_replaces_nothing(project):
    project.council("init", "--gitlab", "--no-skill")
    assert JOB in project.read(PIPELINE)
    assert "council gitlab" in project.read(JOB)
    project.write({JOB: "mine", PIPELINE: "mine"})
    assert "include:" in project.council("init", "--gitlab", "--no-skill").out
    assert project.read(JOB) == project.read(PIPELINE) == "mine"


def test_the_job_installs_from_where_this_copy_came_without_its_login():
    origin = {"url": "https://me:secret@git.example.invalid/c.git"}
    origin["vcs_info"] = {"vcs": "git", "commit_id": "abc123"}
    assert package_reference(json.dumps(origin)) == "git+https://git.example.invalid/c.git@abc123"
    assert package_reference('{"url": "file:///home/me/council"}') is None
