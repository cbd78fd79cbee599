"""Agents that cannot do what their cards give as examples."""

from a2a_interop._faults.conversing import thorough_proof, with_examples
from a2a_interop._faults.proof import proofs_about
from a2a_interop._faults.work import Work, ends_in, says
from a2a_interop._wire.protocol import State

_EXAMPLE = "Convert 5 euros"
_example = proofs_about(
    "example", thorough_proof, card=with_examples(_EXAMPLE), target={"thorough": False}
)


def _for_the_example(work: Work) -> Work:
    return lambda task, prompt: work(task, prompt) if prompt == _EXAMPLE else None


PROOFS = [
    _example(
        "it fails",
        {"card/examples": "No rates today"},
        work=_for_the_example(ends_in(State.FAILED, "No rates today.")),
    ),
    _example(
        "its answer is empty",
        {"carrier/not-empty": "expected an answer"},
        work=_for_the_example(says(" ")),
    ),
]
