"""Prints many decisions' pages, on several cores where that is safe."""

import os
import sys
import threading
from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass

from council.app.view.folder import SiteFolder
from council.app.view.shelf import Subject, open_dossier
from council.app.workspace import Workspace
from council.model.entry import Damage, Entry
from council.render.escape import visible
from council.render.html.dossier import Project
from council.render.html.links import page_name
from council.store.index import searchable_text

_PAGES_PER_PROCESS = 50  # fewer do not repay starting one
_MOST_PROCESSES = 4
_BATCH = 20


@dataclass(frozen=True)
class Printed:
    text: str  # for the search
    sources: list[str]
    damage: list[Damage]


@dataclass(frozen=True)
class Press:
    workspace: Workspace
    project: Project
    folder: SiteFolder
    pages: Container[str]

    def print_all(self, subjects: Sequence[Subject]) -> list[Printed]:
        first = [self.print(each) for each in subjects[:1]]  # so that forks inherit the templates
        rest = subjects[1:]
        if (processes := _processes(len(rest))) < 2:
            return first + [self.print(each) for each in rest]
        return first + _forked(lambda index: self.print(rest[index]), len(rest), processes)

    def print(self, subject: Subject) -> Printed:
        from council.render.html.decision import decision_html

        dossier, document = open_dossier(self.workspace, subject, self.project, self.pages)
        name = f"decisions/{page_name(subject.decision.id)}"
        self.folder.write(name, decision_html(dossier, self.project, in_site=True))
        texts = [_text(each) for each in dossier.entries]
        texts += [document.text] if document else []
        lines = dict.fromkeys("\n".join([*texts, subject.decision.id]).split("\n"))
        text = visible(" ".join(filter(None, lines)))
        damage = dossier.damage[len(subject.damage) :]
        return Printed(text, document.files if document else [], damage)


def _text(entry: Entry) -> str:
    texts = [searchable_text(entry), *(review.challenge for review in entry.reviews)]
    for opinion in entry.opinions:
        texts += [opinion.recommendation, *(reason.text for reason in opinion.reasons)]
        texts += [opinion.would_change_mind, *opinion.tradeoffs, *opinion.assumptions]
    return "\n".join(texts)


def _processes(pages: int) -> int:
    """Only a fork starts quickly enough, and only Linux forks safely, and only with one thread."""
    if sys.platform != "linux" or threading.active_count() > 1:
        return 1
    return min(len(os.sched_getaffinity(0)), _MOST_PROCESSES, pages // _PAGES_PER_PROCESS)


_job: Callable[[int], Printed]  # in a forked process, what it inherited


def _forked(job: Callable[[int], Printed], count: int, processes: int) -> list[Printed]:
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import get_context

    pool = ProcessPoolExecutor(processes, get_context("fork"), _inherit, (job,))
    try:
        return list(pool.map(_run, range(count), chunksize=_BATCH))
    finally:
        pool.shutdown(cancel_futures=True)


def _inherit(job: Callable[[int], Printed]) -> None:
    import gc
    import signal

    global _job
    _job = job
    gc.freeze()  # or collecting would copy every inherited page of memory
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to handle
    signal.signal(signal.SIGTERM, signal.SIG_DFL)


def _run(index: int) -> Printed:
    return _job(index)
