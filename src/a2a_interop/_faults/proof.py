"""What it takes to show that a check can fail, and fails only when it should.

agent_proof("no skills", {"card/shape": "skills"}, card=lambda card: card.pop("skills"))
"""

from collections.abc import Awaitable, Callable, Collection, Mapping, Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass, field, replace
from typing import Any, Protocol

from a2a_interop._core import Check, Scenario
from a2a_interop._faults.altered_agent import Alterations
from a2a_interop._faults.altered_orchestrator import AlteredOrchestrator
from a2a_interop._faults.altered_pair import AlteredPair
from a2a_interop._faults.altered_server import AlteredServer
from a2a_interop._faults.work import says
from a2a_interop._results import AVAILABILITY, Result, Side, Verdict
from a2a_interop._wire.lenient import Json
from a2a_interop._wire.protocol import Binding


class ServedAgent(Protocol):
    def as_target(self) -> AbstractAsyncContextManager[Json]:
        """Serves it, and gives the keys of a target that reaches it."""


@dataclass(frozen=True)
class Staged:
    """For what cannot be served on loopback: an observation in place of `scenario`'s own."""

    scenario: Scenario[Any]
    observe: Callable[[], Awaitable[object]]


@dataclass(frozen=True)
class Proof:
    """A peer, run over real sockets, and exactly the checks that it must fail."""

    name: str
    peer: ServedAgent | AlteredPair | AlteredOrchestrator | Staged
    fails: Mapping[str, str] = field(default_factory=dict)
    """Check id to words that its message must hold. Empty for a peer that is odd but legal."""
    gives: Mapping[str, Verdict] = field(default_factory=dict)
    """For a check whose legal peer may be passed or blocked, which it must be."""
    family: str = ""
    """If set, other checks are not looked at, since they have proofs of their own."""
    is_disturbed: bool = False
    """Some of its requests fail by design, so the availability finding may report them."""
    may_block: Collection[str] = ()
    """Checks that may fail as well, and keep one of `fails` from a verdict."""
    side: Side | None = None
    """If set, whose fault each of `fails` must be."""

    @property
    def may_use_threads(self) -> bool:
        """As gRPC does, and a pair for its generated parts or its real gateway."""
        dialects = getattr(self.peer, "dialects", ())
        return isinstance(self.peer, AlteredPair) or any(
            d.binding is Binding.GRPC for d in dialects
        )

    def mismatches(self, results: Sequence[Result]) -> list[str]:
        results = [each for each in results if self.family in ("", each.family)]
        problems = [
            f"{result.check} gave {result.verdict}: {result.message}"
            for result in results
            if self._is_unexpected(result)
        ]
        excused = {result.check for result in results if result.blocked_by in self.may_block}
        failures = [each for each in results if each.verdict is Verdict.FAIL and not each.tolerated]
        for check_id, reason in self.fails.items():
            messages = [result.message for result in failures if result.check == check_id]
            if check_id not in excused and not any(reason in message for message in messages):
                problems.append(f'{check_id} should fail with "{reason}", and gave {messages}')
        problems += [
            f"{each.check} should be blamed on the {self.side}, and got {each.side}"
            for each in failures
            if self.side not in (None, each.side)
        ]
        if not self.fails and not any(result.verdict is Verdict.PASS for result in results):
            problems.append("no check passed")
        return problems

    def _is_unexpected(self, result: Result) -> bool:
        if result.blocked_by in self.may_block:
            return False
        if result.blocked_by == AVAILABILITY or result.verdict is Verdict.ERROR:
            return True
        is_allowed = result.check in (*self.fails, *self.may_block) or (
            self.is_disturbed and result.check == AVAILABILITY and result.tolerated is not None
        )
        is_accused = result.verdict is Verdict.FAIL and not is_allowed
        return is_accused or self.gives.get(result.check, result.verdict) is not result.verdict


Maker = Callable[..., Proof]


def agent_proof(name: str, fails: Mapping[str, str] = {}, **options: Any) -> Proof:
    """`options` are fields of `Alterations` or `AlteredServer`. Without `fails`, it is legal."""
    options.setdefault("work", says("I look up ", "reference codes."))
    return Proof(name, AlteredServer(alterations=Alterations.taken_from(options), **options), fails)


def pair_proof(
    name: str, checks: Sequence[Check[Any]], fails: Mapping[str, str] | str = {}, **options: Any
) -> Proof:
    """Words alone as `fails` are for each of `checks`. Without `fails`, it is legal.

    `options` are fields of `Alterations` or `AlteredPair`.
    """
    if isinstance(fails, str):
        fails = {check.id: fails for check in checks}
    alterations = Alterations.taken_from(options)
    return Proof(name, AlteredPair(checks, alterations=alterations, **options), fails)


def proofs_about(topic: str, make: Maker = agent_proof, **usual: Any) -> Maker:
    """As `make`, with `topic` before each name and `usual` among the options."""
    return lambda name, *rest, **options: make(f"{topic}: {name}", *rest, **usual | options)


def proving(check_id: str, make: Maker) -> Maker:
    """As `make`, for proofs of this one check, which give only its words as `fails`."""
    return lambda name, words, *rest, **options: make(name, {check_id: words}, *rest, **options)


def giving(verdict: Verdict, proof: Proof, *check_ids: str) -> Proof:
    """For a check that must give this verdict, where any but a failure would do otherwise."""
    return replace(proof, gives={**proof.gives, **dict.fromkeys(check_ids, verdict)})


def blocking(proof: Proof, *check_ids: str) -> Proof:
    return giving(Verdict.BLOCKED, proof, *check_ids)


def passing(proof: Proof, *check_ids: str) -> Proof:
    return giving(Verdict.PASS, proof, *check_ids)
