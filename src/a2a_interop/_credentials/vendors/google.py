"""Google ID tokens and access tokens, by google-auth."""

# mypy: allow-untyped-calls

import asyncio
import json
import os
from collections.abc import Callable
from datetime import UTC
from functools import partial
from pathlib import Path
from typing import Any

import google.auth
from google.auth import _cloud_sdk, aws, external_account_authorized_user, identity_pool, pluggable
from google.auth import impersonated_credentials as impersonated
from google.auth.credentials import with_scopes_if_required
from google.auth.exceptions import DefaultCredentialsError, GoogleAuthError, RefreshError
from google.auth.transport.requests import Request
from google.oauth2 import credentials as user
from google.oauth2 import id_token, service_account

from a2a_interop._credentials.settings import GoogleAccessToken, GoogleIdToken, read_text
from a2a_interop._credentials.sources import Sources
from a2a_interop._credentials.tokens import MINT_TIMEOUT, OTHER_AUDIENCE, Minted, Token
from a2a_interop._credentials.trust import Trust
from a2a_interop._errors import HarnessError, UsageError
from a2a_interop._redaction import Redactor
from a2a_interop._text import quote
from a2a_interop._wire.lenient import Json, as_object, as_text

_LOG_IN = "gcloud auth application-default login"
_IMPERSONATE = f"run `{_LOG_IN} --impersonate-service-account=EMAIL`"
_IMPERSONATION_URL = "service_account_impersonation_url"
_NOTHING_FOUND = (
    "there is no key_file, no GOOGLE_APPLICATION_CREDENTIALS, no application default login and "
    f"no metadata server; run `{_LOG_IN}`, since `gcloud auth login` signs in gcloud alone"
)
_ONLY_FOR_GCLOUD = (
    "the agent answered 401 to the ID token of your gcloud login, whose audience is gcloud "
    f"itself; for a token with the agent's audience, {_IMPERSONATE}"
)


def credential(settings: GoogleIdToken | GoogleAccessToken, sources: Sources) -> Minted:
    path = settings.key_file or _application_default_file()
    file = _CredentialFile(path, sources.redactor) if path else None
    for_other_audience = None
    if isinstance(settings, GoogleAccessToken):
        mint = partial(_access_token, file, settings.scope.split())
    elif file and file.kind == "authorized_user" and not settings.audience:
        mint = partial(_id_token_of_user, file)
    else:
        if file:
            file.require_service_account()
        mint = partial(_id_token, file, settings.audience or str(sources.origin))
        for_other_audience = partial(asyncio.to_thread, _id_token, file, OTHER_AUDIENCE)

    def mint_or_advise() -> Token:
        try:
            return mint()
        except DefaultCredentialsError:
            raise HarnessError(_NOTHING_FOUND) from None
        except RefreshError as error:
            if file and file.is_login and _has_lapsed(error):
                raise HarnessError(f"your login has lapsed; run `{_LOG_IN}` again") from None
            raise

    in_thread = partial(asyncio.to_thread, mint_or_advise)
    trust = Trust.in_variable("REQUESTS_CA_BUNDLE")
    return Minted("Google", in_thread, sources, trust, for_other_audience)


def _application_default_file() -> Path | None:
    """As `google.auth.default` finds it, which would also run gcloud to learn the project."""
    if named := os.environ.get("GOOGLE_APPLICATION_CREDENTIALS"):
        return Path(named)
    login = Path(_cloud_sdk.get_application_default_credentials_path())
    return login if login.is_file() else None


class _CredentialFile:
    """A service account's key, a gcloud login, or the configuration of identity federation."""

    def __init__(self, path: Path, redactor: Redactor) -> None:
        self._path = path
        try:
            self._info = as_object(json.loads(read_text(path)))
            self.kind = self._info.get("type", "service_account")
            for secret in _secrets_in(self._info):
                redactor.add(secret)
            self.load()
        except (GoogleAuthError, ValueError, TypeError, LookupError, AttributeError) as error:
            raise UsageError(
                f"{path}: not a Google service account key, gcloud login or federation "
                f"configuration: {quote(redactor.text(str(error)))}"
            ) from None

    @property
    def is_login(self) -> bool:
        source = as_object(self._info.get("source_credentials")) or self._info
        return as_text(source.get("type")).endswith("authorized_user")

    def load(self) -> Any:
        return _LOADERS[self.kind](self._info)

    def require_service_account(self) -> None:
        """Google issues an ID token for a chosen audience to nobody else."""
        if self.kind == "service_account" or self._info.get(_IMPERSONATION_URL):
            return
        what, advice = "a workforce login", _IMPERSONATE
        if self.kind == "authorized_user":
            what = "a user's login"
            advice = f"{_IMPERSONATE}, or for Cloud Run leave out the audience"
        elif self.kind == "external_account":
            what = "a federated identity with no service account"
            advice = (
                "name one, with `service_account` in google-github-actions/auth or "
                "`--service-account` in `gcloud iam workload-identity-pools create-cred-config`"
            )
        raise UsageError(
            f"{self._path} holds {what}, and Google issues an ID token for an audience only to a "
            f"service account; {advice}"
        )

    def for_id_token(self, audience: str) -> Any:
        if self.kind == "service_account":
            kind = service_account.IDTokenCredentials
            return kind.from_service_account_info(self._info, target_audience=audience)
        account = self.load()
        if self.kind == "external_account":
            # The federated identity asks for the token itself. If it first became the service
            # account, that would need the right to impersonate itself.
            account = impersonated.Credentials(
                _federated(self._info | {_IMPERSONATION_URL: None}),
                account.service_account_email,
                target_scopes=None,
                iam_endpoint_override=self._info[_IMPERSONATION_URL],
            )
        # Identity-Aware Proxy refuses a token without the address.
        return impersonated.IDTokenCredentials(account, audience, include_email=True)


def _federated(info: Json) -> Any:
    source = as_object(info.get("credential_source"))
    kind = aws if "environment_id" in source else pluggable if "executable" in source else None
    return (kind or identity_pool).Credentials.from_info(info)


_LOADERS: dict[str, Callable[[Json], Any]] = {
    "service_account": service_account.Credentials.from_service_account_info,
    "authorized_user": user.Credentials.from_authorized_user_info,
    "impersonated_service_account": impersonated.Credentials.from_impersonated_service_account_info,
    "external_account": _federated,
    "external_account_authorized_user": external_account_authorized_user.Credentials.from_info,
}


def _secrets_in(info: Json) -> list[str]:
    headers = as_object(as_object(info.get("credential_source")).get("headers"))
    found = [
        as_text(each.get(name))
        for each in (info, as_object(info.get("source_credentials")))
        for name in ("private_key", "refresh_token", "client_secret")
    ]
    found.append(as_text(headers.get("Authorization")).removeprefix("Bearer "))
    return list(filter(None, found))


def _has_lapsed(error: RefreshError) -> bool:
    return "invalid_grant" in str(error) or "Reauthentication" in str(error)


def _access_token(file: _CredentialFile | None, scopes: list[str]) -> Token:
    found = with_scopes_if_required(file.load(), scopes) if file else google.auth.default(scopes)[0]
    return _refreshed(found)


def _id_token(file: _CredentialFile | None, audience: str) -> Token:
    """With no file, it comes from the metadata server."""
    return _refreshed(
        (file.for_id_token if file else id_token.fetch_id_token_credentials)(audience)
    )


def _id_token_of_user(file: _CredentialFile) -> Token:
    """Cloud Run takes it although its audience is not the service."""
    login = file.load()
    _refreshed(login)
    if not login.id_token:
        raise HarnessError(f"your login lacks the scope openid; run `{_LOG_IN}` without --scopes")
    return Token(login.id_token, if_refused=_ONLY_FOR_GCLOUD)


def _refreshed(found: Any) -> Token:
    found.refresh(partial(Request(), timeout=MINT_TIMEOUT))
    return Token(found.token, found.expiry and found.expiry.replace(tzinfo=UTC).timestamp())
