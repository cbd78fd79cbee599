"""AWS Signature Version 4, by botocore."""

import asyncio
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from urllib.parse import quote, urlencode

import httpx
from botocore.auth import SIGV4_TIMESTAMP, SigV4Auth
from botocore.awsrequest import AWSRequest
from botocore.credentials import Credentials, ReadOnlyCredentials
from botocore.exceptions import BotoCoreError, ClientError
from botocore.session import Session

from a2a_interop._credentials.parts import Part, Value
from a2a_interop._credentials.proxies import refused_certificate
from a2a_interop._credentials.settings import Aws
from a2a_interop._credentials.sources import Sources
from a2a_interop._credentials.trust import Trust
from a2a_interop._errors import HarnessError
from a2a_interop._redaction import Redactor
from a2a_interop._text import one_line

_STALE_BY = timedelta(hours=2)


class _Keys:
    """Found by botocore's own chain, which also renews temporary ones."""

    def __init__(self, profile: str | None, redactor: Redactor) -> None:
        self._profile, self._redactor = profile, redactor
        self._found: Credentials | None = None
        self._known: ReadOnlyCredentials | None = None
        self._lock = asyncio.Lock()

    @property
    def are_temporary(self) -> bool:
        return bool(self._known and self._known.token)

    async def current(self) -> ReadOnlyCredentials:
        async with self._lock:
            try:
                keys = await asyncio.to_thread(self._read)
            except (BotoCoreError, ClientError) as error:
                raise HarnessError(f"no AWS credentials: {await self._why(error)}") from None
        if keys != self._known:
            self._known = keys
            for secret in keys[:3]:
                self._redactor.add(secret or "")
        return keys

    def _read(self) -> ReadOnlyCredentials:
        self._found = self._found or Session(profile=self._profile).get_credentials()
        if not self._found:
            advice = "set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or name a profile"
            raise HarnessError(f"no AWS credentials: {advice}")
        return self._found.get_frozen_credentials()

    async def _why(self, error: Exception) -> str:
        url = getattr(error, "kwargs", {}).get("endpoint_url")
        refusal = await refused_certificate(error, Trust.in_variable("AWS_CA_BUNDLE"), url)
        # The rest of this error is what a credential process wrote to stderr.
        return one_line(self._redactor.text(str(refusal or error).partition("custom-process:")[0]))


class _DatedSigner(SigV4Auth):
    """Signs as of `moment`, where botocore would read the clock."""

    moment: datetime

    def _modify_request_before_signing(self, request: AWSRequest) -> None:
        request.context["timestamp"] = self.moment.strftime(SIGV4_TIMESTAMP)
        super()._modify_request_before_signing(request)  # type: ignore[misc]


@dataclass(frozen=True)
class _Signature(Part):
    settings: Aws
    keys: _Keys
    wrong_secret: Value | None = None
    signed_at: datetime | None = None

    async def prepare(self) -> None:
        await self.keys.current()

    async def apply(self, request: httpx.Request) -> None:
        keys = await self.keys.current()
        secret = self.wrong_secret.text if self.wrong_secret else keys.secret_key
        signer = _DatedSigner(
            Credentials(keys.access_key or "", secret or "", keys.token),
            self.settings.service,
            self.settings.region,
        )
        signer.moment = self.signed_at or datetime.now(UTC)
        if request.url.query:
            # botocore signs the query as it is spelled, and AWS as it ought to be.
            query = urlencode(request.url.params.multi_items(), quote_via=quote)
            request.url = request.url.copy_with(query=query.encode())
        # Other headers stay unsigned, since a client stack sets its own after asking us.
        signed = AWSRequest(request.method, str(request.url), data=await request.aread())
        signer.add_auth(signed)
        request.headers.update(dict(signed.headers.items()))

    def curl_words(self) -> list[str]:
        scope = Value.plain(f"aws:amz:{self.settings.region}:{self.settings.service}")
        secret = self.wrong_secret.shell if self.wrong_secret else "$AWS_SECRET_ACCESS_KEY"
        words = ["--aws-sigv4", f'"{scope.shell}"', "-u", f'"$AWS_ACCESS_KEY_ID:{secret}"']
        if self.keys.are_temporary:
            words += ["-H", '"X-Amz-Security-Token: $AWS_SESSION_TOKEN"']
        if self.signed_at:
            words += ["-H", f'"X-Amz-Date: {self.signed_at.strftime(SIGV4_TIMESTAMP)}"']
        return words

    def wrong(self) -> Part:
        return replace(self, wrong_secret=Value.made_up())

    async def spoiled(self) -> dict[str, Part]:
        return {"an expired signature": replace(self, signed_at=datetime.now(UTC) - _STALE_BY)}


def credential(settings: Aws, sources: Sources) -> Part:
    return _Signature(settings, _Keys(settings.profile, sources.redactor))
