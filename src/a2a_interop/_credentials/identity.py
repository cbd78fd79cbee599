"""Turns the settings of one credential into the parts that go on each request."""

import importlib
import shlex
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

from a2a_interop._credentials.parts import Key, Part, Password, Place, Value
from a2a_interop._credentials.settings import CredentialSettings, Secret
from a2a_interop._credentials.sources import Sources
from a2a_interop._credentials.tls import TlsMaterial, read_material, unknown_certificate
from a2a_interop._credentials.tokens import Bearer, command_token
from a2a_interop._errors import UsageError

# The key in the settings, to the name of both its extra and its module under `vendors`.
_VENDORS = {
    "oauth": "oauth",
    "aws": "aws",
    "google_id_token": "google",
    "google_access_token": "google",
    "entra": "azure",
}


@dataclass(frozen=True)
class Identity:
    parts: tuple[Part, ...] = ()
    tls: TlsMaterial = TlsMaterial()  # noqa: RUF009
    certificate_words: tuple[str, ...] = ()
    """How curl shows the same client certificate."""

    def with_unknown_certificate(self) -> Self:
        certificate, key = unknown_certificate()
        return replace(
            self,
            tls=TlsMaterial(self.tls.ca, certificate, key),
            certificate_words=("--cert", '"$ANY_SELF_SIGNED_PEM"'),
        )

    def repeats(self, other: Self) -> bool:
        """Whether the two are plainly one caller, who would rightly see the same tasks."""
        return (self.parts, self.tls) == (other.parts, other.tls)

    def wrong(self) -> Self:
        """Every part is wrong, since an agent may accept any one of them alone."""
        wrong = replace(self, parts=tuple(part.wrong() for part in self.parts))
        return wrong.with_unknown_certificate() if self.tls.certificate else wrong


def identity_of(settings: CredentialSettings | None, sources: Sources) -> Identity:
    certificate = settings.client_certificate if settings else None
    words: list[str] = []
    if certificate:
        words += ["--cert", shlex.quote(str(certificate.file))]
        if certificate.key_file:
            words += ["--key", shlex.quote(str(certificate.key_file))]
    return Identity(
        # Keys come first, so that a signature covers them.
        (*_keys(settings, sources), *_authorization(settings, sources)) if settings else (),
        read_material(sources.ca_file, certificate, sources.redactor),
        tuple(words),
    )


def _keys(settings: CredentialSettings, sources: Sources) -> Iterator[Part]:
    places: list[tuple[Place, str | None, Secret]] = [
        ("header", name, secret) for name, secret in settings.headers.items()
    ]
    if key := settings.api_key:
        places += [("header", key.header, key), ("query", key.query, key)]
        places += [("cookie", key.cookie, key)]
    for place, name, secret in places:
        if name:
            value = sources.read_for_header(secret)
            if place == "header":
                sources.redactor.add_header(name)
                # An agent that echoes the token leaves the scheme out.
                sources.redactor.add(value.text.rpartition(" ")[2])
            yield Key(place, name, value)


def _authorization(settings: CredentialSettings, sources: Sources) -> Iterator[Part]:
    if settings.bearer:
        token = sources.read_for_header(settings.bearer)
        if token.text.lower().startswith("bearer "):
            raise UsageError(f'{settings.bearer} should hold the token alone, without "Bearer"')
        yield Bearer(token)
    if basic := settings.basic:
        password = Password(Value.plain(basic.user), sources.read(basic.password))
        sources.redactor.add(password.encoded)
        yield password
    if settings.token_command:
        yield command_token(settings.token_command, sources)
    for key, extra in _VENDORS.items():
        if vendor_settings := getattr(settings, key):
            try:
                module = importlib.import_module(f"{__package__}.vendors.{extra}")
            except ImportError:
                raise UsageError(
                    f"the {key} credential needs an extra: pip install 'a2a-interop[{extra}]'"
                ) from None
            yield module.credential(vendor_settings, sources)
