"""Files, data, large text and generated messages, in both directions."""

from a2a_interop._core.case import probes
from a2a_interop._core.cells import against_reference, in_real_pairs
from a2a_interop._results import Result
from a2a_interop._subjects.parts import checks
from a2a_interop._subjects.parts import generated_scenarios as generated
from a2a_interop._subjects.parts import scenarios as payloads
from fixtures.outcome import assert_acceptable
from fixtures.stacks import in_every_cell


@in_every_cell(
    in_real_pairs(probes(payloads.TO_AGENT, checks.to_agent)),
    in_real_pairs(probes(payloads.FROM_AGENT, checks.from_agent)),
    against_reference(probes(payloads.LARGE, checks.large_text)),
    in_real_pairs(probes(generated.TEXT, checks.generated)),
    against_reference(
        probes([generated.STREAMED_TEXT, generated.FILES, generated.DATA], checks.generated)
    ),
)
def test_parts(result: Result) -> None:
    assert_acceptable(result)
