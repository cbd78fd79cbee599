"""The part of a target's configuration that says how to get in. It holds no secret itself."""

import os
import re
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import AfterValidator, Field, model_validator

from a2a_interop._credentials.origins import Origin
from a2a_interop._errors import UsageError
from a2a_interop._redaction import names_a_secret, without_secrets_of
from a2a_interop._text import quote
from a2a_interop._user_files import File, Table

_VARIABLE = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
_HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
_SECRET_LIMIT = 64 * 1024


def _variable(name: str) -> str:
    # The value is not shown, because the usual mistake is to give the secret in place of its name.
    if not _VARIABLE.fullmatch(name):
        raise ValueError("give the name of an environment variable, such as TOKEN, not its value")
    return name


def _header_name(name: str) -> str:
    if not _HEADER_NAME.fullmatch(name):
        raise ValueError("a header's name has only letters, digits and hyphens")
    return name


def _origin(text: str) -> str:
    if Origin.of(text) is None:
        shown = quote(without_secrets_of([text], text))
        raise ValueError(f"{shown} is no origin; write it like https://agent.example.com")
    return text


def _plain_headers(headers: dict[str, str]) -> dict[str, str]:
    for name, value in headers.items():
        if names_a_secret(name):
            raise ValueError(f"{name} looks like a credential; move it to credential.headers")
        if not (value.isascii() and value.isprintable()):
            raise ValueError(f"the value of {name} must be printable ASCII")
    return {name: value.strip() for name, value in headers.items()}


HeaderName = Annotated[str, AfterValidator(_header_name)]


class Secret(Table):
    """Where a secret is kept."""

    env: Annotated[str, AfterValidator(_variable)] | None = None
    file: File | None = None

    @model_validator(mode="before")
    @classmethod
    def _refuse_a_literal(cls, value: Any) -> Any:
        if isinstance(value, str):
            raise ValueError('a secret is not written here; use { env = "VAR" } or { file = "F" }')
        return value

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if (self.env is None) == (self.file is None):
            raise ValueError("give either env or file")
        return self

    def __str__(self) -> str:
        if self.env is None:
            return f"the file {self.file}"
        # A shell that expanded $TOKEN hands over the secret, which may well look like a name.
        if self.env in os.environ or (self.env.isupper() and self.env not in os.environ.values()):
            return f"the variable {self.env}"
        return "the variable that you named (give its name, not its value)"

    def read(self) -> str:
        """The secret, without the white space around it."""
        text = os.environ.get(self.env or "") if self.file is None else read_text(self.file)
        if text is None:
            raise UsageError(f"{self} is not set, so there is no credential to send")
        if not text.strip():
            raise UsageError(f"{self} is empty, so there is no credential to send")
        return text.strip()


def read_text(path: Path, limit: int = _SECRET_LIMIT) -> str:
    try:
        with path.open(encoding="utf-8-sig") as file:
            text = file.read(limit + 1)
    except UnicodeDecodeError:
        raise UsageError(f"{path}: not UTF-8 text; save it as UTF-8") from None
    except OSError as error:
        raise UsageError(f"{path}: {error.strerror}") from None
    if len(text) > limit:
        raise UsageError(f"{path}: more than {limit:,} characters")
    return text


class ApiKey(Secret):
    header: HeaderName | None = None
    query: str | None = None
    cookie: HeaderName | None = None

    @model_validator(mode="after")
    def _has_one_place(self) -> Self:
        if len([name for name in (self.header, self.query, self.cookie) if name]) != 1:
            raise ValueError("name the key's place with one of header, query and cookie")
        return self


class Basic(Table):
    user: str = Field(pattern="^[^:]*$")
    password: Secret


class ClientCertificate(Table):
    file: File
    key_file: File | None = None
    """By default the key is in `file`."""


class OAuth(Table):
    """The OAuth 2 client credentials grant."""

    token_url: Annotated[str, AfterValidator(_origin)]
    client_id: str
    client_secret: Secret | None = None
    client_certificate: ClientCertificate | None = None
    """Shown to the token endpoint, as in RFC 8705."""
    scope: str | None = None
    audience: str | None = None

    @model_validator(mode="after")
    def _can_prove_who_it_is(self) -> Self:
        if not (self.client_secret or self.client_certificate):
            raise ValueError("give client_secret, client_certificate or both")
        if self.client_certificate and not self.token_url.lower().startswith("https:"):
            raise ValueError("client_certificate needs a token_url with https")
        return self


class Aws(Table):
    region: str
    service: str = "bedrock-agentcore"
    profile: str | None = None


class GoogleIdToken(Table):
    audience: str | None = None
    """By default, the target's origin."""
    key_file: File | None = None


class GoogleAccessToken(Table):
    scope: str = "https://www.googleapis.com/auth/cloud-platform"
    key_file: File | None = None


class Entra(Table):
    scope: str
    tenant_id: str | None = None
    client_id: str | None = None
    client_secret: Secret | None = None
    authority: str | None = None

    @model_validator(mode="after")
    def _names_a_whole_application(self) -> Self:
        parts = (self.tenant_id, self.client_id, self.client_secret)
        if any(parts) and not all(parts):
            raise ValueError("give tenant_id, client_id and client_secret together, or none")
        return self


class CredentialSettings(Table):
    """One identity. Its parts are sent together."""

    bearer: Secret | None = None
    basic: Basic | None = None
    token_command: Annotated[list[str], Field(min_length=1)] | None = None
    oauth: OAuth | None = None
    aws: Aws | None = None
    google_id_token: GoogleIdToken | None = None
    google_access_token: GoogleAccessToken | None = None
    entra: Entra | None = None
    api_key: ApiKey | None = None
    headers: dict[HeaderName, Secret] = Field(default_factory=dict)
    client_certificate: ClientCertificate | None = None

    @model_validator(mode="after")
    def _is_one_identity(self) -> Self:
        given = [name for name, value in self if value]
        if not given:
            raise ValueError(f"is empty; give one of {', '.join(type(self).model_fields)}")
        rivals = [key for key in given if key not in ("api_key", "headers", "client_certificate")]
        if "authorization" in map(str.lower, self.headers):
            rivals.append("headers")
        if len(rivals) > 1:
            raise ValueError(f"{' and '.join(rivals)} each set Authorization; keep one")
        return self


class AccessSettings(Table):
    credential: CredentialSettings | None = None
    second_credential: CredentialSettings | None = None
    """Another valid caller, who must not see the first one's tasks."""
    underscoped_credential: CredentialSettings | None = None
    """A valid caller who lacks the scope or the right to send a message."""
    invalid_credentials: dict[str, CredentialSettings] = Field(default_factory=dict)
    """By a label of the user's choice: credentials that the agent must refuse."""
    headers: Annotated[dict[HeaderName, str], AfterValidator(_plain_headers)] = Field(
        default_factory=dict
    )
    """No secrets: every identity sends them, the anonymous one too."""
    ca_file: File | None = None
    allow_origins: list[Annotated[str, AfterValidator(_origin)]] = Field(default_factory=list)
    expect_private_card: bool = False
    expect_secured: bool = False

    def relative_to(self, directory: Path) -> Self:
        """A copy whose relative paths start at `directory`, which holds the configuration."""
        anchored: Self = _anchor(self, directory)
        return anchored


def _anchor(value: Any, directory: Path) -> Any:
    if isinstance(value, Path):
        return directory / value
    if isinstance(value, dict):
        return {key: _anchor(item, directory) for key, item in value.items()}
    if isinstance(value, tuple):
        return tuple(_anchor(item, directory) for item in value)
    if isinstance(value, Table):
        return value.model_copy(update=_anchor(value.given, directory))
    return value
