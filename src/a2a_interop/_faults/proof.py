"""What it takes to show that a check can fail, and fails only when it should."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field

from a2a_interop._results import Result, Verdict


@dataclass(frozen=True)
class Proof:
    """A peer, run over real sockets, and exactly the checks that it must fail."""

    name: str
    run: Callable[[], Awaitable[Sequence[Result]]]
    fails: Mapping[str, str] = field(default_factory=dict)
    """Check id to words that its message must hold. Empty for a peer that is odd but legal."""

    def mismatches(self, results: Sequence[Result]) -> list[str]:
        problems = [
            f"{result.check} gave {result.verdict}: {result.message}"
            for result in results
            if result.verdict is Verdict.ERROR
            or (result.verdict is Verdict.FAIL and result.check not in self.fails)
        ]
        failures = [result for result in results if result.verdict is Verdict.FAIL]
        for check_id, reason in self.fails.items():
            messages = [result.message for result in failures if result.check == check_id]
            if not any(reason in message for message in messages):
                problems.append(f'{check_id} should fail with "{reason}", and gave {messages}')
        if not self.fails and not any(result.verdict is Verdict.PASS for result in results):
            problems.append("no check passed")
        return problems
