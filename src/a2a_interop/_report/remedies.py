"""Says what the run itself showed about each remedy, and no more."""

from dataclasses import dataclass

from a2a_interop._report.causes import Cause, shipped_name
from a2a_interop._results import Remedy, RemedyTrial, Result, Snippet, Verdict
from a2a_interop._text import plural, shorten

_MESSAGE_LIMIT = 200


@dataclass(frozen=True)
class TriedRemedy:
    remedy: Remedy
    cause: Cause
    failures: list[Result]
    """Those that it claims to mend, tried or not."""

    @property
    def text(self) -> str:
        return self.remedy.text

    @property
    def _tried(self) -> list[tuple[Result, RemedyTrial]]:
        pairs = ((failure, trial) for failure in self.failures for trial in failure.remedies)
        return [(failure, trial) for failure, trial in pairs if trial.text == self.text]

    def _with(self, verdict: Verdict) -> list[RemedyTrial]:
        return [trial for _, trial in self._tried if trial.verdict is verdict]

    @property
    def is_verified(self) -> bool:
        return bool(self._with(Verdict.PASS)) and not self._with(Verdict.FAIL)

    @property
    def code(self) -> list[Snippet]:
        """For the stacks that failed here, or else for the one in which the defect was found."""
        names = {shipped_name(name) for each in self.failures for name in each.key[2:]}
        names.update(self.cause.resembles)
        servers = (self.cause.stacks.get(("server", each.server)) for each in self.failures)
        names.update(each.gateway.name for each in servers if each and each.gateway)
        own = [each for each in self.remedy.code if names.intersection(each.stacks)]
        return own or self.remedy.code[:1]

    @property
    def evidence(self) -> str:
        passed, failed = self._with(Verdict.PASS), self._with(Verdict.FAIL)
        if not self._tried:
            if self.cause.is_recognised and self.remedy.has_a_variant:
                return "The matrix tries this on our own stack. It was not tried on your agent."
            return "Not run here, so not verified."
        variants = ", ".join(
            dict.fromkeys(
                changed
                for failure, trial in self._tried
                for changed, was in ((trial.client, failure.client), (trial.server, failure.server))
                if changed != was
            )
        )
        unhelped = shorten((failed[0] if failed else self._tried[0][1]).message, _MESSAGE_LIMIT)
        if failed and all(each.known not in (None, self.cause.id) for each in failed):
            others = ", ".join(dict.fromkeys(str(each.known) for each in failed))
            counts = f"{plural(len(passed), 'case')} passed, and {len(failed)} then met {others}"
            return f"Gets past this defect ({variants}): {counts}."
        if not passed:
            outcome = "Did not help" if failed else "Could not be judged"
            return f"{outcome} ({variants}): {unhelped}"
        share = f"{variants}; {len(passed)} of {plural(len(self.cause.failures), 'case')}"
        if failed:
            return f"Helps only in part ({share}). Still failing: {unhelped}"
        rest = ", the rest not verified" if len(passed) < len(self.cause.failures) else ""
        return f"Fails as shipped; passes with this change ({share}{rest})."

    @property
    def side_effects(self) -> list[str]:
        return self.remedy.side_effects


def remedies_of(cause: Cause) -> list[TriedRemedy]:
    listed = {each.text: each for each in cause.defect.remedies} if cause.defect else {}
    for failure in cause.failures:
        for trial in failure.remedies:
            listed.setdefault(trial.text, Remedy(text=trial.text))
    return [
        TriedRemedy(remedy, cause, failures)
        for remedy in listed.values()
        if (failures := [each for each in cause.failures if each.is_among(remedy.checks)])
    ]


def remedy_note(cause: Cause) -> str:
    """A few words for a finding that is shown on one line."""
    verified = [each for each in remedies_of(cause) if each.is_verified]
    if verified and all(each.side_effects for each in verified):
        return "remedy verified, with side effects"
    return "remedy verified" if verified else ""
