"""Which files an import statement can refer to, going by their paths."""

import posixpath
import re
from dataclasses import dataclass
from functools import cached_property

from council.source.kinds import folder_of, suffix_of

_KEYWORDS = ("import", "from", "as", "use", "using", "static", "type", "const", "var", "require")
_IN_MANY_PATHS = ("src", "main", "lib", "java", "com", "org", "net", "io", "js", "ts", "py")
_WITHIN_THE_PROJECT = re.compile(r"""from\s+\.|['"](?:[.~#$]|@/)|\b(?:crate|super|self)::""")
_QUOTED = re.compile(r"""['"]([^'"]+)['"]""")
_DOTTED = re.compile(r"(?:from|import|use)\s+(?:static\s+)?(?:crate::)?([\w.:\\]+)")
_ENDING = re.compile(r"(?:/(?:index|__init__|mod))?(?:\.[cm]?[jt]sx?|\.py|\.java|\.php|\.rs)?$")


@dataclass(frozen=True)
class Import:
    statement: str
    name: str  # as it is called where it comes from
    importer: str  # the path of the file that holds the statement

    def may_reach(self, path: str) -> bool:
        """False where it names a module that has nothing in common with the path.

        A module may pass on what another defines, so anything else is possible.
        """
        if suffix_of(self.importer) == "go":
            folder = folder_of(path)
            return f'/{folder}"' in self.statement if folder else "." in self.statement
        if _WITHIN_THE_PROJECT.search(self.statement):
            return True
        return not self._module_words.isdisjoint(plain_words(path))

    def names(self, path: str) -> bool:
        """Whether it spells out this very file."""
        module = "/" + _ENDING.sub("", path, count=1).lower()
        return any(module.endswith(f"/{each}") for each in self._modules)

    @cached_property
    def _module_words(self) -> set[str]:
        words = plain_words(self.statement).difference(_KEYWORDS, _IN_MANY_PATHS)
        return words - {plain(self.name)} or words

    @cached_property
    def _modules(self) -> list[str]:
        """How the path of the imported file may end, in lower case and without its suffix."""
        folder = folder_of(self.importer)
        if quoted := _QUOTED.search(self.statement):
            relative = quoted[1].startswith(".")
            module = posixpath.normpath(f"./{folder}/{quoted[1]}") if relative else quoted[1]
            return [_ENDING.sub("", module.lstrip("@~#/"), count=1).lower()]
        dotted = _DOTTED.search(self.statement)
        module = re.sub(r"[.:\\]+", "/", dotted[1]).strip("/") if dotted else ""
        if dotted and re.match(r"\.\w", dotted[1]):
            module = posixpath.join(folder, module)
        return [each.lower() for each in (module, module.removesuffix(f"/{self.name}")) if each]


def plain(name: str) -> str:
    """The same for `HttpClient`, `http_client` and `_httpClient`."""
    return name.replace("_", "").lower()


def plain_words(text: str) -> set[str]:
    return set(re.findall(r"\w+", plain(text)))
