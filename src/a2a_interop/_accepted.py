"""A user's own accepted failures. Each works as a known defect does."""

import glob
import hashlib
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from pydantic import Field

from a2a_interop._known import Defect, Witness
from a2a_interop._results import FailureKind, Result
from a2a_interop._user_files import Table, Words, load_toml

DEFAULT_FILE = Path("a2a-interop-accepted.toml")
_QUOTED = r'".*"'
# What differs from run to run: ids, codes, times, ports and durations.
_VOLATILE = (
    r"\d{4}-\d\d-\d\d[T ][\d:.]+|\b[0-9a-f]{8}[0-9a-f-]*\b|(?<=:)\d{4,5}\b"
    r"|[\d,.]+(?= (?:m?s|more characters)\b)"
)


class Accepted(Table):
    check: str
    case: str = ""
    client: str
    server: str
    message: re.Pattern[str] = re.compile("")
    """The particular way of failing."""
    intermittent: bool = False
    reason: Words

    @property
    def defect(self) -> Defect:
        # Failures with one reason are one finding in the report.
        digest = hashlib.sha256(self.reason.encode()).hexdigest()[:8]
        return Defect(
            id=f"accepted-{digest}",
            clients=[glob.escape(self.client)],
            servers=[glob.escape(self.server)],
            checks=[f"{self.check.lower()}:{glob.escape(self.case)}"],
            message=self.message,
            witness=Witness(client=self.client, server=self.server),
            intermittent=self.intermittent,
            symptom=f"Accepted: {self.reason}",
            cause="Listed in your file of accepted failures.",
        )


class _AcceptedFile(Table):
    schema_version: Literal[1] = 1
    accepted: list[Accepted] = Field(default=[])


def load_accepted(path: Path | None) -> list[Defect]:
    """Without a path: the default file, if there is one."""
    if path is None and not DEFAULT_FILE.exists():
        return []
    return [entry.defect for entry in load_toml(path or DEFAULT_FILE, _AcceptedFile).accepted]


def way_of_failing(result: Result) -> str:
    """A pattern that the same failure matches in another run. An agent's words may differ."""
    is_content = result.failure_kind is FailureKind.CONTENT
    varying = f"{_QUOTED}|{_VOLATILE}" if is_content else _VOLATILE
    fixed = (
        re.escape(text).replace(r"\ ", " ") for text in re.split(varying, result.plain_message)
    )
    return f"^{'.+'.join(fixed)}$"


def entries_for(failures: Sequence[Result], reason: str) -> str:
    import tomli_w

    tables = (
        result.model_dump(include={"check", "case", "client", "server"}, exclude_defaults=True)
        | {"message": way_of_failing(result)}
        | ({"intermittent": True} if result.is_intermittent else {})
        | {"reason": reason}
        for result in failures
    )
    return "".join(f"\n[[accepted]]\n{tomli_w.dumps(table)}" for table in tables)
