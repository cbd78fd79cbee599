"""Optional features: those that the card declares work, and the others are refused."""

from a2a_interop._core import MUST, Blocked, Note, Remarks, check
from a2a_interop._subjects.capabilities.scenarios import (
    extended_card,
    extended_card_undeclared,
    push_undeclared,
    streams_undeclared,
    without_extensions,
)
from a2a_interop._subjects.findings import Attempts, unexpected, wrong_refusals
from a2a_interop._wire.outcome import Outcome
from a2a_interop._wire.protocol import ErrorCode
from a2a_interop._wire.refusals import is_denied, is_error


@check(
    "card/undeclared-streaming",
    on=streams_undeclared,
    level=MUST,
    spec="3.3.4",
    fix="Set capabilities.streaming to true, or refuse streams with UnsupportedOperationError.",
)
def undeclared_streaming(seen: Attempts) -> Remarks:
    """An agent that does not declare streaming refuses it with UnsupportedOperationError."""
    yield from wrong_refusals(seen, ErrorCode.UNSUPPORTED_OPERATION)


@check(
    "card/undeclared-push",
    on=push_undeclared,
    level=MUST,
    spec="3.3.4",
    fix="Set capabilities.pushNotifications to true, or refuse its four operations with "
    "PushNotificationNotSupportedError.",
)
def undeclared_push(seen: Attempts) -> Remarks:
    """An agent that does not declare push notifications refuses each operation on their configs."""
    yield from wrong_refusals(seen, ErrorCode.PUSH_NOTIFICATION_NOT_SUPPORTED)


@check(
    "card/undeclared-extended-card",
    on=extended_card_undeclared,
    level=MUST,
    spec="3.3.4",
    fix="Set capabilities.extendedAgentCard to true, or refuse with UnsupportedOperationError.",
)
def undeclared_extended_card(seen: Attempts) -> Remarks:
    """An agent that does not declare an extended card refuses the request for one."""
    yield from wrong_refusals(seen, ErrorCode.UNSUPPORTED_OPERATION)


@check(
    "card/declared-extended-card",
    on=extended_card,
    level=MUST,
    spec="3.1.11",
    fix="Serve the extended card, or set capabilities.extendedAgentCard to false.",
)
def declared_extended_card(outcome: Outcome) -> Remarks:
    """An agent that declares an extended card gives it, or says that none is configured."""
    if is_denied(outcome):
        raise Blocked(f"this caller may not read the extended card: {outcome.describe()}")
    if is_error(outcome, ErrorCode.EXTENDED_AGENT_CARD_NOT_CONFIGURED):
        yield Note("the agent says that no extended card is configured")
    elif not outcome.succeeded:
        yield unexpected("the extended card, which the card declares", outcome)


@check(
    "card/required-extensions",
    on=without_extensions,
    level=MUST,
    spec="3.3.4",
    fix="Refuse a caller that does not ask for a required extension, or mark it as not required.",
)
def required_extensions(seen: Attempts) -> Remarks:
    """A message that does not ask for a required extension gives ExtensionSupportRequiredError.

    All our other requests name the required extensions, although we implement none of them.
    """
    yield from wrong_refusals(seen, ErrorCode.EXTENSION_SUPPORT_REQUIRED)
