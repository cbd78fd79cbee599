"""Points to --direct where a failure is of a kind that gateways often cause."""

from collections.abc import Iterable

from a2a_interop._config import CardFile, Target
from a2a_interop._peers.agent_stack import settings_of
from a2a_interop._results import Result, Side, Verdict
from a2a_interop._stacks.stack import StackVariant

HINT = "Gateways often cause this. If one stands before the agent, pass --direct URL to find out."
_OFTEN_A_GATEWAY = (
    *("card/same-origin", "card/address-reach", "card/https-downgrade", "card/interface-serves"),
    *("card/declared-streaming", "card/required-extensions", "auth/challenge"),
    *("version/header-arrives", "version/unsupported-refused", "version/dialect"),
    *("rpc/id", "rpc/parse-error", "rpc/invalid-request", "rpc/content-type"),
    *("stream/not-buffered", "stream/ends", "stream/framing", "parts/large-file"),
)
_STATUSES_OF_GATEWAYS = (405, 408, 413, 431, 501, 502, 503, 504)
_NOT_FORWARDED = ("got error -32601", "got error -32009", "got HTTP 404")


def add_hints(agent: StackVariant, results: Iterable[Result]) -> None:
    """Not where a defect of the agent's framework explains the failure."""
    target = settings_of(agent.stack)
    if not isinstance(target, Target) or isinstance(target, CardFile) or target.direct:
        return
    for result in results:
        is_open = result.verdict is Verdict.FAIL and result.server == agent.name
        is_explained = result.known and not (result.recognised and result.side is Side.GATEWAY)
        if is_open and not (is_explained or result.fix) and _is_typical(result):
            result.hint = HINT


def _is_typical(failure: Result) -> bool:
    if failure.side not in (Side.SERVER, Side.GATEWAY) or failure.family == "platform":
        return False
    is_lost = failure.family != "card" and any(each in failure.message for each in _NOT_FORWARDED)
    has_their_status = any(each.status in _STATUSES_OF_GATEWAYS for each in failure.exchanges)
    return failure.check in _OFTEN_A_GATEWAY or is_lost or has_their_status
