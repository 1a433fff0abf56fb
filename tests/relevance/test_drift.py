"""`due` on records whose code has gone, and on proposals whose code has come."""

import pytest

from council.source.identifiers import declared_names
from tests.relevance.support import adr, named, reasons

CACHE = "import lru\n\n\nclass OrderCache:\n    store = lru.ForeignStore()\n"
FOREIGN = [f"LibraryType{n}" for n in range(12)]
OPTIONS = "## Considered Options\n\n### Keep `OrderCache`\n\nIt is in `shop/cache.py`.\n"
RELIES = {
    "class": adr("Cache", "Every read goes through `OrderCache`."),
    "file": adr("Cache", "Caching stays in `shop/cache.py`."),
    "module": adr("Cache", "Caching stays in `shop.cache`."),
    "unmarked": adr("Cache", "Every read goes through OrderCache."),
    "context": adr("Cache", "We keep it as it is.", context="Reads use `shop/cache.py`."),
    "successor": adr("Cache", "We replace `PlainDict` with `OrderCache`."),
    "among-others": adr("Cache", f"`OrderCache` wraps {', '.join(FOREIGN)}."),
    "chosen": adr("Cache", "Chosen option 2.", more=OPTIONS.replace("Keep", "2. Keep")),
    "picked": adr("Cache", "Go with option B.", more=OPTIONS.replace("Keep", "Option B: keep")),
    "protected": adr("Cache", "Do not remove `OrderCache`."),
}
DOES_NOT_RELY = {
    "removes": adr("Cache", "We will remove `OrderCache` and `shop/cache.py`."),
    "passive": adr("Cache", "`OrderCache` is replaced by a view."),
    "listed": adr("Cache", "We delete these:\n\n- `OrderCache`\n- `shop/cache.py`"),
    "forbids": adr("Cache", "Do not use `OrderCache`."),
    "background": adr("Cache", "We switch to Redis.", context="`OrderCache` is slow."),
    "rejected-option": adr("Cache", "We use a view.", more=OPTIONS),
    "example": adr("Cache", "Name it like `ExampleCache`, in `shop/example.py`."),
    "foreign": adr("Cache", "We rely on `ForeignStore`."),
    "superseded": adr("Cache", "Use `OrderCache`.", status="Superseded"),
    "rejected": adr("Cache", "Use `OrderCache`.", status="Rejected"),
    "intact": adr("Refunds", "Only `may_refund` in `shop/auth.py` decides."),
}


def record(project, **records):
    files = {f"docs/adr/{name}.md": text for name, text in records.items()}
    return project.commit("Record decisions", files)


@pytest.fixture
def shop(project):
    project.commit("Add a cache", {"shop/cache.py": CACHE, "shop/uses.py": ", ".join(FOREIGN)})
    return project


def test_only_records_that_rely_on_what_has_gone_are_flagged(shop):
    record(shop, **RELIES, **DOES_NOT_RELY)
    assert reasons(shop) == {}
    left = {"shop/cache.py": None, "shop/notes.py": "# OrderCache was here.\n"}
    shop.commit("Drop the cache", left | {"docs/old.md": "OrderCache\n"})
    assert sorted(reasons(shop)) == sorted(RELIES)


def test_a_reason_gives_each_name_with_its_line_and_commit_until_it_is_settled(shop):
    record(shop, cache=adr("Cache", "Reads use `OrderCache`.\n\nIt lives in `shop/cache.py`."))
    renamed = shop.commit("Rename it", {"shop/cache.py": CACHE.replace("Order", "Read")})
    deleted = shop.commit("Drop the cache", {"shop/cache.py": None})
    ((reason,),) = [each["reasons"] for each in shop.council("due", "--json").json]
    assert (reason["kind"], reason["path"], reason["line"]) == ("drift", "docs/adr/cache.md", 13)
    names = [(each["name"], each["line"], each["commit"]) for each in reason["names"]]
    assert names == [("OrderCache", 13, renamed), ("shop/cache.py", 15, deleted)]
    assert renamed[:10] in reason["text"]
    assert deleted[:10] in reason["text"]
    shop.council("accept", "cache", "It still holds")
    assert reasons(shop) == {}


def test_code_that_came_after_the_record_counts_and_code_that_returns_does_not(project):
    record(project, cache=RELIES["class"])
    project.commit("Add a cache", {"shop/cache.py": CACHE})
    project.commit("Drop the cache", {"shop/cache.py": None})
    assert list(reasons(project)) == ["cache"]
    project.commit("Bring it back", {"shop/reads.py": CACHE})
    assert reasons(project) == {}


def test_what_was_gone_when_it_was_written_down_is_history(shop):
    record(shop, edited=adr("Cache", "Reads are direct."))
    shop.commit("Drop the cache", {"shop/cache.py": None})
    note = adr("Cache", "Reads are direct, unlike with `OrderCache`.")
    record(shop, edited=note, later=note)
    assert reasons(shop) == {}


def test_a_move_or_a_rewrite_is_no_drift(shop):
    record(shop, cache=adr("Cache", "`OrderCache` lives in `shop/cache.py`."))
    shop.git("mv", "shop/cache.py", "shop/reads.py")
    shop.commit("Move it")
    body = "".join(f"    field_{n} = {n}\n" for n in range(40))
    shop.commit("Rewrite it", {"shop/reads.py": f"class OrderCache(dict):\n{body}"})
    assert reasons(shop) == {}


def test_a_proposal_is_due_once_its_code_has_shipped(project):
    proposal = "Add `OrderCache`, called by `may_refund`."
    record(
        project,
        cache=adr("Cache", proposal, status="Proposed"),
        waiting=adr("Queue", "Add `MailQueue`, called by `may_refund`.", status="Proposed"),
    )
    assert reasons(project) == {}
    added = project.commit("Add a cache", {"shop/cache.py": CACHE})
    found = reasons(project)
    assert list(found) == ["cache"]
    assert [(each.kind, each.commit) for each in found["cache"]] == [("shipped", added)]
    assert found["cache"][0].command == "council accept docs/adr/cache.md"


def test_a_decision_recorded_with_council_drifts_too(shop):
    shop.council("record", "Cache reads", "Every read goes through `OrderCache`.")
    shop.commit("Rename it", {"shop/cache.py": CACHE.replace("Order", "Read")})
    ((reason,),) = reasons(shop).values()
    assert (reason.kind, [each.name for each in reason.names]) == ("drift", ["OrderCache"])


def test_declarations_are_found_in_common_languages():
    declarations = [
        "func (s *Store) TheName(ctx context.Context) error {",
        "\tTheName(height int64) error",
        '\tTheName   *types.Block `json:"x"`',
        "public sealed partial class TheName<T> : Base",
        "    public async Task<IList<Row>> TheName(int id)",
        "    public string TheName { get; set; }",
        "    private static final int TheName = 3;",
        "export const TheName = () => 1",
        "pub(crate) async fn TheName() {",
        "message TheName {",
        "TheName: int = 3",
        "\tTheName int64 = 223",
    ]
    for line in declarations:
        assert declared_names(line.encode()) == {"TheName"}, line
    uses = ["from lib import TheName", "    return TheName(3)", "x = lib.TheName()"]
    for line in [*uses, "    TheName builder = Create();", "    TheName = options.Name,"]:
        assert not declared_names(line.encode()), line


def test_each_record_of_a_log_file_has_its_own_time_and_citations(shop):
    entry = "## ADR-{}: {}\n\nStatus: Accepted\n\nEvery read goes through `OrderCache`.\n\n"
    log = "# Decisions\n\n" + entry.format(1, "Cache reads") + entry.format(2, "Cache more")
    shop.commit("Record", {"DECISIONS.md": log})
    shop.commit("Drop the cache", {"shop/cache.py": None})
    shop.commit("Record", {"DECISIONS.md": log + entry.format(3, "Look back")})
    assert sorted(reasons(shop)) == ["DECISIONS.md#adr-1", "DECISIONS.md#adr-2"]
    (found,) = named(shop, {"shop/new.py": "# As in ADR 003.\n"})
    assert found.decision == "DECISIONS.md#adr-3"
