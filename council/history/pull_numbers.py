"""Reads which pull request a commit merged, and which ones a revert says that it takes back."""

import re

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
