"""Signature Version 4, for both ends of the AgentCore model, so that it needs no AWS library."""

import hashlib
import hmac
import re
import secrets
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from urllib.parse import quote

import httpx

REGION = "us-east-1"
_SCOPE = (REGION, "bedrock-agentcore", "aws4_request")
_ALGORITHM = "AWS4-HMAC-SHA256"
_TIMESTAMP = "%Y%m%dT%H%M%SZ"
_CLOCK_SKEW = timedelta(minutes=5)


@dataclass(frozen=True)
class SigningKey:
    id: str = "MODELACCESSKEYID"
    secret: str = field(default_factory=lambda: secrets.token_hex(20), repr=False)

    def sign(self, method: str, url: httpx.URL, body: bytes) -> dict[str, str]:
        """The headers that a request needs."""
        date = {"x-amz-date": datetime.now(UTC).strftime(_TIMESTAMP)}
        signed = {"host": url.netloc.decode()} | date
        return date | {"authorization": self._authorization(method, url, signed, body)}

    def has_signed(self, request: httpx.Request) -> bool:
        headers = request.headers
        presented = headers.get("authorization", "")
        listed = re.search(r"SignedHeaders=([^,\s]+)", presented)
        names = listed[1].split(";") if listed else []
        if not {"host", "x-amz-date"} <= set(names) <= set(headers):
            return False
        signed = {name: headers[name] for name in names}
        expected = self._authorization(request.method, request.url, signed, request.content)
        is_match = hmac.compare_digest(_unspaced(presented), _unspaced(expected))
        return is_match and _is_recent(signed["x-amz-date"])

    def _authorization(
        self, method: str, url: httpx.URL, signed: Mapping[str, str], body: bytes
    ) -> str:
        moment, names = signed["x-amz-date"], ";".join(sorted(signed))
        query = sorted((quote(k, safe=""), quote(v, safe="")) for k, v in url.params.multi_items())
        request = [
            method,
            # The path is encoded a second time, which matters for the ARN in it.
            quote(url.raw_path.partition(b"?")[0]),
            "&".join(f"{name}={value}" for name, value in query),
            *(f"{name}:{' '.join(signed[name].split())}" for name in sorted(signed)),
            "",
            names,
            hashlib.sha256(body).hexdigest(),
        ]
        scope = [moment[:8], *_SCOPE]
        digest = hashlib.sha256("\n".join(request).encode()).hexdigest()
        text = "\n".join([_ALGORITHM, moment, "/".join(scope), digest])
        signature = _chained(f"AWS4{self.secret}".encode(), [*scope, text]).hex()
        credential = "/".join([self.id, *scope])
        return f"{_ALGORITHM} Credential={credential}, SignedHeaders={names}, Signature={signature}"


def _chained(key: bytes, texts: Sequence[str]) -> bytes:
    for text in texts:
        key = hmac.digest(key, text.encode(), "sha256")
    return key


def _unspaced(text: str) -> bytes:
    return text.replace(" ", "").encode()


def _is_recent(moment: str) -> bool:
    try:
        signed_at = datetime.strptime(moment, _TIMESTAMP).replace(tzinfo=UTC)
    except ValueError:
        return False
    return abs(datetime.now(UTC) - signed_at) < _CLOCK_SKEW
