"""What a gateway loses while every rule of the specification still holds on its side.

Each finding gives the exchange through the gateway, and then the direct one.
"""

from collections.abc import Callable
from functools import partial

from a2a_interop._core import (
    INTEROP,
    SHOULD,
    Blocked,
    Finding,
    NotApplicable,
    Note,
    Remarks,
    check,
)
from a2a_interop._peers.discovery import declared_extensions
from a2a_interop._results import Side
from a2a_interop._subjects.capabilities.extension_checks import activated_in
from a2a_interop._subjects.card.scenarios import ServedCard
from a2a_interop._subjects.gateways import scenarios
from a2a_interop._subjects.gateways.differences import (
    NOTICEABLE_SECONDS,
    is_held_back,
    is_not_forwarded,
    spread,
)
from a2a_interop._subjects.gateways.scenarios import Both, Padded
from a2a_interop._text import quote
from a2a_interop._wire.card import declares
from a2a_interop._wire.exchange import Exchange
from a2a_interop._wire.lenient import Json, as_object, as_objects, as_text, object_in
from a2a_interop._wire.outcome import Outcome
from a2a_interop._wire.protocol import USER, Operation, extensions_header
from a2a_interop._wire.refusals import is_denied

_CAPABILITIES = ("streaming", "pushNotifications", "extendedAgentCard")
_MOST_NAMED = 5


def _pair(seen: Both[Outcome] | Both[ServedCard]) -> list[Exchange]:
    return [seen.through.exchange, seen.direct.exchange]


def _lost(seen: Both[ServedCard], read: Callable[[Json], list[str]]) -> str:
    kept = set(read(seen.through.card))
    lost = [quote(each) for each in dict.fromkeys(read(seen.direct.card)) if each not in kept]
    more = f" and {len(lost) - _MOST_NAMED} more" if lost[_MOST_NAMED:] else ""
    return ", ".join(lost[:_MOST_NAMED]) + more


def _capabilities(card: Json) -> list[str]:
    return list(filter(partial(declares, card), _CAPABILITIES))


def _skills(card: Json) -> list[str]:
    return [as_text(each.get("id")) for each in as_objects(card.get("skills"))]


@check("gateway/card-kept", on=scenarios.cards, level=INTEROP, spec="4.4.3", side=Side.GATEWAY)
def card_kept(seen: Both[ServedCard]) -> Remarks:
    """The gateway's card keeps each capability and extension that the agent's own declares.

    A client does not use what the card leaves out. A skill that is lost is a `should`, since a
    gateway may hide one on purpose. Addresses, bindings, versions and security are the gateway's
    to change.

    Fix: Serve the agent's own card with its addresses rewritten, or bring the gateway's copy up to
    date.
    """
    for what, read, level in (
        ("capability", _capabilities, INTEROP),
        ("extension", declared_extensions, INTEROP),
        ("skill", _skills, SHOULD),
    ):
        if lost := _lost(seen, read):
            message = f"expected each {what} of the agent's card, and the gateway's lacks {lost}"
            yield Finding(message, _pair(seen), level=level)


@check("gateway/stream-flows", on=scenarios.streams, level=INTEROP, spec="3.1.2", side=Side.GATEWAY)
def stream_flows(seen: Both[Outcome]) -> Remarks:
    """Events that arrive one after another directly do so through the gateway too.

    It shows only if the agent's stream lasts half a second or more.

    Fix: Turn off the gateway's buffering and compression of responses for text/event-stream.
    """
    through, direct = _pair(seen)
    if not seen.through.results or not seen.direct.succeeded:
        raise Blocked("there is no stream on both paths to compare", "card/declared-streaming")
    if is_held_back(through, direct):
        yield Finding(
            f"expected events as they are made, over {spread(direct):.1f} s as they come directly, "
            f"and the gateway held them back for {through.frames[0].seconds:.1f} s",
            [through, direct],
            may_be_chance=True,
        )
    elif spread(through) < NOTICEABLE_SECONDS / 2:
        raise Blocked("the stream was too quick for buffering to show; a longer answer would tell")
    yield Note(f"events came over {spread(through):.1f} s, and directly {spread(direct):.1f} s")


@check(
    "gateway/body-limit",
    on=scenarios.large_requests,
    level=INTEROP,
    spec="4.1.6",
    side=Side.GATEWAY,
)
def body_limit(seen: Both[Padded]) -> Remarks:
    """A request of 3 MB that the agent takes gets through the gateway too.

    A message with a photograph is this large. The request is a CancelTask of no task, padded with
    white space, so it costs no message. If the agent refuses 3 MB, 1.2 MB is tried.

    Fix: Raise the gateway's limit on a request's body. If the limit is meant, accept this failure.
    """
    through, size = seen.through, f"{seen.through.size / 1e6:g} MB"
    if not through.got_through and not through.small.fault:
        got = through.large.exchange.describe()
        got = through.large.describe() if got == through.small.exchange.describe() else got
        message = f"expected a request of {size} to get through, as it does directly, got {got}"
        yield Finding(message, [through.large.exchange, seen.direct.large.exchange])
    elif through.small.fault or is_denied(through.small):
        raise Blocked(f"a small request does not get through either: {through.small.describe()}")
    yield Note(f"a request of {size} got through")


@check(
    "gateway/methods-forwarded",
    on=scenarios.free_operations,
    level=INTEROP,
    spec="3.1",
    side=Side.GATEWAY,
)
def methods_forwarded(seen: Both[dict[Operation, Outcome]]) -> Remarks:
    """The gateway has a route for each operation that the agent serves.

    To deny a caller an operation, with 401 or 403, is no fault.

    Fix: Forward every method and path under the agent's address, and not only those that send.
    """
    pairs = [Both(seen.through[each], seen.direct[each]) for each in seen.direct]
    for each in pairs:
        if is_not_forwarded(each.through, each.direct):
            got, operation = each.through.describe(), each.through.operation
            yield Finding(f"expected {operation} to reach the agent, got {got}", _pair(each))
    yield Note(f"has a route for {', '.join(seen.direct)}")


def _copies_of_our_id(outcome: Outcome) -> list[bool]:
    """For each message of ours in the task's history, whether it has the id that we gave it."""
    request = object_in(outcome.exchange.request_body)
    sent = as_object(as_object(request.get("params", request)).get("message")).get("messageId")
    ours = (each for each in outcome.reply.history if each.get("role") == USER)
    return [each.get("messageId") == sent for each in ours]


@check(
    "gateway/message-id-kept",
    on=scenarios.first_replies,
    level=INTEROP,
    spec="3.3.1",
    side=Side.GATEWAY,
)
def message_id_kept(seen: Both[Outcome]) -> Remarks:
    """A message keeps the id that its caller gave it, by which an agent knows a duplicate.

    It shows in the task's history. Other checks see a request's id or a context's id replaced.

    Fix: Forward the caller's message as it is, and do not build a new one.
    """
    through, direct = _copies_of_our_id(seen.through), _copies_of_our_id(seen.direct)
    if not through or not any(direct):
        raise NotApplicable
    if not any(through):
        message = "expected our messageId in the task's history, as it is directly, got another"
        yield Finding(message, _pair(seen))


@check(
    "gateway/extensions-forwarded",
    on=scenarios.with_extensions,
    level=INTEROP,
    spec="4.6.1",
    side=Side.GATEWAY,
)
def extensions_forwarded(seen: Both[Outcome]) -> Remarks:
    """An extension that the agent activates directly is activated through the gateway too.

    Fix: Have the gateway forward A2A-Extensions, in the request and in the response.
    """
    if not (activated := set(activated_in(seen.direct)) - {""}):
        raise Blocked("the agent names no extension as activated, so a lost one would not show")
    if lost := sorted(activated.difference(activated_in(seen.through))):
        header = extensions_header(seen.through.dialect.version)
        yield Finding(
            f"expected {quote(lost[0])} to be activated, as it is directly, "
            f"and the gateway drops {header} from the request or the response",
            _pair(seen),
        )
