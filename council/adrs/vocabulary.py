"""The words that records use for their labels and statuses. Patterns apply to folded text."""

import re

from council.adrs.words import any_of
from council.model.adr import Status

_SUPERSEDED = any_of(
    "super[sc]ee?ded, replaced, obsoleted, remplace, ersetzt, abgelost, reemplazad, sustituid,"
    "substituid, sostituit, vervangen, ersatt, erstattet, заменен, "
    "置き換え, 已取代, 已?[被由][^。]*?(?:取代|替代|代替|替[换換]), 대체"
)
STATUS_WORDS: dict[Status, str] = {
    "superseded": _SUPERSEDED,
    "rejected": any_of(
        "rejected, declined, denied, refused, abandon, withdrawn, cancell?ed, discarded,"
        "not (?:accepted|approved|adopted), won.?t (?:do|fix), rejete, refuse, abgelehnt,"
        "verworfen, rechazad, rejeitad, rifiutat, afgewezen, отклонен,"
        "却下, 否決, 已拒绝, 拒绝, 거부"
    ),
    "retired": any_of(
        "deprecated, depreciated, obsolet(?!es), retired, outdated, archived, reverted,"
        "discontinued, removed,"
        "revoked, expired, inactive, no longer, deprecie, veraltet, deprecad, depreciad,"
        "descontinuad, устарел, 非推奨, 廃止, 已弃用, 已废弃, 废弃, 폐기"
    ),
    "proposed": any_of(
        "propos, exploring,"
        "draft, pending, wip, rfc, open(?![a-z]), review, discuss, in progress, undecided,"
        "under consideration, submitted, awaiting, not yet, to be, brouillon, en cours, en attente,"
        "vorgeschlagen, vorschlag, entwurf, offen, propuest, borrador, pendiente, rascunho, bozza,"
        "voorgesteld, предложен, черновик, 提案, 提议, 草案, 下書き, 検討中, 承認待ち, 제안"
    ),
    "accepted": any_of(
        "accept(?:ed|ee?s?)?(?![a-z]), approved, adopt(?:ed|ee?)(?![a-z]), agreed, decided,"
        "implementable, recommended, released, ready.for.release,"
        "implemented, active, final(?:i[sz]ed)?(?![a-z]), done, completed?, ratified, amended,"
        "in effect, approuve, validee?(?![a-z]), akzeptiert, angenommen, entschieden, beschlossen,"
        "aceptad, aprobad, aceit[oa], aprovad, accettat, approvat, geaccepteerd, aanvaard,"
        "godkjent, accepterad, zaakceptowan, принят,"
        "承認, 採用, 採択, 受理, 已接受, 已采纳, 已通过, 通过, 完成, 接受, 승인, 채택"
    ),
}
STATUS = re.compile(
    "(?<![a-z])(?:%s)" % "|".join(f"(?P<{key}>{words})" for key, words in STATUS_WORDS.items())  # noqa: UP031
)
# Adverbs count anywhere. Other words count only before the verb: a successor's title may hold them.
IN_PART = re.compile(
    any_of(
        "partly, partially, in part(?![a-z]), partiellement, en partie, teilweise, zum teil,"
        "in teilen, parcialmente, e[mn] parte, in parte, parzialmente, gedeeltelijk, deels, delvis,"
        "czesciowo, частично, 一部, 部分, 일부, 부분"
    )
    + rf"|\b(?:partial|parts?|sections?|portions?)\b.{{0,80}}{_SUPERSEDED}|\(partial\)"
)

LABELS = {
    "status": re.compile(
        "(?:(?:adr|decision|current) )?"
        + any_of(
            "status, statut, etat, estado, estatus, stato, situacao, статус, ステータス,"
            "状態, 状态, 狀態, 상태"
        )
    ),
    # These also head sections about the system, so they count only if a status follows.
    "stage": re.compile("(?:(?:adr|decision|current) )?(?:state|stage)"),
    "date": re.compile(
        any_of(
            "date, decision.date, date (?:of decision|decided|accepted|de decision),"
            "decided(?: on)?, datum, fecha, data, dato, дата, 日付, 決定日, 日期, 날짜"
        )
    ),
    "other date": re.compile(
        any_of(
            "(?:date.)?(?:created|proposed|approved|accepted|published|(?:last.)?updated)"
            "(?:.on|.at)?, (?:creation|start|approval).date, revdate, 作成日"
        )
    ),
    "title": re.compile("title"),
    "successor": re.compile(rf"{_SUPERSEDED}[a-z]?.(?:by|par|durch|por|pel[oa]|da|door)"),
    "predecessor": re.compile(any_of("super[sc]edes, replaces, obsoletes, remplace, ersetzt")),
}

SUCCEEDED = re.compile(_SUPERSEDED)
SUCCEEDS = re.compile(
    r"\b(?:super[sc]edes|replaces|obsoletes)\b"
    r"|\b(?:remplace|ersetzt) (?!(?:en partie |\w+ )?(?:par |durch|von)|le \d|am )"
)
