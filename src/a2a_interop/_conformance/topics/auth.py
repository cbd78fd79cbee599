"""Negative controls: who else gets in."""

from contextlib import suppress
from functools import partial

from a2a_interop._conformance.topic import line_topic, topic
from a2a_interop._core.check import Blocked
from a2a_interop._peers.admission import Admission
from a2a_interop._peers.agent import Session
from a2a_interop._peers.endpoint import Endpoint
from a2a_interop._subjects.auth import checks as auth
from a2a_interop._subjects.auth import private_card_checks as auth_card
from a2a_interop._subjects.auth import second_caller_checks as auth_isolation
from a2a_interop._subjects.auth.private_card_scenarios import ask_for_the_card
from a2a_interop._subjects.auth.scenarios import Controls, run_controls
from a2a_interop._subjects.auth.second_caller_scenarios import reach_across
from a2a_interop._subjects.auth.strangers import client_of
from a2a_interop._wire.card import declares


async def _controls(session: Session, endpoint: Endpoint) -> Controls:
    # A line that is closed to us may still have an open door, unless nothing answers there.
    with suppress(Blocked):
        await endpoint.opened()
    if endpoint.closed and (
        endpoint.unknown_task is None or endpoint.unknown_task.exchange.status is None
    ):
        raise endpoint.closed
    seen = await endpoint.once(run_controls, partial(run_controls, session, endpoint))
    if endpoint.closed and not seen.reason:
        raise endpoint.closed
    return seen


@line_topic(
    auth.anonymous_refused,
    auth.wrong_credential_refused,
    auth.near_miss_refused,
    auth.clean_refusal,
    auth.challenge,
    auth.extended_card,
    needs_open_line=False,
)
async def strangers(session: Session, endpoint: Endpoint) -> None:
    seen = await _controls(session, endpoint)
    session.judge(seen, auth.anonymous_refused)
    if seen.reason or seen.wrong.calls:
        session.judge(
            seen, auth.wrong_credential_refused, auth.near_miss_refused, auth.clean_refusal
        )
    if auth.challenged(seen):
        session.judge(seen, auth.challenge)
    if seen.has_extended_card:
        session.judge(seen, auth.extended_card)


@line_topic(
    auth_isolation.task_isolation, auth_isolation.list_isolation, auth_isolation.existence_hidden
)
async def second_caller(session: Session, endpoint: Endpoint) -> None:
    seen, second = await _controls(session, endpoint), session.access.second
    if not (seen.reason or second):
        return
    if auth.open_to_anonymous(seen):
        raise Blocked("even an anonymous caller gets in", auth.anonymous_refused.id)
    if seen.wrong.at(Admission.ADMITTED):
        raise Blocked("even a made-up credential gets in", auth.wrong_credential_refused.id)
    if second is None:
        raise Blocked(
            "this needs another valid caller; pass --second-bearer-env VAR, "
            "or set second_credential in a2a-interop.toml"
        )
    may_push = declares(session.card, "pushNotifications")
    session.judge(await reach_across(endpoint, client_of(endpoint, second), may_push=may_push))


@topic(auth_card.private_card, card_only=True)
async def private_card(session: Session) -> None:
    if session.target.expect_private_card:
        session.judge(await ask_for_the_card(session))
