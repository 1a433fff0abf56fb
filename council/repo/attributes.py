"""Reads git attributes as one commit has them, whatever is checked out."""

import os
from collections import defaultdict
from collections.abc import Iterable

from council.repo.checkout import scratch_index
from council.repo.objects import TreeFile
from council.repo.repository import Repository, decode, to_os_path


def read_attributes(
    repo: Repository, rules: Iterable[TreeFile], paths: Iterable[str], names: Iterable[str]
) -> dict[str, dict[str, str]]:
    """Each path's values ("set", "unset" or a word), going by the `.gitattributes` files given."""
    request = "".join(f"{to_os_path(path)}\0" for path in paths)
    with scratch_index(repo, {file.path: (file.mode, file.blob) for file in rules}) as env:
        check = ("check-attr", "--cached", "-z", "--stdin", *names)
        fields = decode(repo.run(*check, stdin=os.fsencode(request), env=env)).split("\0")
    found: dict[str, dict[str, str]] = defaultdict(dict)
    for path, name, value in zip(fields[::3], fields[1::3], fields[2::3], strict=False):
        if value != "unspecified":
            found[path][name] = value
    return found


def is_ignored(repo: Repository, path: str) -> bool:
    """Whether git's ignore rules cover this path, tracked or not."""
    return bool(repo.text("check-ignore", "--no-index", "--", to_os_path(f"./{path}"), allow=(1,)))
