"""Requests in another version and in none: our own, and a client's that the gateway alters."""

from collections.abc import Sequence
from dataclasses import dataclass

from a2a_interop._core import (
    ANY_PAIR,
    OPEN_INTERFACE,
    REAL_CLIENT,
    Blocked,
    Cell,
    Need,
    Scenario,
    scenario,
)
from a2a_interop._gateway.ingress import set_header, strip_header
from a2a_interop._peers.endpoint import Endpoint
from a2a_interop._peers.pair import Call, Pair
from a2a_interop._subjects.calls.odd_requests import those_allowed, unknown_id
from a2a_interop._subjects.calls.prompts import require_current
from a2a_interop._subjects.findings import Attempts
from a2a_interop._subjects.tasks.scenarios import real_messages_first
from a2a_interop._wire.lenient import Json
from a2a_interop._wire.outcome import Outcome
from a2a_interop._wire.protocol import CURRENT, LEGACY, VERSION_HEADER, ErrorCode, Operation
from a2a_interop._wire.refusals import is_error

IMPOSSIBLE_VERSION = "99.0"


@dataclass(frozen=True)
class Variation:
    """One request as usual, and again with one thing changed."""

    usual: Outcome
    varied: Outcome

    @property
    def made_no_difference(self) -> bool:
        usual, varied = self.usual.error, self.varied.error
        if usual is None or varied is None:
            return self.usual.succeeded and self.varied.succeeded
        return usual.is_like(varied)


def was_served(outcome: Outcome) -> bool:
    """A request about a task that does not exist got a result, or as far as the task store."""
    if outcome.error is not None:
        return outcome.error.code == ErrorCode.TASK_NOT_FOUND
    return bool(outcome.results)


@dataclass(frozen=True)
class Versioned:
    variation: Variation
    served: Sequence[Outcome]
    """The operations that were served in the version 99.0."""

    @property
    def is_refused(self) -> bool:
        return is_error(self.variation.varied, ErrorCode.VERSION_NOT_SUPPORTED)


@dataclass(frozen=True)
class Unversioned:
    variation: Variation
    ignores_versions: bool
    served: Sequence[Outcome] = ()
    """Other operations that were served as 1.0."""


async def _ask_for(endpoint: Endpoint, version: str | None, *, is_kept: bool = False) -> Variation:
    """GetTask of an unknown task. With `is_kept`, the checks of every response read it too."""
    client, params = endpoint.client.with_version(version), {"id": unknown_id()}
    outcome = await endpoint.call(Operation.GET_TASK, params, through=client)
    endpoint.outcomes += [outcome] * is_kept
    assert endpoint.unknown_task is not None
    return Variation(endpoint.unknown_task, outcome)


async def may_send(endpoint: Endpoint) -> bool:
    await real_messages_first(endpoint)
    return not endpoint.no_conversation


async def _served_in(
    endpoint: Endpoint, version: str | None, operations: list[Operation]
) -> list[Outcome]:
    """Those that the agent took up. Each names a task or a context that does not exist."""
    client = endpoint.client.with_version(version)

    def params(operation: Operation) -> Json:
        if operation.sends_message:
            return endpoint.message(taskId=unknown_id())
        return {"contextId" if operation is Operation.LIST_TASKS else "id": unknown_id()}

    calls = {str(each): endpoint.call(each, params(each), through=client) for each in operations}
    outcomes = (await those_allowed(calls)).values()
    for outcome in outcomes:
        if outcome.operation is Operation.LIST_TASKS:
            outcome.exchange.keep_only(0)  # Other people's tasks stay out of the report.
    return list(filter(was_served, outcomes))


@scenario(OPEN_INTERFACE)
async def later_major(endpoint: Endpoint) -> Versioned:
    require_current(endpoint)
    major = await _ask_for(endpoint, "99.0", is_kept=True)
    seen = Versioned(major, [major.varied] if was_served(major.varied) else [])
    if not seen.is_refused:
        return seen
    # A version that is read in each handler can be forgotten in one.
    sends = [Operation.SEND] * await may_send(endpoint)
    others = [*sends, Operation.CANCEL, Operation.LIST_TASKS]
    if endpoint.declares("streaming"):
        others += [Operation.SUBSCRIBE, *[Operation.STREAM] * len(sends)]
    return Versioned(major, await _served_in(endpoint, "99.0", others))


@scenario(OPEN_INTERFACE)
async def later_minor(endpoint: Endpoint) -> Attempts:
    major = await later_major(endpoint)
    if major.variation.made_no_difference or not major.is_refused:
        raise Blocked("the agent refuses no version properly", "version/unsupported-refused")
    minor = await _ask_for(endpoint, "1.99", is_kept=True)
    return Attempts({"the version 1.99": minor.varied}, minor.usual)


@scenario(OPEN_INTERFACE)
async def with_patch_number(endpoint: Endpoint) -> Variation:
    require_current(endpoint)
    return await _ask_for(endpoint, f"{CURRENT}.7")


@scenario(OPEN_INTERFACE)
async def no_version(endpoint: Endpoint) -> Unversioned:
    seen = await _ask_for(endpoint, None)
    if not endpoint.is_current:
        return Unversioned(seen, ignores_versions=False)
    major, served = await later_major(endpoint), []
    if major.is_refused and not major.served and not seen.made_no_difference:
        served = await _served_in(endpoint, None, [Operation.SEND] * await may_send(endpoint))
    return Unversioned(seen, major.variation.made_no_difference, served)


@dataclass(frozen=True)
class Tampered:
    intact: Call
    """The same call with its header left alone."""
    tampered: Call
    server_protocols: list[str]
    knows_the_header: bool = True
    """False for a stack that speaks only 0.3, in which there is no A2A-Version."""


def _with_version(version: str | None) -> Scenario[Tampered]:
    ingress = set_header(VERSION_HEADER, version) if version else strip_header(VERSION_HEADER)

    async def play(pair: Pair) -> Tampered:
        intact, tampered = await pair.control(), await pair.call(ingress=[ingress])
        server = pair.server.variant
        knows_the_header = server.stack.manifest.protocols != [LEGACY]
        return Tampered(intact, tampered, server.protocols, knows_the_header)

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
