"""What AgentCore Runtime demands of a container. `run` and `check` share these."""

from itertools import pairwise

from a2a_interop._core import INTEROP, Blocked, Finding, Note, Remarks, Unsupported, check
from a2a_interop._platforms.agentcore.container_scenarios import (
    TIMESTAMP,
    Pings,
    advertised_port,
    container_pings,
    image_port,
    instance_pings,
    task_in_a_new_instance,
)
from a2a_interop._platforms.agentcore.runtime import CONTAINER_PORT, PING_PATH, PING_STATES
from a2a_interop._platforms.agentcore.scenarios import Restart, task_in_a_new_session
from a2a_interop._subjects.findings import unexpected
from a2a_interop._text import quote
from a2a_interop._wire.exchange import Exchange
from a2a_interop._wire.lenient import object_in
from a2a_interop._wire.protocol import ErrorCode
from a2a_interop._wire.refusals import is_error


def _instead_of_health(ping: Exchange) -> str | None:
    if ping.fault or ping.status != 200:
        return ping.describe()
    if object_in(ping.body).get("status") not in PING_STATES:
        return quote(ping.body.decode(errors="replace"))
    return None


def _require_contract(seen: Pings) -> None:
    if not seen.is_bound_by_contract:
        got = _instead_of_health(seen.pings[0]) or "a valid status"
        raise Unsupported(
            f"this stack does not claim to run on AgentCore; a deployment would get {got} "
            f"at {PING_PATH}"
        )


@check("platform/ping", on=[container_pings, instance_pings], level=INTEROP, spec="")
def ping(seen: Pings) -> Remarks:
    """A container for AgentCore reports Healthy or HealthyBusy at /ping.

    That says nothing about the agent: the vendor's SDK reports Healthy when its callback raises.

    Fix: Answer GET /ping with 200 and {"status": "Healthy"}, or "HealthyBusy" while work goes on in
    the background.
    """
    _require_contract(seen)
    first = seen.pings[0]
    if got := _instead_of_health(first):
        states = " or ".join(PING_STATES)
        yield Finding(f"expected the status {states} at {PING_PATH}, got {got}", [first])
    else:
        yield Note(f"{PING_PATH} reports {object_in(first.body)['status']}")


@check("platform/ping-timestamp", on=[container_pings, instance_pings], level=INTEROP, spec="")
def ping_timestamp(seen: Pings) -> Remarks:
    """The optional time_of_last_update at /ping moves only when the status does.

    If it moves with every ping, no session ever idles out, and sessions use up their quota.

    Fix: Leave time_of_last_update out, or set it only when the status changes.
    """
    _require_contract(seen)
    if any(map(_instead_of_health, seen.pings)):
        raise Blocked(f"{PING_PATH} gives no valid status", ping.id)
    reports, exchanges = [object_in(each.body) for each in seen.pings], seen.pings
    stamps = [report.get(TIMESTAMP) for report in reports]
    if stamps[0] is None:
        yield Note(f"{PING_PATH} leaves out {TIMESTAMP}, so the platform keeps the time itself")
    elif isinstance(stamps[0], bool) or not isinstance(stamps[0], int | float):
        yield Finding(f"expected Unix seconds in {TIMESTAMP}, got {quote(stamps[0])}", exchanges)
    elif any(earlier == later for earlier, later in pairwise(stamps)):
        yield Note(f"{TIMESTAMP} stood still while the container was idle")
    elif len({report["status"] for report in reports}) > 1:
        raise Blocked("the status changed between pings, so the container was not idle")
    else:
        yield Finding(
            f"expected {TIMESTAMP} to stand still while the status stays {reports[0]['status']}, "
            "and it moved with every ping",
            exchanges,
        )


@check("platform/container-port", on=[advertised_port, image_port], level=INTEROP, spec="")
def container_port(port: int) -> Remarks:
    """A container for AgentCore listens on port 9000, whatever the variable PORT says.

    Fix: Listen on 0.0.0.0:9000, and publish that port under its own number.
    """
    if port != CONTAINER_PORT:
        yield Finding(f"expected the container to listen on port {CONTAINER_PORT}, got {port}")
    yield Note(f"the container listens on port {CONTAINER_PORT}")


@check(
    "platform/task-survives",
    on=[task_in_a_new_session, task_in_a_new_instance],
    level=INTEROP,
    spec="3.1.3",
)
def task_survives(seen: Restart) -> Remarks:
    """A task can still be read from a new instance of the server.

    AgentCore starts one for each new session id, and again once a session has idled out.

    Fix: Keep tasks in a store outside the container. Until then, callers must pin one session id,
    and expect its tasks to end with it.
    """
    if not seen.before.succeeded:
        raise Blocked(f"even the instance that made the task gave {seen.before.describe()}")
    if is_error(seen.after, ErrorCode.TASK_NOT_FOUND):
        message = "expected a new instance of the server to know the task, and it is lost"
        yield Finding(message, [seen.before.exchange, seen.after.exchange])
    elif not seen.after.succeeded:
        yield unexpected("the task from a new instance of the server", seen.after)
    yield Note("a new instance of the server knows the task")
