"""Agents that verify a credential carelessly, or mix up their callers."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from joserfc import jwt
from joserfc.errors import JoseError
from joserfc.jwk import OctKey
from starlette.responses import Response

from a2a_interop._credentials.tokens import claims_of
from a2a_interop._faults.altered_agent import AlteredAgent
from a2a_interop._faults.altered_server import JSONRPC, JSONRPC_0_3, PUSH, REST, FiledSecret
from a2a_interop._faults.edits import setting
from a2a_interop._faults.guards import (
    ALICE,
    AS_BOTH,
    BEARER,
    BOB,
    Guard,
    Incoming,
    by_token,
    guarded_proof,
    requiring,
    unauthorized,
)
from a2a_interop._faults.proof import Proof, blocking, passing
from a2a_interop._faults.requests import refusing
from a2a_interop._faults.responses import Buffered, chained, rewriting
from a2a_interop._reference.server.agent import Request
from a2a_interop._wire.lenient import Json
from a2a_interop._wire.protocol import ErrorCode, Operation

NEAR_MISS, ISOLATION = "auth/near-miss-refused", "auth/task-isolation"
LIST_ISOLATION, EXISTENCE = "auth/list-isolation", "auth/existence-hidden"
_KEY = OctKey.generate_key(256)
_VALID = {"aud": "agent", "exp": 4_000_000_000}


def _signed(**claims: Any) -> FiledSecret:
    return FiledSecret(jwt.encode({"alg": "HS256"}, _VALID | claims, _KEY))


WITH_JWTS = {
    "credential": {"bearer": _signed()},
    "invalid_credentials": {
        "expired": {"bearer": _signed(exp=1)},
        "other audience": {"bearer": _signed(aud="other")},
    },
}
TWO_SCHEMES: dict[str, Any] = {
    "card": requiring(
        main=BEARER, key={"apiKeySecurityScheme": {"location": "header", "name": "X-Key"}}
    ),
    "target": {
        "credential": {"bearer": FiledSecret(ALICE), "headers": {"X-Key": FiledSecret(BOB)}}
    },
}


def _verified(token: str) -> Json:
    with suppress(JoseError, ValueError):
        return jwt.decode(token, _KEY).claims
    return {}


def jwt_guard(read: Callable[[str], Json] = _verified, **overlooked: Any) -> Guard:
    def identify(incoming: Incoming) -> str | None:
        claims = read(incoming.token)
        return ALICE if claims and claims | overlooked == _VALID else None

    return Guard(identify)


def _sharing(name: str, fails: Mapping[str, str], *operations: Operation, **options: Any) -> Proof:
    """It takes the second caller for the first in `operations`."""
    guard = Guard(lambda v: ALICE if v.token == BOB and v.operation in operations else by_token(v))
    return guarded_proof(name, fails, app=guard, target=AS_BOTH, **options)


def _closed_to_the_second(operation: Operation, response: Response, *blocked: str) -> Proof:
    guard = Guard(
        lambda v: None if (v.token, v.operation) == (BOB, operation) else by_token(v),
        lambda v: response if v.token == BOB else unauthorized(v),
    )
    name = f"the second caller gets HTTP {response.status_code} for every {operation}"
    return blocking(guarded_proof(name, app=guard, target=AS_BOTH), *blocked)


def _closed_to_the_owner(operation: str, *blocked: str, **options: Any) -> Proof:
    """The checks of tasks report the fault itself."""
    proof = guarded_proof(f"{operation} hides a task from its owner too", target=AS_BOTH, **options)
    return blocking(replace(proof, family="auth"), *blocked)


def _takes_a_prefix_but_closes_get_task(incoming: Incoming) -> str | None:
    is_known = incoming.token and ALICE.startswith(incoming.token)
    return ALICE if is_known and incoming.operation is not Operation.GET_TASK else None


def _careless(name: str, reason: str, guard: Guard) -> Proof:
    return guarded_proof(name, {NEAR_MISS: reason}, app=guard, target=WITH_JWTS)


class _Forbidding(AlteredAgent):
    """Says "not yours" where it should say "no such task". `_forbid` turns that into a 403."""

    async def call(self, request: Request) -> Json:
        task = self._tasks.get(request.params.get("id", ""))
        if request.operation is Operation.GET_TASK and task and task.owner != request.caller:
            return {"forbidden": True}
        return await super().call(request)


def _forbid(buffered: Buffered) -> None:
    if b'"forbidden"' in buffered.body:
        buffered.status, buffered.body = 403, b'{"error": "forbidden"}'


PROOFS = [
    guarded_proof("tokens are verified", app=jwt_guard(), target=WITH_JWTS),
    _careless("a token's signature is not verified", "forged signature", jwt_guard(claims_of)),
    _careless("a token's expiry is not read", '"expired"', jwt_guard(exp=_VALID["exp"])),
    _careless("a token's audience is not read", '"other audience"', jwt_guard(aud="agent")),
    guarded_proof(
        "any beginning of the key gets in",
        {NEAR_MISS: "only the start"},
        app=Guard(lambda v: ALICE if v.token and ALICE.startswith(v.token) else None),
    ),
    guarded_proof(
        "one of two required schemes is ignored", {NEAR_MISS: "all but part 1"}, **TWO_SCHEMES
    ),
    guarded_proof(
        "two schemes are both demanded",
        app=Guard(lambda v: by_token(v) if v.request.headers.get("x-key") == BOB else None),
        **TWO_SCHEMES,
    ),
    guarded_proof(
        "any beginning of the key gets in, and nobody may use GetTask",
        {NEAR_MISS: "only the start"},
        app=Guard(_takes_a_prefix_but_closes_get_task),
    ),
    passing(
        guarded_proof(
            "callers are kept apart", dialects=[JSONRPC, REST], capabilities=PUSH, target=AS_BOTH
        ),
        *(ISOLATION, LIST_ISOLATION, EXISTENCE),
    ),
    _closed_to_the_second(Operation.GET_TASK, Response(status_code=403), ISOLATION, EXISTENCE),
    _closed_to_the_second(Operation.GET_TASK, Response(status_code=500), ISOLATION, EXISTENCE),
    _closed_to_the_second(Operation.LIST_TASKS, Response(status_code=403), LIST_ISOLATION),
    _closed_to_the_owner(
        "GetTask",
        ISOLATION,
        EXISTENCE,
        before=refusing(ErrorCode.TASK_NOT_FOUND, Operation.GET_TASK),
    ),
    _closed_to_the_owner(
        "ListTasks", LIST_ISOLATION, after={Operation.LIST_TASKS: setting("tasks", [])}
    ),
    guarded_proof("callers are kept apart in 0.3", dialects=[JSONRPC_0_3], target=AS_BOTH),
    _sharing("all callers share all tasks", {ISOLATION: "GetTask got a result"}, *Operation),
    *(
        _sharing(
            f"{each} does not test the task's owner", {ISOLATION: each}, each, capabilities=PUSH
        )
        for each in (
            *(Operation.SEND, Operation.CANCEL, Operation.SUBSCRIBE),
            *(Operation.CREATE_PUSH, Operation.LIST_PUSH),
        )
    ),
    _sharing(
        "ListTasks shows every caller's tasks",
        {LIST_ISOLATION: "was listed"},
        Operation.LIST_TASKS,
    ),
    guarded_proof(
        "another caller's task is forbidden, and so known to exist",
        {EXISTENCE: "HTTP 403"},
        base=_Forbidding,
        app=chained(Guard(), rewriting(_forbid)),
        target=AS_BOTH,
    ),
]
