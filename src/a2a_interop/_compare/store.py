"""Keeps each draft and each reply of the judge, as a line of a journal, as soon as it arrives."""

import codecs
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout
from pydantic import Field, ValidationError

from a2a_interop._compare.comparison import Comparison, Contestant, Draft, DraftKey, Opinion, Stored
from a2a_interop._errors import UsageError
from a2a_interop._report.folder import make_report_folder, writing_to
from a2a_interop._user_files import load_json

COMPARISON_FILE = "comparison.json"
JOURNAL_FILE = "comparison-journal.jsonl"
_UNMARKED = {"rubric": None, "citations": 0, "cites_without_search": False}


class Lineup(Stored):
    agents: list[Contestant]
    repeat: int = Field(ge=1, le=1000)


class _Line(Stored):
    lineup: Lineup | None = None
    draft: Draft | None = None
    opinion: Opinion | None = None


class Store:
    """What a folder holds, of every version. Its comparison.json alone is enough."""

    def __init__(self, folder: Path) -> None:
        self.lineup: Lineup | None = None
        """Of the latest run."""
        self.drafts: dict[DraftKey, Draft] = {}
        self.opinions: dict[str, Opinion] = {}
        self._journal = folder / JOURNAL_FILE
        self._has_journal = self._journal.exists()
        self._cut_short = b""
        # Read even beside a journal, so that another program's file is never replaced.
        published = folder / COMPARISON_FILE
        comparison = load_json(published, Comparison) if published.exists() else None
        if self._has_journal:
            self._take(self._read_journal())
        elif comparison:
            self._take(_lines_of(comparison))

    def _read_journal(self) -> Iterator[_Line]:
        *lines, last = self._journal.read_bytes().removeprefix(codecs.BOM_UTF8).split(b"\n")
        for number, line in enumerate([*lines, last], start=1):
            try:
                yield _Line.model_validate_json(line.strip() or b"{}")
            except ValidationError:
                if number <= len(lines) or not last.startswith(b"{"):
                    problem = f"line {number} cannot be read; remove it, or choose another folder"
                    raise UsageError(f"{self._journal}: {problem}") from None
                self._cut_short = last

    def _take(self, lines: Iterable[_Line]) -> None:
        for line in lines:
            self.lineup = line.lineup or self.lineup
            if line.draft:
                self.drafts[line.draft.key] = line.draft
            if line.opinion:
                self.opinions[line.opinion.request_hash] = line.opinion

    def add(self, *things: Lineup | Draft | Opinion) -> None:
        if not self._has_journal:
            lineup = [self.lineup] if self.lineup else []
            things = (*lineup, *self.drafts.values(), *self.opinions.values(), *things)
        lines = [_Line.model_validate({type(each).__name__.lower(): each}) for each in things]
        text = "".join(f"{line.model_dump_json(exclude_defaults=True)}\n" for line in lines)
        self._take(lines)
        with writing_to(self._journal.parent), self._journal.open("ab+") as file:
            # A run that was killed may have left half a line.
            size = file.seek(0, os.SEEK_END) - len(self._cut_short)
            file.truncate(size)
            file.seek(max(size - 1, 0))
            file.write((text if file.read(1) in b"\n" else f"\n{text}").encode())
        self._has_journal, self._cut_short = True, b""


def _lines_of(comparison: Comparison) -> Iterator[_Line]:
    agents = [Contestant.model_validate(each.model_dump()) for each in comparison.agents]
    yield _Line(lineup=Lineup(agents=agents, repeat=comparison.repeat))
    for draft in comparison.drafts:
        yield _Line(draft=draft.model_copy(update=_UNMARKED))
    for judgment in comparison.judgments:
        yield from (_Line(opinion=each) for each in judgment.opinions if each.choice)


@contextmanager
def opened(out: Path) -> Iterator[Store]:
    """Two runs in one folder would each pay for the same drafts."""
    make_report_folder(out)
    lock = FileLock(out / ".comparison.lock")
    try:
        lock.acquire(timeout=0)
    except Timeout:
        raise UsageError(f"another comparison is writing to {out}; choose another --out") from None
    try:
        yield Store(out)
    finally:
        lock.release()
