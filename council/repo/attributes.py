"""Reads git attributes as one commit has them, whatever is checked out."""

import os
import tempfile
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from council.repo.objects import TreeFile
from council.repo.repository import Repository, decode, native


def read_attributes(
    repo: Repository, rules: Iterable[TreeFile], paths: Iterable[str], names: Iterable[str]
) -> dict[str, dict[str, str]]:
    """Each path's values ("set", "unset" or a word), going by the `.gitattributes` files given."""
    listing = "".join(f"{file.mode} {file.blob}\t{native(file.path)}\0" for file in rules)
    request = "".join(f"{native(path)}\0" for path in paths)
    with tempfile.TemporaryDirectory() as scratch:
        env = {"GIT_INDEX_FILE": str(Path(scratch, "index"))}
        add = ("update-index", "--no-split-index", "-z", "--index-info")
        repo.run(*add, stdin=os.fsencode(listing), env=env)
        check = ("check-attr", "--cached", "-z", "--stdin", *names)
        fields = decode(repo.run(*check, stdin=os.fsencode(request), env=env)).split("\0")
    found: dict[str, dict[str, str]] = defaultdict(dict)
    for path, name, value in zip(fields[::3], fields[1::3], fields[2::3], strict=False):
        if value != "unspecified":
            found[path][name] = value
    return found
