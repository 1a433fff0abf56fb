"""The files that a seat may read for itself, beyond the evidence it is sent."""

import re
import unicodedata
from collections.abc import Callable, Iterator
from functools import cache, cached_property

from council.evidence.collect import changes_of
from council.evidence.context import EvidenceContext
from council.evidence.request import EvidenceRequest
from council.model.errors import CouncilError
from council.privacy.secrets.paths import holds_credentials, is_key_store
from council.repo.diff import FileChange
from council.repo.objects import TreeFile, list_tree, objects_within, read_files
from council.repo.repository import Repository

MAX_FILE_BYTES = 1_000_000
MAX_FILES = 100_000

# Names are matched at any depth, as a file or a folder.
_AGENT_CONFIGURATION = r"""
    \.(?: agents? | agy | amp | antigravity | augment | claude | claude-plugin | cline | codex
        | codex-plugin | continue | copilot | council | cursor | droid | factory | gemini | git
        | goose | idea | junie | kiro | opencode | pi | qwen | roo | vscode | windsurf | zed )
  | \.aider.* | \.(?:claude|lsp|mcp)\.json | opencode\.jsonc? | gemini-extension\.json
  | \.(?:agent|ai|amp|antigravity|claude|codex|copilot|cursor|gemini|goose|qwen|rg|)ignore
  | \.(?:cline|cursor|roo|windsurf)rules | \.goosehints
  | (?:agents?|claude|gemini|qwen)(?:\.local|\.override)?\.md | copilot-instructions\.md
"""
_WITHHELD_NAME = re.compile(_AGENT_CONFIGURATION, re.VERBOSE | re.DOTALL)
_COPILOT_FOLDER = re.compile(
    r"(?:^|/)\.github/"
    r"(?:agents|chatmodes|copilot|extensions|hooks|instructions|prompts|skills|(?:lsp|mcp)\.json)"
    r"(?:/|$)"
)


class ReadableFiles:
    """The subject's text files, redacted. Links, submodules and large files are not among them."""

    def __init__(self, repo: Repository, request: EvidenceRequest) -> None:
        self._repo = repo
        self._request = request
        self._fold = cache(_fold)

    def __iter__(self) -> Iterator[tuple[str, bytes]]:
        if len(self.files) > MAX_FILES:
            remedy = "Name the folders that do not matter in .councilignore."
            raise CouncilError(f"The repository has over {MAX_FILES:,} files to copy.", remedy)
        for path, content in read_files(self._repo, self.files.values()):
            if (redacted := self._redacted(path, content)) is not None:
                yield path, redacted

    def get(self, path: str) -> bytes | None:
        for _, content in read_files(self._repo, filter(None, [self.files.get(path)])):
            return self._redacted(path, content)
        return None

    def _redacted(self, path: str, content: bytes) -> bytes | None:
        if b"\0" in content:  # a secret in a binary or UTF-16 file would go unseen
            return None
        text = self._request.visibility.redact(content.decode(errors="surrogateescape"), path)
        return text.encode(errors="surrogateescape")

    @cached_property
    def files(self) -> dict[str, TreeFile]:
        """By path. Binary files are known only once they are read."""
        tree = self._request.subject.tree
        available = objects_within(self._repo, tree, MAX_FILE_BYTES)
        return {
            path: file
            for path, file in list_tree(self._repo, tree).items()
            if file.regular and file.blob in available and not self.withholds(path)
        }

    def withholds(self, path: str) -> bool:
        """Whether a path is kept from seats, whether or not the subject has such a file."""
        names = [self._fold(name) for name in path.split("/")]
        return (
            any(not name or _WITHHELD_NAME.fullmatch(name) for name in names)
            or bool(_COPILOT_FOLDER.search("/".join(names)))
            or path.startswith(self._request.visibility.records.strip("/") + "/")
            or holds_credentials(path)
            or is_key_store("/".join(names))
            or self._ignored(path)
        )

    @cached_property
    def changes(self) -> list[FileChange]:
        """They say which files moved out of an ignored place, and with no base none did."""
        return changes_of(self._repo, self._request) if self._request.subject.base else []

    @cached_property
    def _ignored(self) -> Callable[[str], bool]:
        with EvidenceContext(self._repo, self._request, self.changes) as context:
            return context.ignored


def _fold(name: str) -> str:
    """The name as the most forgiving file system reads it; empty if it could lead elsewhere."""
    if re.search(r"\\(?!x[89a-f][0-9a-f])|:|^[^.]{1,6}~\d(?:\.|$)", name):
        return ""  # on Windows: a separator, a drive or stream, another name's short form
    visible = "".join(each for each in name if unicodedata.category(each) != "Cf")
    return unicodedata.normalize("NFKC", visible).casefold().rstrip(". ")
