"""Whose fault a failure is, and when that must not be said."""

from itertools import count, cycle

import pytest
from starlette.responses import PlainTextResponse

from a2a_interop._accepted import accept, load_accepted
from a2a_interop._faults.altered_gateway import AlteredGateway
from a2a_interop._faults.conditions import for_messages, limiting
from a2a_interop._faults.guards import AS_ALICE, BEARER, Guard, Incoming, requiring
from a2a_interop._faults.responses import NOT_FOUND, editing_replies
from a2a_interop._faults.work import ANSWER, agent_message, says
from a2a_interop._gate import decide
from a2a_interop._gateway.ingress import (
    as_ingress,
    before_request,
    mount_under,
    strip_header,
    with_body,
)
from a2a_interop._kit.listening import bind, origin_of
from a2a_interop._subjects.auth.proofs import open_for
from a2a_interop._subjects.gateways.proofs import agent, changing_the_card
from a2a_interop._wire.protocol import ErrorCode, Operation

NO_LIST = with_body(
    lambda *seen: NOT_FOUND if Incoming(*seen).operation is Operation.LIST_TASKS else None
)
WRONG_ERROR = {ErrorCode.TASK_NOT_FOUND: ErrorCode.INTERNAL}


def failures(run):
    return {each.check: each for each in run.results if each.verdict == "fail"}


def sides(run):
    return {check: each.side for check, each in failures(run).items()}


def test_one_run_holds_a_fault_of_each_hop(compared):
    run = compared(AlteredGateway(agent(instead=WRONG_ERROR), [NO_LIST]))

    assert sides(run) == {
        "task/not-found": "server",
        "task/list": "gateway",
        "gateway/methods-forwarded": "gateway",
    }
    listing = failures(run)["task/list"]
    assert (listing.exchanges[0].status, listing.direct.exchange.status) == (404, 200)
    assert '"ListTasks"' in listing.direct.exchange.request_body
    assert listing.direct.differences[0].startswith("A method not forwarded")
    assert (listing.direct.plays, decide(run).code) == (3, 1)


def test_the_extended_card_stays_out_of_the_evidence(compared):
    no_route = with_body(
        lambda *seen: NOT_FOUND if Incoming(*seen).operation is Operation.EXTENDED_CARD else None
    )
    server = agent(
        capabilities={"extendedAgentCard": True},
        after={Operation.EXTENDED_CARD: lambda card: card.update(description="For staff only")},
    )
    run = compared(AlteredGateway(server, [no_route]))

    assert "GetExtendedAgentCard" in failures(run)["gateway/methods-forwarded"].message
    assert [r.check for r in run.results if "For staff only" in r.model_dump_json()] == []


def test_what_a_stranger_got_stays_out_of_the_evidence_on_both_paths(compared):
    server = agent(
        card=requiring(main=BEARER),
        after={Operation.LIST_TASKS: lambda page: page.update(note="For staff only")},
    )
    run = compared(AlteredGateway(server, [open_for(Operation.LIST_TASKS)], target=AS_ALICE))

    failure = failures(run)["auth/anonymous-refused"]
    assert "withheld" in failure.direct.exchange.response[0].text
    assert [r.check for r in run.results if "For staff only" in r.model_dump_json()] == []


@pytest.mark.parametrize(
    ("gateway", "check", "words"),
    [
        ({"card": "own"}, "card/same-origin", "An address not rewritten"),
        ({"ingress": [strip_header("A2A-Version")]}, "version/header-arrives", "A header dropped"),
        (
            {"ingress": [editing_replies(lambda reply: reply.update(id="7"))]},
            "rpc/id",
            "An id replaced",
        ),
    ],
)
def test_the_difference_is_named(compared, gateway, check, words):
    failure = failures(compared(AlteredGateway(agent(), **gateway)))[check]

    assert failure.side == "gateway"
    assert words in " ".join(failure.direct.differences)


def test_a_gateway_that_spoils_the_address_is_blamed_though_the_agent_names_the_gateway(compared):
    def spoil(card):
        card["supportedInterfaces"][0]["url"] = "http://127.0.0.1:1/"

    failure = failures(compared(AlteredGateway(agent(), [changing_the_card(spoil)])))
    assert failure["card/same-origin"].side == "gateway"


def test_a_prefix_that_the_gateway_keeps_is_kept_directly(compared):
    def mounted(app, scope, *rest):
        is_at_the_root = scope["path"].startswith("/.well-known")
        return (app if is_at_the_root else mount_under("/echo")(app))(scope, *rest)

    run = compared(AlteredGateway(agent(app=as_ingress(mounted)), prefix="/echo"))
    assert (decide(run).code, sides(run)) == (0, {})
    assert run.stacks[-1].direct.messages_sent > 5


def test_an_agent_that_fails_at_times_is_not_taken_for_its_gateway(compared):
    messages = count()

    def work(task, prompt):
        # It is sound through the first pass at the direct address.
        is_empty = next(messages) >= first_pass
        says("" if is_empty else ANSWER)(task, prompt)

    first_pass = 10**6
    compared(AlteredGateway(agent(work=work)))
    first_pass, messages = next(messages) // 2, count()
    failure = failures(compared(AlteredGateway(agent(work=work))))["carrier/not-empty"]

    assert (failure.side, failure.direct.plays) == ("server", 2)


def test_what_comes_and_goes_on_one_path_is_blamed_on_neither(compared):
    is_due = cycle([True, True, False, False, False, False, False])

    def parse_errors(request, body):
        is_malformed = body and not body.rstrip().endswith((b"}", b"]"))
        return PlainTextResponse("no", 400) if is_malformed and next(is_due) else None

    run = compared(AlteredGateway(agent(), [with_body(parse_errors)]))

    failure = failures(run)["rpc/parse-error"]
    assert (failure.is_intermittent, failure.side) == (True, None)
    assert "come and go" in failure.direct.conclusion


def test_a_direct_address_that_is_down_leaves_the_blame_open(compared):
    with bind() as unused:
        down = origin_of(unused)
    run = compared(AlteredGateway(agent(), [NO_LIST]), direct=down)

    assert (sides(run), decide(run).code) == ({"task/list": None}, 3)
    assert "the direct address of a could not be checked" in run.incomplete[0]


def test_a_direct_address_that_wants_a_credential_names_its_own_option(compared):
    @as_ingress
    def only_the_gateway(app, scope, *rest):
        return (app if (b"via", b"gateway") in scope["headers"] else Guard()(app))(scope, *rest)

    via = before_request(lambda scope: scope["headers"].append((b"via", b"gateway")))
    run = compared(AlteredGateway(agent(app=only_the_gateway), [via]))

    assert (sides(run), decide(run).code) == ({}, 3)
    assert "--direct-bearer-env" in run.incomplete[0]


@pytest.mark.slow
def test_a_rate_limit_on_either_path_blames_nobody(compared):
    run = compared(AlteredGateway(agent(app=limiting(6)), [limiting(4)]))

    assert (set(sides(run)), decide(run).code) == ({"call/availability"}, 0)
    assert sides(run)["call/availability"] != "gateway"


def test_the_cap_holds_for_both_paths_together(compared):
    arrived = []
    counting = for_messages(before_request(arrived.append))
    run = compared(AlteredGateway(agent(app=counting), [NO_LIST]), max_messages=5)

    stack = run.stacks[-1]
    assert (len(arrived), stack.messages_sent, stack.direct.messages_sent) == (5, 5, 2)


def test_a_check_that_is_blocked_directly_blames_neither(compared):
    def spoil(reply):
        reply.get("result", {}).get("task", {}).pop("artifacts", None)

    run = compared(AlteredGateway(agent(), [editing_replies(spoil)]), max_messages=1)

    failure = failures(run)["carrier/not-empty"]
    assert (failure.side, failure.direct.verdict) == (None, "blocked")


def test_a_failure_that_was_accepted_without_direct_stays_accepted(compared, tmp_path):
    gateway = AlteredGateway(agent(instead=WRONG_ERROR), [strip_header("A2A-Extensions"), NO_LIST])
    before = compared(gateway, direct=None)
    accept(list(failures(before).values()), "later", file := tmp_path / "accepted.toml")

    after = failures(compared(gateway, load_accepted(file)))

    assert [check for check, each in after.items() if not each.is_excused] == [
        "gateway/methods-forwarded"
    ]
    assert (after["task/list"].side, after["task/not-found"].side) == ("gateway", "server")


def test_only_a_run_without_direct_points_to_it(compared):
    gateway = AlteredGateway(agent(instead=WRONG_ERROR), [NO_LIST])

    alone = failures(compared(gateway, direct=None))

    assert "--direct" in alone["task/list"].hint
    assert (alone["task/not-found"].hint, alone["task/list"].direct) == (None, None)
    assert failures(compared(gateway))["task/list"].hint is None


def test_a_gateway_is_not_taken_for_a_defect_of_the_agents_framework(compared):
    def only_in_history(reply):
        if task := reply.get("result", {}).get("task"):
            task.pop("artifacts", None)
            task["history"] = [agent_message(ANSWER)]

    failure = failures(compared(AlteredGateway(agent(), [editing_replies(only_in_history)])))
    failure = failure["carrier/not-in-history"]
    assert (failure.side, failure.known) == ("gateway", None)
