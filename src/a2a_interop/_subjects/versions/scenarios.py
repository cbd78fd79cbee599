"""Requests in another version and in none: our own, and a client's that the gateway alters."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from a2a_interop._core import (
    ANY_PAIR,
    OPEN_INTERFACE,
    REAL_CLIENT,
    Blocked,
    Cell,
    Disturbed,
    Need,
    Scenario,
    scenario,
)
from a2a_interop._gateway.ingress import set_header, strip_header
from a2a_interop._peers.endpoint import Endpoint
from a2a_interop._peers.pair import Call, Pair
from a2a_interop._subjects.calls.odd_requests import those_allowed, unknown_id
from a2a_interop._subjects.calls.other_versions import (
    IMPOSSIBLE_VERSION,
    NOT_SPOKEN,
    declares_legacy_too,
)
from a2a_interop._subjects.calls.prompts import require_current
from a2a_interop._subjects.tasks.scenarios import real_messages_first
from a2a_interop._subjects.versions.variations import Variation, vary, vary_get_task, was_served
from a2a_interop._wire.outcome import Outcome
from a2a_interop._wire.protocol import LEGACY, VERSION_HEADER, ErrorCode, Operation
from a2a_interop._wire.refusals import is_error

LATER_MINOR = "1.99"


@dataclass(frozen=True)
class Versioned:
    variation: Variation
    served: Sequence[Outcome]
    """The operations that were served in the version 99.0."""
    unknown_task: Outcome | None

    @property
    def is_refused(self) -> bool:
        return is_error(self.variation.varied, ErrorCode.VERSION_NOT_SUPPORTED)


@dataclass(frozen=True)
class Unversioned:
    variation: Variation
    served: Sequence[Outcome] = ()
    """Other operations that were served as 1.0."""


async def _ask_for(endpoint: Endpoint, version: str | None, *, is_kept: bool = False) -> Variation:
    """With `is_kept`, the checks of every response read its refusal too."""
    seen = await vary(endpoint, endpoint.client.with_version(version))
    if is_kept and seen.varied.error:
        endpoint.outcomes.append(seen.varied)
    return seen


async def may_send(endpoint: Endpoint) -> bool:
    """Raises if our first message was disturbed, so that no check passes without its messages."""
    if isinstance(endpoint.no_conversation, Disturbed):
        raise endpoint.no_conversation
    await real_messages_first(endpoint)
    return not endpoint.no_conversation


async def _served_in(
    endpoint: Endpoint, version: str | None, operations: list[Operation]
) -> list[Outcome]:
    """Those that the agent took up. Each names a task or a context that does not exist."""
    call = partial(endpoint.call, through=endpoint.client.with_version(version))

    async def attempt(operation: Operation) -> Outcome:
        if operation is Operation.LIST_TASKS:
            outcome = await call(operation, {"contextId": unknown_id()})
            outcome.exchange.keep_only(0)  # Other people's tasks stay out of the report.
            return outcome
        if not operation.sends_message:
            return await call(operation, {"id": unknown_id()})
        outcome = await call(operation, endpoint.message(taskId=unknown_id()))
        if was_served(outcome) or is_error(outcome, *NOT_SPOKEN):
            return outcome
        # It may have been refused for its task, and not for its version.
        return await call(operation, endpoint.message())

    outcomes = await those_allowed({str(each): attempt(each) for each in operations})
    return list(filter(was_served, outcomes.values()))


@scenario(OPEN_INTERFACE)
async def later_major(endpoint: Endpoint) -> Versioned:
    require_current(endpoint)
    major = await _ask_for(endpoint, IMPOSSIBLE_VERSION, is_kept=True)
    seen = Versioned(major, [major.varied] * was_served(major.varied), endpoint.unknown_task)
    if not seen.is_refused:
        return seen
    # A version that is read in each handler can be forgotten in one.
    sends = [Operation.SEND] * await may_send(endpoint)
    others = [*sends, Operation.CANCEL, Operation.LIST_TASKS]
    if endpoint.declares("streaming"):
        others += [Operation.SUBSCRIBE, *[Operation.STREAM] * len(sends)]
    return replace(seen, served=await _served_in(endpoint, IMPOSSIBLE_VERSION, others))


@scenario(OPEN_INTERFACE)
async def later_minor(endpoint: Endpoint) -> Variation:
    if not (await later_major(endpoint)).is_refused:
        raise Blocked("the agent refuses no version properly", "version/unsupported-refused")
    return await _ask_for(endpoint, LATER_MINOR, is_kept=True)


@scenario(OPEN_INTERFACE)
async def with_patch_number(endpoint: Endpoint) -> Variation:
    require_current(endpoint)
    return await _ask_for(endpoint, f"{endpoint.dialect.announced}.7")


@scenario(OPEN_INTERFACE)
async def no_version(endpoint: Endpoint) -> Unversioned:
    if not endpoint.is_current:
        return Unversioned(await _ask_for(endpoint, None))
    major = await later_major(endpoint)
    if major.variation.made_no_difference:
        raise Blocked("the agent does not read A2A-Version", "version/unsupported-refused")
    seen = await _ask_for(endpoint, None)
    if declares_legacy_too(endpoint) and seen.made_no_difference and not seen.varied.succeeded:
        # It may take a method of 1.0 in a request of 0.3 (§A.2). Only a result shows its version.
        seen = await vary_get_task(endpoint, endpoint.client.with_version(None), needs_result=True)
    if not major.is_refused or major.served or seen.made_no_difference:
        return Unversioned(seen)
    sends = [Operation.SEND] * await may_send(endpoint)
    return Unversioned(seen, await _served_in(endpoint, None, sends))


@dataclass(frozen=True)
class Tampered:
    intact: Call
    """The same call with its header left alone."""
    tampered: Call
    server_protocols: list[str]


def _with_version(version: str | None) -> Scenario[Tampered]:
    ingress = set_header(VERSION_HEADER, version) if version else strip_header(VERSION_HEADER)

    async def play(pair: Pair) -> Tampered:
        intact, tampered = await pair.control(), await pair.call(ingress=[ingress])
        return Tampered(intact, tampered, pair.server.variant.protocols)

    return Scenario(play, ANY_PAIR)


STRIPPED = _with_version(None)
EXPLICIT_LEGACY = _with_version(LEGACY)
IMPOSSIBLE = _with_version(IMPOSSIBLE_VERSION)


@dataclass(frozen=True)
class Mismatched:
    """A call between stacks that declare no protocol version in common."""

    call: Call
    client_protocols: list[str]
    server_protocols: list[str]


def _share_no_version(cell: Cell) -> bool:
    as_shipped = not any(each.variant_name for each in cell)
    return as_shipped and not cell.client.shares_protocol_with(cell.server)


@scenario(REAL_CLIENT | Need.SCRIPT, when=_share_no_version)
async def mismatched_versions(pair: Pair) -> Mismatched:
    return Mismatched(await pair.control(), pair.client.protocols, pair.server.variant.protocols)
