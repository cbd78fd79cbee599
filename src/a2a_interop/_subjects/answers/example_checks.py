"""Whether the agent can do what its own card gives as examples."""

from dataclasses import replace

from a2a_interop._core import SHOULD, Finding, Note, Remarks, check
from a2a_interop._peers.answered_prompt import AnsweredPrompt
from a2a_interop._results import FailureKind
from a2a_interop._subjects.answers.success_checks import unsuccessful
from a2a_interop._subjects.calls.example_scenarios import examples, examples_in
from a2a_interop._text import plural, quote
from a2a_interop._wire.lenient import Json


def _topic(card: Json) -> str:
    count = len(examples_in(card))
    return f"Declares skills with {plural(count, 'example')}: their answers" if count else ""


@check("card/examples", on=examples, level=SHOULD, spec="4.4.5", covers=_topic)
def answered(turn: AnsweredPrompt) -> Remarks:
    """Each example of a skill gets an answer, or a question in return.

    An example is sent once and may lean on something that we lack, such as a file. So a failure is
    only a `should`. The checks of answers judge its reply like any other.

    Fix: Look in the agent's log for this task. A calling model copies these examples, so mend the
    skill, or else the example.
    """
    example = f"for the example {quote(turn.prompt.text, 60)}"
    if failure := unsuccessful(turn):
        yield replace(failure, message=f"{example}, {failure.message}")
    elif not turn.reply.is_settled:
        message = f"{example}, expected the task to finish, and it was still in {turn.reply.state}"
        yield Finding(message, [turn.final.exchange], FailureKind.TIMEOUT)
    yield Note(f"{example}, got {quote(turn.said, 80)}")
