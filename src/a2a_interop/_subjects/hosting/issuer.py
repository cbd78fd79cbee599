"""Stands in for a cloud's identity provider. Its tokens are real JWTs, good for nothing else."""

import time

from joserfc import jwt
from joserfc.errors import JoseError
from joserfc.jwk import OctKey

from a2a_interop._credentials.tokens import OTHER_AUDIENCE
from a2a_interop._subjects.hosting.model import Caller

_LIFETIME = 24 * 60 * 60


class Issuer:
    def __init__(self, audience: str) -> None:
        self._audience = audience
        self._key = OctKey.generate_key(256)

    def _caller(self, audience: str) -> Caller:
        claims = {"aud": audience, "exp": int(time.time()) + _LIFETIME}
        return Caller.bearing(jwt.encode({"alg": "HS256"}, claims, self._key))

    def owner(self) -> Caller:
        return self._caller(self._audience)

    def strangers(self) -> dict[str, Caller]:
        return {
            "no credential": Caller(),
            "a token for another audience": self._caller(OTHER_AUDIENCE),
        }

    def accepts(self, authorization: str) -> bool:
        scheme, _, token = authorization.partition(" ")
        try:
            claims = jwt.decode(token, self._key, ["HS256"]).claims
        except (JoseError, ValueError):
            return False
        is_current = claims["exp"] > time.time()
        return scheme.lower() == "bearer" and claims["aud"] == self._audience and is_current
