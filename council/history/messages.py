"""What a commit's message says: whether it fixes or reverts, and which pull requests it names."""

import re

_REVERT_SUBJECT = re.compile(
    r"\b(?:revert(?:s|ed|ing)?|back(?:s|ed|ing)?[ -]?out|roll(?:s|ed|ing)? back)\b"
    r"|^\W*(?:[\w()/-]+: *)?(?:undo|rollback)\b",
    re.IGNORECASE,
)
_REVERTED = re.compile(r"(?:reverts?|backed out) (?:commit |changeset )?([0-9a-f]{7,64})\b", re.I)
_REVERTING_BODY = re.compile(r"^(?:this (?:\w+ ){0,2})?reverts\b", re.I | re.MULTILINE)
_FIX = re.compile(r"\b(?:(?:bug|hot)?fix(?:e[sd]|ing)?|bug|regression|crash(?:es)?|CVE-\d)", re.I)
_COSMETIC = re.compile(
    r"\b(?:typos?|spelling|lint\w*|format\w*|whitespace|docs?|docstring)\b", re.I
)
_TRAILER = re.compile(r"^(?:[\w-]+-by|Change-Id|Cc|git-svn-id): .*\n?", re.I | re.MULTILINE)
# A squash lists each commit's header, and council's own commits, whose ids give a verdict away.
_SQUASH_NOISE = re.compile(
    r"^(?:commit [0-9a-f]{40,}\nAuthor: .*\nDate: .*|[ *]*docs\(council\): record .*)\n*", re.M
)
_FEWEST_WORDS = 3
_ROUTINE = re.compile(
    r"^\W*(?:\w+(?:\(.*\))?: )?(?:initial|first commit|wip|misc|minor|clean|tidy|refactor|lint"
    r"|(?:re)?format|style|renam|mov(?:e|ing)|bump|release|chore|address|apply suggestion"
    r"|update \S+(?: \(#\d+\))?$)|\b(?:typos?|whitespace|formatting|type hints?)\b",
    re.I,
)
_BOILERPLATE = re.compile(r"This reverts commit \w+(?:, reversing\s+changes made to \w+)?\.?")
_NUMBER = re.compile(
    r"(?:[#!]|\bgh-|\b(?:PR|MR|pull request|merge request)[ -]?|/(?:pull|merge_requests)/)(\d+)\b",
    re.IGNORECASE,
)
_SUFFIX = re.compile(r"\s*\([#!](\d+)\)\s*$")
_MERGED = re.compile(r"^(?:Merge pull request #|Merged PR |See merge request \S*!)(\d+)", re.M)
_QUOTATION = re.compile(r'"(.*)"|“(.*)”')
_SENTENCE_END = re.compile(r"[.;!?]\s|\n\s*\n|\n\s*[-*] ")
_VERB = re.compile(
    r"\b(?:revert(?:s|ed|ing)?|back(?:s|ed|ing)?[ -]?out|roll(?:s|ed|ing)?[ -]?back"
    r"|undo(?:es|ing)?)\b",
    re.IGNORECASE,
)
# Before the verb, these show that the commit speaks of a revert and is none.
_ONLY_SPOKEN_OF = re.compile(
    r"(?:\b(?:not|never|without|instead of|rather than|avoid|before|after|if|could|should|might"
    r"|re-?land|re-?apply)|n't)\W+(?:\w+\W+){0,2}$|\b(?:the|a|for|in|on) $",
    re.IGNORECASE,
)
# After the verb, these end what is reverted and begin why, or what else the commit does.
_ASIDE = re.compile(
    r"\b(?:because|since|as|so|due to|until|after|before|while|but|except|not|see|cf|refs?|per"
    r"|related|instead|in favou?r|pending|follow-?up|backport\w*|keep\w*|reported|discussed"
    r"|described|requested|found|noted|mentioned|needed|broke\w*|breaks?|breaking|conflict\w*"
    r"|superseded|replaced|obsoleted|fix(?:es|ed|ing)|clos(?:es?|ing)|resolv\w+|address\w*"
    r"|(?:re)?opens?|caus(?:es|ing)|to (?:fix|unblock|avoid|prevent|allow|make|get|work)"
    r"|(?:which|that|it) caused|and fix)\b|[,(:] ?fix\b",
    re.IGNORECASE,
)
_ABOUT_A_PROBLEM = re.compile(
    r"\b(?:for|of|to|around|against)\b.*\b(?:bug|crash|regression|issue|failure|problem|error)",
    re.IGNORECASE,
)
_LINK = re.compile(
    r"(?:^|\b(?:from|in|of|by|with|via)\b|\()\W*"
    r"(?:(?:the|PRs?|MRs?|pull|merge|requests?|commits?|changes?)\W+)*(?:[\w.:/-]*/[\w.-]+)?$",
    re.IGNORECASE,
)
_AND = re.compile(r"[\s,&/+]*(?:and\s+)?(?:PR |MR )?(?:[\w.:/-]*/[\w.-]+)?", re.IGNORECASE)
_LONGEST_SENTENCE = 400


def split(message: str) -> tuple[str, str]:
    """The subject and the body, less the trailers, which hold addresses and no reasons."""
    subject, _, body = _SQUASH_NOISE.sub("", message).strip().partition("\n")
    return subject.strip(), _TRAILER.sub("", body).strip() if body else ""


def reverted(subject: str, body: str) -> str | None:
    """The hash a revert names, as written; empty if it names none; None if it is no revert."""
    if named := _REVERTED.search(f"{subject}\n{body}"):
        return named[1].lower()
    in_body = _REVERTING_BODY.search(body) and reverted_numbers("", body)
    return "" if in_body or _REVERT_SUBJECT.search(subject) else None


def is_fix(subject: str) -> bool:
    found = _FIX.search(subject)
    return bool(found and not subject[found.end() :][:1].isalpha()) and not _COSMETIC.search(
        subject
    )


def says_something(subject: str, body: str) -> bool:
    """Whether a message tells more than that some file was changed or tidied."""
    if len(body.split()) >= _FEWEST_WORDS:
        return True
    return len(subject.split()) >= _FEWEST_WORDS and not _ROUTINE.search(subject)


def stated_reason(body: str) -> str:
    return _BOILERPLATE.sub("", body).strip()


def merged_numbers(subject: str, body: str) -> set[str]:
    """The number of the pull request that a squash or a merge commit brought in."""
    return {*re.findall(r"\([#!](\d+)\)", subject), *_MERGED.findall(f"{subject}\n{body}")}


def reverted_numbers(subject: str, body: str) -> set[str]:
    """The pull requests that a message says are reverted, and none that it only mentions."""
    numbers: set[str] = set()
    subject = _SUFFIX.sub("", subject)  # the commit's own pull request
    if len(_VERB.findall(subject)) > 1 and re.search(
        r"(?i)(?:revert|undo)\W+(?:the )?rev", subject
    ):
        return numbers  # a revert of a revert puts the change back
    for sentence in _SENTENCE_END.split(f"{subject}\n\n{body}"):
        sentence = " ".join(sentence[:_LONGEST_SENTENCE].split())
        verb = _VERB.search(sentence)
        if verb and not _ONLY_SPOKEN_OF.search(sentence[: verb.start()]):
            numbers |= _objects(sentence[verb.end() :])
    return numbers


def _objects(text: str) -> set[str]:
    """The numbers that the words after "revert" lead to. A quoted subject gives only its own."""
    numbers = set()
    if quotation := _QUOTATION.search(text):
        numbers = set(_SUFFIX.findall(quotation[1] or quotation[2] or ""))
    text = _ASIDE.split(_QUOTATION.sub("it", text), maxsplit=1)[0]
    end = 0  # of the last number that was taken
    for number in _NUMBER.finditer(text):
        before = text[: number.start()]
        is_listed = end and _AND.fullmatch(before[end:])
        if is_listed or (_LINK.search(before) and not _ABOUT_A_PROBLEM.search(before)):
            numbers.add(number[1])
            end = number.end()
    return numbers
