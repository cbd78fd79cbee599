"""The model of results.json. Within a schema version, fields are only ever added."""

from collections.abc import Sequence
from datetime import datetime
from enum import StrEnum
from fnmatch import fnmatchcase
from typing import Annotated, Literal, NamedTuple

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from a2a_interop._text import visible

SCHEMA_VERSION: Literal[1] = 1
REFERENCE = "reference"
VIA = "via-"
"""How the name of a chain's middle begins. It is a result's client, and the end is its server."""
ANSWER = "call/answer"
AVAILABILITY = "call/availability"
"""What a result is `blocked_by` if a disturbance kept it from a verdict."""
ACCEPTED = "accepted-"
"""How the id of a user's accepted failure begins."""
SHARED_STORE = "task/shared-store"

Text = Annotated[str, BeforeValidator(lambda text: visible(text) if type(text) is str else text)]
Role = Literal["client", "server"]


class Verdict(StrEnum):
    PASS = "pass"
    FAIL = "fail"
    UNSUPPORTED = "unsupported"
    BLOCKED = "blocked"
    ERROR = "error"


class Level(StrEnum):
    MUST = "must"
    SHOULD = "should"
    INTEROP = "interop"


SEVERITY = [Level.MUST, Level.INTEROP, Level.SHOULD]


class Side(StrEnum):
    CLIENT = "client"
    SERVER = "server"
    GATEWAY = "gateway"
    PAIR = "pair"


class FailureKind(StrEnum):
    TRANSPORT = "transport"
    PROTOCOL = "protocol"
    TIMEOUT = "timeout"
    AUTHENTICATION = "authentication"
    PROVIDER = "provider"
    CONTENT = "content"


class DefectClass(StrEnum):
    BUG = "bug"
    DESIGN = "design"
    PITFALL = "pitfall"


class UpstreamStatus(StrEnum):
    OPEN = "open"
    FIXED = "fixed"
    RELATED = "related"


class _Model(BaseModel):
    model_config = ConfigDict(
        use_attribute_docstrings=True,
        defer_build=True,
        allow_inf_nan=False,
        serialize_by_alias=True,
        validate_by_name=True,
    )


class TimedText(_Model):
    seconds: float
    """Since the request was sent."""
    text: Text


class Evidence(_Model):
    """One request and its response, redacted and shortened."""

    method: Text
    url: Text
    request_headers: dict[Text, Text] = {}
    request_body: Text = ""
    status: int | None = None
    response_headers: dict[Text, Text] = {}
    response: list[TimedText] = []
    """The body, or each event of a stream."""
    fault: Text | None = None
    """Why the response is missing or incomplete."""
    seconds: float = 0
    command: Text | None = None
    """A shell line that repeats the request."""
    hop: Text | None = None
    """In a chain: `caller → middle` or `middle → end`."""


class Latency(_Model):
    first_ms: float
    """The first call, which may meet a cold client or server."""
    warm_ms: list[float] = []


class ResultKey(NamedTuple):
    check: str
    case: str
    client: str
    server: str


class RemedyTrial(_Model):
    """What became of a failing case when a variant applied a remedy to it."""

    text: Text
    client: Text
    server: Text
    verdict: Verdict
    message: Text
    known: Text | None = None
    """The known defect that explains the trial, if it failed."""


class Confirmation(_Model):
    """What came of playing a failure's scenario again."""

    plays: int
    failures: int
    """Fewer than the plays, if the failure is intermittent."""


class FormerResult(_Model):
    """How an earlier release reported the same failure. Accepted failures match either."""

    check: str
    message: Text


class DirectResult(_Model):
    """What the same check gave at the agent's own address, past the gateway."""

    verdict: Verdict | None = None
    """Null if the check does not apply there."""
    message: Text = ""
    plays: int = 0
    conclusion: Text
    """Whose fault the failure is, or why that cannot be told."""
    differences: list[Text] = []
    """What the gateway did, as far as the two exchanges show it."""
    exchange: Evidence | None = None
    """The counterpart of the result's first exchange with the same HTTP method."""


class Result(_Model):
    """One check's verdict on one client and server."""

    check: str
    case: Text = ""
    """Tells apart several results of one check in one cell."""
    client: Text
    server: Text
    verdict: Verdict
    level: Level
    side: Side | None = None
    """Null on a failure if `direct` could not tell the gateway's fault from the agent's."""
    failure_kind: FailureKind | None = None
    message: Text
    details: list[Text] = []
    """The faults that the message only counts, as "and 2 more"."""
    fix: Text | None = None
    """What to do, where the check's own fix does not apply, as for a refused certificate."""
    confirmation: Confirmation | None = None
    tolerated: Text | None = None
    """Why this failure does not fail the gate, whatever its level."""
    formerly: FormerResult | None = None
    known: str | None = None
    """The id of the known defect that explains this failure."""
    recognised: bool = False
    """A user's agent failed as that defect does. This explains the failure, and is no excuse."""
    remedies: list[RemedyTrial] = []
    blocked_by: str | None = None
    """The check whose failure kept this one from running."""
    binding: Text | None = None
    expected: Text | None = None
    received: Text | None = None
    simulated: Text | None = None
    """What was modelled and not real, if anything."""
    carriers: list[str] | None = None
    """Where the reply held the answer."""
    latency: Latency | None = None
    log: Text | None = None
    """The end of the log of a stack that broke."""
    exchanges: list[Evidence] = []
    rerun: Text | None = None
    """A command that runs this case again."""
    direct: DirectResult | None = None
    """Set on a failure of a target that has a direct address."""
    hint: Text | None = None
    """Set on a failure that gateways often cause, if the target has no direct address."""

    @property
    def key(self) -> ResultKey:
        return ResultKey(self.check, self.case, self.client, self.server)

    def is_among(self, patterns: Sequence[str] | None) -> bool:
        """Each is a check's id, or `id:case`, where the case may be a pattern. None is all."""
        return patterns is None or any(
            check == self.check and (not colon or fnmatchcase(self.case, case))
            for check, colon, case in (pattern.partition(":") for pattern in patterns)
        )

    @property
    def is_excused(self) -> bool:
        return self.known is not None and not self.recognised

    @property
    def is_intermittent(self) -> bool:
        seen = self.confirmation
        return seen is not None and seen.failures < seen.plays

    def confirm(self, confirmation: Confirmation) -> None:
        self.confirmation = confirmation
        self.message += self._count

    @property
    def plain_message(self) -> str:
        """Without the count of an intermittent failure, which differs from run to run."""
        return self.message.removesuffix(self._count)

    @property
    def _count(self) -> str:
        seen = self.confirmation if self.is_intermittent else None
        return f" (intermittent: in {seen.failures} of {seen.plays} tries)" if seen else ""

    @property
    def family(self) -> str:
        return self.check.partition("/")[0]


class Coverage(_Model):
    """Something that callers rely on, most often because the card declares it."""

    check: str
    topic: Text
    tested: bool
    advice: Text | None = None
    """Why it was not tested, or how to test it."""


class GatewayInfo(_Model):
    """A real gateway."""

    name: Text
    version: Text | None = None
    """As its program gave it."""


class DirectAddress(_Model):
    url: Text
    messages_sent: int


class StackInfo(_Model):
    """A row or column of the matrix."""

    name: Text
    role: Role
    description: Text = ""
    sdk: Text | None = None
    """The package that speaks the protocol for this stack; null if there is none."""
    versions: dict[Text, Text] = {}
    """Installed packages, as the stack itself reported them."""
    sources: dict[Text, Text] = {}
    """For each of those that `--pin` built from a path or a git URL: which."""
    model: Text | None = None
    """A server's own word on whether its model is `scripted` or `real`."""
    tool_calls: int | None = None
    """How many tool calls a server said it had made by the end of the run."""
    gateway: GatewayInfo | None = None
    """For a server's variant: the one that stands before it."""
    url: Text | None = None
    """Set for a deployed target."""
    messages_sent: int | None = None
    """How many messages a deployed target was sent, at both addresses if it has two."""
    direct: DirectAddress | None = None
    """The agent's own address, if `url` is that of a gateway."""
    coverage: list[Coverage] = []
    """For a user's agent: what its card declares, and whether that was exercised."""
    resembles: list[Text] = []
    """For a user's agent that failed: our server stacks whose frameworks it seems to be on."""


class CheckInfo(_Model):
    id: str
    level: Level
    spec: str
    """Section of the A2A specification."""
    summary: Text
    fix: Text
    subject: Text | None = None
    """What it is about, such as `tasks`."""
    any_agent: bool = False
    """Whether it judges a server by itself, as `check` does."""


class Snippet(_Model):
    """The lines of a variant's source that apply a remedy."""

    stacks: list[Text]
    language: Text
    text: Text


class Remedy(_Model):
    text: Text
    client_variant: str | None = None
    """The client variant that applies the remedy; empty for the client as shipped."""
    server_variant: str | None = None
    checks: list[Text] | None = None
    """Those that it mends, if not all of the defect's."""
    code: list[Snippet] = []
    brings: dict[Text, Text] = {}
    """The id and symptom of each defect that is met with this change and not without it."""

    @property
    def has_a_variant(self) -> bool:
        return (self.client_variant, self.server_variant) != (None, None)

    @property
    def side_effects(self) -> list[str]:
        return [f"It brings {name}: {symptom}" for name, symptom in self.brings.items()]


class DefectInfo(_Model):
    """A known defect that this run met."""

    id: str
    former_ids: list[Text] = []
    """Of the entries that were merged into this one."""
    class_: DefectClass | None = Field(default=None, alias="class")
    """Null only in the results of a release that had no classes."""
    basis: Text = ""
    """The rule that a bug breaks, or where a design is documented."""
    versions: dict[Text, Text] = {}
    """A version range for each package that it is in."""
    stacks: list[Text] = []
    """Ours that have it."""
    breaks_calls: bool = False
    """With it, some clients get no answer to a plain call, or a wrong one."""
    symptom: Text
    cause: Text
    reproduction: Text | None = None
    """The script that shows a bug with its vendor's SDK alone."""
    remedies: list[Remedy] = []
    upstream: Text | None = None
    upstream_status: UpstreamStatus | None = None
    fixed_in: Text | None = None

    @property
    def is_unconfirmed(self) -> bool:
        return self.class_ is DefectClass.BUG and not self.reproduction

    @property
    def kind(self) -> str:
        """Such as "a bug in a2a-sdk"."""
        package = next(iter(self.versions), None)
        words = {
            DefectClass.BUG: ("an unconfirmed bug" if self.is_unconfirmed else "a bug", "in"),
            DefectClass.DESIGN: ("a design choice", "of"),
            DefectClass.PITFALL: ("a pitfall of the set-up", "with"),
            None: ("a known defect", "of"),
        }[self.class_]
        return " ".join((*words, package)) if package else words[0]

    @property
    def upstream_state(self) -> str:
        release = "not yet released" if self.fixed_in == "unreleased" else f"in {self.fixed_in}"
        return {
            UpstreamStatus.OPEN: "an open report",
            UpstreamStatus.FIXED: f"a merged fix, {release}",
            UpstreamStatus.RELATED: "only related",
            None: "not looked up",
        }[self.upstream_status]


class EndedDefect(_Model):
    """A known defect that a package built from a path or a git URL has mended."""

    id: Text
    symptom: Text
    passing: int
    """Cases that it used to fail."""
    failing: int
    """Cases that it still fails."""

    def __str__(self) -> str:
        share = f"{self.passing} of {self.passing + self.failing} cases"
        return f"{self.id} (only in {share})" if self.failing else self.id


class Shard(_Model):
    index: int
    """From 1."""
    count: int


class RunInfo(_Model):
    id: str
    command: Literal["run", "check"]
    runtime: Literal["docker", "process", "none"]
    """`none` when no stack was started."""
    runtime_reason: Text = ""
    tool_version: str
    started: datetime
    seconds: float = 0
    strict: bool = False
    interrupted: bool = False
    selection: list[Text] = []
    """The arguments that chose what to run, apart from the shard."""
    shard: Shard | None = None


class Results(_Model):
    """Everything that one run learned. Each report is rendered from this alone."""

    schema_version: Literal[1]
    run: RunInfo
    stacks: list[StackInfo]
    checks: list[CheckInfo] = []
    defects: list[DefectInfo] = []
    stale_defects: list[Text] = []
    """Why each outdated known-defect entry fails the gate."""
    ended_defects: list[EndedDefect] = []
    incomplete: list[Text] = []
    """Why the run is incomplete, beyond any `error` result."""
    results: list[Result]


def split_variant(name: str) -> tuple[str, str]:
    """`google-adk+card` as stack and variant; the variant is empty for a stack as shipped."""
    stack, _, variant = name.partition("+")
    return stack, variant


def with_variant(name: str, variant: str) -> str:
    stack, _ = split_variant(name)
    return f"{stack}+{variant}" if variant else stack
