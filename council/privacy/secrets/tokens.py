"""Finds secrets by their own shape: a vendor's prefix, or a place in a URL or a header."""

import re
from collections.abc import Iterator

from council.privacy.secrets.spans import MASK, Span, Starts
from council.privacy.secrets.values import is_generated, is_reference, is_sample

_TOKENS = {
    "an API key": {
        "sk-": r"(?:(?:ant|or|proj|svcacct|admin)-[\w-]{16,}|(?=[\w-]{0,80}\d)[\w-]{32,}"
        r"|[A-Za-z0-9]{20,})",
        "AIza": r"[\w-]{30,}",
        **dict.fromkeys(("gsk_", "xai-", "pplx-", "r8_", "lin_api_"), r"[A-Za-z0-9]{30,}"),
        **dict.fromkeys(("nvapi-", "csk-", "tvly-"), r"(?=[\w-]{0,80}\d)[\w-]{30,}"),
        **dict.fromkeys(("sk_live_", "sk_test_", "rk_live_", "whsec_"), r"[A-Za-z0-9]{16,}"),
        **dict.fromkeys(("sq0atp-", "sq0csp-", "xkeysib-", "PMAK-", "NRAK-"), r"[\w-]{22,}"),
        "key-": r"[a-f0-9]{32}(?!\w)",
        "SG.": r"[\w-]{20,80}\.[\w-]{20,}",
    },
    "a cloud key": {
        **dict.fromkeys(("AKIA", "ASIA"), r"[A-Z0-9]{16}(?![A-Za-z0-9])"),
        **dict.fromkeys(("ya29.", "GOCSPX-"), r"[\w.-]{20,}"),
        **dict.fromkeys(("dop_v1_", "dapi"), r"[a-f0-9]{32,}"),
        "ABSK": r"[A-Za-z0-9+/=]{60,}",
    },
    "an access token": {
        "gh": r"[pousr]_[A-Za-z0-9]{30,}",
        "github_pat_": r"\w{30,}",
        **dict.fromkeys(("glpat-", "glrt-", "dckr_pat_", "pypi-AgE", "ATATT3"), r"[\w=-]{20,}"),
        "xox": r"[abceprs]-[\w-]{10,}",
        "xapp-": r"\d-[\w-]{20,}",
        **dict.fromkeys(("hf_", "npm_", "shpat_", "sbp_", "AGE-SECRET-KEY-"), r"[A-Za-z0-9]{30,}"),
        **dict.fromkeys(("shpss_", "shpca_", "ntn_", "rubygems_", "dp.pt."), r"[A-Za-z0-9]{30,}"),
        **dict.fromkeys(("glsa_", "glc_", "sntrys_", "figd_", "sb_secret_"), r"[\w+/=-]{30,}"),
        "hvs.": r"[\w-]{24,}",
        "eyJ": r"(?<![_-]eyJ)[\w-]{8,2000}+\.eyJ[\w-]{8,}+\.[\w-]{8,}",
    },
}
# A port that is followed by a path or a query is no password.
_NO_PORT = r"(?!\d{1,5}(?:[?#,;]|/(?:[a-z_.@?-]|\d+[/?])))"
_URL_PASSWORD = rf"""[^\s:/?#\["'`]{{0,200}}+:{_NO_PORT}
    ((?:[^\s"'`@]{{1,200}}+)(?:@[^\s"'`@/?,]{{0,80}}+(?=@)){{0,3}})@(?=[\w\[$<{{%])"""
_SCHEME = r"""["'\]]{0,2}[ ]?(?:[:=,]|=>)?[ ]?["'`]?(?!Bearer[ ]+[A-Z_]+\b)[A-Za-z][\w-]{1,20}[ ]
    (?:[a-z]+="?)?(?=[\w.~+/=:-]{0,200}\d|[a-z]{0,20}[A-Z][a-z]{0,9}[A-Z])([\w.~+/=:-]{8,}+)(?![(\[])"""
_AFTER = [
    ("://", _URL_PASSWORD, "a password in a URL"),
    (
        "://",
        r"(?=[a-zA-Z]{0,40}\d)([A-Za-z0-9_]{20,200}+)(?::|:x-oauth-basic)?@",
        "an access token",
    ),
    (":", r"(?<=\w:)(?=[^\s@]{1,80}+@(?:tcp|unix)\()([^\s@]++)", "a password in a URL"),
    (":AA", r"(?<=\d{8}:AA)([\w-]{30,})", "an access token"),
    ("hooks.slack.com/", r"(?:services|workflows|triggers)/([\w/]{20,})", "a webhook"),
    ("discord", r"(?:app)?\.com/api/webhooks/([\w/-]{40,})", "a webhook"),
    ("office.com/webhook", r"(?:b2)?/([\w/@-]{40,})", "a webhook"),
    ("uthorization", _SCHEME, "an access token"),
    ("Bearer ", r"(?=[\w.~+/=-]{0,200}\d)([\w.~+/=-]{20,})", "an access token"),
    ("Basic ", r"(?=[a-z]{0,9}[A-Z\d]\w{0,20}[A-Z\d])([A-Za-z0-9+/]{14,}={0,2})(?![\w(])", ""),
    ("AccountKey=", r"([\w+/=]{40,})", "a cloud key"),
    ("sig=", r"(?<=[?&]sig=)([\w%+/=]{40,})", "a cloud key"),
    ("$", r"(?:2[aby]|apr1|[156y]|argon2id?)\$([\w=,]{2,30}\$[\w./+$]{22,})", ""),
]
PREFIXES = [start for shapes in _TOKENS.values() for start in shapes] + [x[0] for x in _AFTER]


def known_tokens(text: str, starts: Starts) -> Iterator[Span]:
    for kind, shapes in _TOKENS.items():
        for start, rest in shapes.items():
            if start.lower() in starts:
                # The token opens a word, or follows an escape such as \n or %20.
                literal = re.escape(start)
                opens = rf"(?:(?<![A-Za-z0-9]{literal})|(?<=\\[nt]{literal})|(?<=%..{literal}))"
                for found in re.finditer(literal + opens + rest, text, re.ASCII):
                    yield *found.span(), kind


def placed_tokens(text: str, starts: Starts) -> Iterator[Span]:
    for start, rest, kind in _AFTER:
        if start.lower() in starts:
            for found in re.finditer(re.escape(start) + rest, text, re.ASCII | re.VERBOSE):
                value = found[1]
                if MASK in value or is_reference(value):
                    continue
                if rest is _SCHEME and not (is_generated(value) or re.search(r"\d\d", value)):
                    continue
                yield *found.span(1), "" if len(value) < 6 or is_sample(value) else kind
