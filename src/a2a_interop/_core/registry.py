"""What a check is. The registry is the only list of them."""

import inspect
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from a2a_interop._core.cells import When, everywhere
from a2a_interop._core.findings import Finding, Note
from a2a_interop._core.scenarios import Need, Scenario
from a2a_interop._results import CheckInfo, Level, Side
from a2a_interop._stacks.manifest import Feature
from a2a_interop._wire.lenient import Json

MUST, SHOULD, INTEROP = Level.MUST, Level.SHOULD, Level.INTEROP
SPECIFICATION = "https://a2a-protocol.org/latest/specification/"
LEVELS = {
    MUST: "the specification requires it, and a failure fails the run",
    SHOULD: "the specification recommends it, and a failure fails the run only with --strict",
    INTEROP: "a failure is legal, yet it breaks real callers, and so fails the run",
}
FAMILIES = (
    *("call", "card", "carrier", "version", "auth", "rpc"),
    *("task", "stream", "parts", "push", "chain", "downstream", "gateway", "platform"),
)
_ID = re.compile(rf"({'|'.join(FAMILIES)})/[a-z0-9.]+(-[a-z0-9.]+)*")
OPTIONS = {Need.THOROUGH: "thorough", Need.EXAMPLES: "examples", Need.DIRECT: "direct"}
"""The key of a target that meets each need."""
_FIX = "\n\nFix: "

Seen = TypeVar("Seen", contravariant=True)


Judge = Callable[[Seen], Iterable[Finding | Note]]


@dataclass(frozen=True, eq=False)
class Check(Generic[Seen]):
    id: str
    on: tuple[Scenario[Any], ...]
    level: Level
    spec: str
    side: Side | None
    """Whose fault a failure is. None leaves that to the reference client and server."""
    judge: Judge[Seen]
    when: When = everywhere
    features: tuple[Feature, ...] = ()
    """Those that it needs beyond its scenario's."""
    covers: Callable[[Json], str] | None = None
    """Given a card, what goes untested without it, for the summary. Empty if nothing does."""
    negative_control: bool = False
    """It judges a request that must fail, and so stands in negative_controls/."""

    @property
    def subject(self) -> str:
        """The folder that declares it. A platform's checks count as `hosting`."""
        _, package, folder, *_ = self.judge.__module__.split(".")
        return folder if package == "_subjects" else "hosting"

    @property
    def is_for_any_agent(self) -> bool:
        """It needs no client stack, so `check` runs it too."""
        return any(Need.ADDRESS in each.needs for each in self.on)

    @property
    def is_of_a_chain(self) -> bool:
        return any(Need.MIDDLE in each.needs for each in self.on)

    @property
    def is_of_an_orchestrator(self) -> bool:
        return any(Need.DOWNSTREAM in each.needs for each in self.on)

    @property
    def what_it_judges(self) -> str:
        if self.is_of_an_orchestrator:
            return "an orchestrator that we start (with downstream_env)"
        if self.is_of_a_chain:
            return "a chain of two agents (with --chains)"
        alone = (each.needs for each in self.on if Need.ADDRESS in each.needs)
        options = ((need, f" (with --{key})") for need, key in OPTIONS.items())
        needs = list(alone)
        option = "".join(words for need, words in options if all(need in each for each in needs))
        parties = [f"an agent by itself{option}"] * bool(needs)
        return ", and ".join(parties + ["a client with a server"] * (len(needs) < len(self.on)))

    @property
    def explanation(self) -> str:
        return (inspect.getdoc(self.judge) or "").partition(_FIX)[0]

    @property
    def fix(self) -> str:
        return " ".join((inspect.getdoc(self.judge) or "").partition(_FIX)[2].split())

    @property
    def summary(self) -> str:
        return " ".join(self.explanation.partition("\n\n")[0].split())

    @property
    def info(self) -> CheckInfo:
        return CheckInfo(
            id=self.id,
            level=self.level,
            spec=self.spec,
            summary=self.summary,
            fix=self.fix,
            subject=self.subject,
            any_agent=self.is_for_any_agent,
        )


REGISTRY: dict[str, Check[Any]] = {}


def check(
    check_id: str,
    *,
    on: Scenario[Seen] | Sequence[Scenario[Seen]],
    level: Level,
    spec: str,
    side: Side | None = None,
    **settings: Any,
) -> Callable[[Judge[Seen]], Check[Seen]]:
    """Register a pure function from what a scenario saw to findings.

    Its docstring is public: what must hold, any detail, and a last paragraph that starts `Fix:`.
    `side` is needed only where it does not follow from the scenarios: an agent by itself is at
    fault, as is a client with no server, and in a pair the references tell which stack is.
    `settings` are the other fields of `Check`.
    """

    def register(judge: Judge[Seen]) -> Check[Seen]:
        if not _ID.fullmatch(check_id) or check_id in REGISTRY:
            raise ValueError(f"the check id {check_id} is malformed or taken")
        if _FIX not in (inspect.getdoc(judge) or ""):
            raise ValueError(f"the docstring of {check_id} must end with a paragraph `Fix: ...`")
        scenarios = (on,) if isinstance(on, Scenario) else tuple(on)
        blamed = side or _only_party(scenarios)
        REGISTRY[check_id] = Check(check_id, scenarios, level, spec, blamed, judge, **settings)
        return REGISTRY[check_id]

    return register


def _only_party(scenarios: Sequence[Scenario[Any]]) -> Side | None:
    if any(Need.SERVER in each.needs for each in scenarios):
        return None
    return Side.SERVER if Need.ADDRESS in scenarios[0].needs else Side.CLIENT
