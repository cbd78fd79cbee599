"""Extensions that are required or optional, and asked for or not."""

from dataclasses import dataclass, replace

from a2a_interop._core import (
    INTEROP,
    MUST,
    OPEN_INTERFACE,
    SHOULD,
    Blocked,
    Finding,
    NotApplicable,
    Note,
    Order,
    Remarks,
    check,
    scenario,
    thorough,
)
from a2a_interop._peers.discovery import declared_extensions, required_extensions
from a2a_interop._peers.endpoint import Endpoint
from a2a_interop._subjects.calls.odd_requests import call_as, those_allowed
from a2a_interop._subjects.calls.prompts import require_current
from a2a_interop._subjects.capabilities.scenarios import UNKNOWN_EXTENSION
from a2a_interop._subjects.findings import Attempts, unexpected, unless_unproven, wrong_refusals
from a2a_interop._text import plural, quote
from a2a_interop._wire.lenient import Json
from a2a_interop._wire.outcome import Outcome
from a2a_interop._wire.protocol import ErrorCode, Operation, extensions_header
from a2a_interop._wire.refusals import is_crash


async def _ask_for(
    endpoint: Endpoint, uris: list[str], operation: Operation = Operation.SEND
) -> Outcome:
    await endpoint.conversation()
    header = extensions_header(endpoint.dialect.version)
    client = endpoint.client.with_headers({header: ",".join(uris) or None})
    return await call_as(endpoint, client, operation, endpoint.message())


def _required(endpoint: Endpoint) -> list[str]:
    require_current(endpoint)
    if uris := required_extensions(endpoint.agent.card):
        return uris
    raise NotApplicable


@scenario(OPEN_INTERFACE, order=Order.FIRST)
async def without_extensions(endpoint: Endpoint) -> Attempts:
    _required(endpoint)
    outcome = await _ask_for(endpoint, [])
    return Attempts({"a message that asks for no extension": outcome}, endpoint.unknown_task)


@thorough(lambda endpoint: 2 * bool(required_extensions(endpoint.agent.card)), case="near misses")
async def nearly_with_extensions(endpoint: Endpoint) -> Attempts:
    *others, last = _required(endpoint)
    calls = {"another version of a required extension": _ask_for(endpoint, [*others, f"{last}9"])}
    if endpoint.declares("streaming"):
        calls["a stream that asks for no extension"] = _ask_for(endpoint, [], Operation.STREAM)
    return Attempts(await those_allowed(calls), endpoint.unknown_task)


@check(
    "card/required-extensions",
    on=[without_extensions, nearly_with_extensions],
    level=MUST,
    spec="3.3.4",
)
def required(seen: Attempts) -> Remarks:
    """A message that does not ask for a required extension gives ExtensionSupportRequiredError.

    All our other requests name the required extensions, although we implement none of them.

    Fix: Refuse a caller that does not ask for a required extension, or mark it as not required.
    """
    yield from wrong_refusals(seen, ErrorCode.EXTENSION_SUPPORT_REQUIRED)


@dataclass(frozen=True)
class Asked:
    optional: list[str]
    usual: Outcome
    with_unknown: Outcome
    with_optional: Outcome | None


def _optional(card: Json) -> list[str]:
    return [uri for uri in declared_extensions(card) if uri not in required_extensions(card)]


@thorough(lambda endpoint: 1 + bool(_optional(endpoint.agent.card)))
async def asked_for(endpoint: Endpoint) -> Asked:
    card = endpoint.agent.card
    needed, optional = required_extensions(card), _optional(card)
    with_unknown = await _ask_for(endpoint, [UNKNOWN_EXTENSION, *needed])
    with_optional = await _ask_for(endpoint, [*optional, *needed]) if optional else None
    return Asked(optional, await endpoint.conversation(), with_unknown, with_optional)


def activated_in(outcome: Outcome) -> list[str]:
    header = extensions_header(outcome.dialect.version)
    return outcome.exchange.response_headers.get_list(header, split_commas=True)


def _topic(card: Json) -> str:
    count = len(declared_extensions(card))
    return f"Declares {plural(count, 'extension')}: negotiation" if count else ""


@check("rpc/extensions-negotiated", on=asked_for, level=SHOULD, spec="4.6.3", covers=_topic)
def negotiated(seen: Asked) -> Remarks:
    """An unknown extension is ignored, a declared one may be asked for, and no other is activated.

    We implement no extension, so the agent may refuse our message for what it lacks. To crash on
    one that the card declares, or to call it unsupported, is `interop`.

    Fix: Split A2A-Extensions at its commas, activate the extensions that you have, ignore the rest,
    and name only those that you activated in the response.
    """
    outcome, unproven = seen.with_optional, None
    if outcome and not outcome.succeeded:
        unproven = Blocked(f"an extension needs more than we can send: {outcome.describe()}")
    return unless_unproven(_negotiation_faults(seen), unproven)


def _negotiation_faults(seen: Asked) -> Remarks:
    if not seen.with_unknown.succeeded:
        yield unexpected("an extension that the agent lacks to be ignored", seen.with_unknown)
    elif UNKNOWN_EXTENSION in activated_in(seen.with_unknown):
        message = "expected the response to name only activated extensions, got one that we made up"
        yield Finding(message, [seen.with_unknown.exchange])
    for uri in set(seen.optional) & set(activated_in(seen.usual)):
        message = f"expected {quote(uri)} to stay off unless it is asked for, and it was activated"
        yield Finding(message, [seen.usual.exchange])
    if (outcome := seen.with_optional) and not outcome.succeeded:
        codes = ErrorCode.UNSUPPORTED_OPERATION, ErrorCode.EXTENSION_SUPPORT_REQUIRED
        if outcome.fault or is_crash(outcome) or (outcome.error and outcome.error.code in codes):
            failure = unexpected("a reply when we ask for the card's extensions", outcome)
            yield replace(failure, level=INTEROP)
    yield Note("ignored an unknown extension" + ", and took its own" * bool(seen.optional))
