"""Finds which certificate of a refused chain is at fault, what is wrong, and how to mend it."""

import re
import ssl
import warnings
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from typing import NamedTuple, TypeVar

from cryptography import x509
from cryptography.exceptions import InvalidSignature, UnsupportedAlgorithm
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

from a2a_interop._text import quote

_PEM = re.compile(f"{ssl.PEM_HEADER}.*?{ssl.PEM_FOOTER}", re.DOTALL)
_LONGEST_PATH, _NAMES_SHOWN = 10, 4
_UNREADABLE = (
    ValueError,
    x509.InvalidVersion,
    x509.DuplicateExtension,
    x509.UnsupportedGeneralNameType,
)
# In the words of OpenSSL, of gRPC's BoringSSL, and of macOS and Windows through truststore.
_OUT_OF_DATE = re.compile(r"expired|not yet valid|validity period", re.IGNORECASE)
_WRONG_HOST = re.compile(r"mismatch,|hostname|peer name|not match", re.IGNORECASE)
_UNTRUSTED = re.compile(
    r"self.signed|issuer cert|first cert|signature failure|not trusted", re.IGNORECASE
)
_STRICT = re.compile(
    r"missing \w+ key identifier|not marked critical|include key usage", re.IGNORECASE
)
_UNFIT = re.compile(r"invalid CA|purpose|certificate signing", re.IGNORECASE)
_STRICT_SINCE = "Python demands this from 3.13 on, so meanwhile you can run a2a-interop on 3.12"

_Extension = TypeVar("_Extension", bound=x509.ExtensionType)


class Flaw(NamedTuple):
    problem: str
    fix: str


class _Link(NamedTuple):
    """One certificate on the path from the server's own to its root."""

    certificate: x509.Certificate
    depth: int
    trusted_in: str
    """The user's file that holds it, unless the server sent it."""

    def __str__(self) -> str:
        if self.depth == 0:
            return "the server's certificate"
        where = f" in {self.trusted_in}" if self.trusted_in else ""
        kind = "CA" if self.is_self_signed else "intermediate CA"
        return f"the {kind} certificate {_name(self.certificate.subject)}{where}"

    @property
    def is_self_signed(self) -> bool:
        return self.certificate.subject == self.certificate.issuer

    def extension(self, kind: type[_Extension]) -> x509.Extension[_Extension] | None:
        with suppress(x509.ExtensionNotFound):
            return self.certificate.extensions.get_extension_for_class(kind)
        return None


class Roots(NamedTuple):
    pem: str
    file: str
    """Where the user keeps them. Empty for the public ones."""
    how_to_add: str
    """What to do with one more, as in "pass it with --ca-file"."""


def flaw_of(reason: str, host: str, sent: Sequence[str], roots: Roots) -> Flaw:
    """`reason` is the TLS library's, and `sent` has the server's chain as PEM, if it is known."""
    found = None
    # cryptography warns of oddities in old roots, and reads a certificate's fields only on demand.
    with warnings.catch_warnings(action="ignore"), suppress(*_UNREADABLE):
        if path := _path(list(_parsed("".join(sent))), list(_parsed(roots.pem)), roots.file):
            found = _flaw_on(path, reason, host, roots)
    if found:
        return found
    if _UNTRUSTED.search(reason):
        return Flaw("", f"get the certificate of its CA, and {roots.how_to_add}")
    fix = "reissue the certificate of the server or of its CA, whichever has that fault"
    return Flaw("", f"{fix}. {_STRICT_SINCE}" if _STRICT.search(reason) else fix)


def _parsed(pem: str) -> Iterator[x509.Certificate]:
    for block in _PEM.findall(pem):
        with suppress(*_UNREADABLE):
            yield x509.load_pem_x509_certificate(block.encode())


def _path(sent: list[x509.Certificate], trusted: list[x509.Certificate], file: str) -> list[_Link]:
    path = [_Link(each, 0, "") for each in sent[:1]]
    while 0 < len(path) < _LONGEST_PATH and not path[-1].is_self_signed:
        last = path[-1].certificate
        issuer = next((each for each in (*trusted, *sent) if _signed(each, last)), None)
        if issuer is None:
            break
        path.append(_Link(issuer, len(path), file if issuer in trusted else ""))
    return path


def _signed(issuer: x509.Certificate, certificate: x509.Certificate) -> bool:
    try:
        certificate.verify_directly_issued_by(issuer)
    except InvalidSignature:
        return False
    except (ValueError, TypeError, UnsupportedAlgorithm):
        return issuer.subject == certificate.issuer
    return True


def _flaw_on(path: list[_Link], reason: str, host: str, roots: Roots) -> Flaw | None:
    if _OUT_OF_DATE.search(reason):
        return next(_out_of_date(path), None)
    if _WRONG_HOST.search(reason):
        return _wrong_host(path[0], host)
    if _UNTRUSTED.search(reason):
        return _untrusted(path[-1], roots)
    if _STRICT.search(reason):
        flaw = _lacking(path, is_strict=True)
        return flaw and flaw._replace(fix=f"{flaw.fix}. {_STRICT_SINCE}")
    return _lacking(path, is_strict=False) if _UNFIT.search(reason) else None


def _out_of_date(path: list[_Link]) -> Iterator[Flaw]:
    for link in path:
        start, end = link.certificate.not_valid_before_utc, link.certificate.not_valid_after_utc
        if end < datetime.now(UTC):
            yield Flaw(f"{link} expired on {end:%Y-%m-%d}", f"renew {link}")
        elif start > datetime.now(UTC):
            problem = f"{link} is valid only from {start:%Y-%m-%d %H:%M} UTC"
            yield Flaw(problem, f"check this machine's clock, or reissue {link}")


def _wrong_host(leaf: _Link, host: str) -> Flaw:
    fix = f"reissue {leaf} with {host} in its subjectAltName"
    listed = leaf.extension(x509.SubjectAlternativeName)
    kinds = x509.DNSName | x509.IPAddress
    names = [
        str(each.value) for each in (listed.value if listed else ()) if isinstance(each, kinds)
    ]
    if not names:
        return Flaw(f"{leaf} names no host in a subjectAltName", fix)
    shown = ", ".join(quote(name, 60) for name in names[:_NAMES_SHOWN])
    more = f" and {len(names) - _NAMES_SHOWN} more" if names[_NAMES_SHOWN:] else ""
    return Flaw(f"{leaf} is for {shown}{more}", f"use a name that it is for, or {fix}")


def _untrusted(top: _Link, roots: Roots) -> Flaw:
    issuer = _name(top.certificate.issuer)
    absent = f"is not in {roots.file}" if roots.file else "is not trusted"
    if top.is_self_signed:
        problem = f"{top} {absent}" if top.depth else f"{top} is self-signed, and {absent}"
        return Flaw(problem, f"get that certificate from its owner, and {roots.how_to_add}")
    problem = f"{top} was issued by {issuer}, which {absent}"
    fix = f"get the certificate of {issuer}, and {roots.how_to_add}"
    if any(each.subject == top.certificate.issuer for each in _parsed(roots.pem)):
        return Flaw(f"{problem}: the one by that name has another key", fix)
    if top.trusted_in:
        return Flaw(problem, fix)
    return Flaw(problem, f"{fix}. If that is an intermediate CA, have the server send it")


def _lacking(path: list[_Link], *, is_strict: bool) -> Flaw | None:
    """OpenSSL stops at the first. All are named, so that each certificate is reissued once."""
    problems, fixes = [], []
    for link in path:
        if found := [*_unfit(link), *(_not_strict(link) if is_strict else ())]:
            problems.append(f"{link} has {' and '.join(each.problem for each in found)}")
            fixes.append(f"{link} with {' and '.join(f'`{each.fix}`' for each in found)}")
    if not problems:
        return None
    return Flaw(", and ".join(problems), f"reissue {', and '.join(fixes)}")


# Each fix below is a line of an OpenSSL extensions file.
_IS_A_CA = "basicConstraints=critical,CA:TRUE"
_SIGNS = "keyUsage=critical,keyCertSign,cRLSign"


def _unfit(link: _Link) -> Iterator[Flaw]:
    """What every version of Python refuses."""
    purposes = link.extension(x509.ExtendedKeyUsage)
    if purposes and ExtendedKeyUsageOID.SERVER_AUTH not in purposes.value:
        yield Flaw("an extended key usage without serverAuth", "extendedKeyUsage=serverAuth")
    if link.depth:
        constraints, usage = link.extension(x509.BasicConstraints), link.extension(x509.KeyUsage)
        if not (constraints and constraints.value.ca):
            yield Flaw("no basic constraints that make it a CA", _IS_A_CA)
        if usage and not usage.value.key_cert_sign:
            yield Flaw("a key usage without keyCertSign", _SIGNS)


def _not_strict(link: _Link) -> Iterator[Flaw]:
    """What RFC 5280 demands, and OpenSSL only with VERIFY_X509_STRICT."""
    if not link.is_self_signed and not link.extension(x509.AuthorityKeyIdentifier):
        yield Flaw("no authority key identifier", "authorityKeyIdentifier=keyid")
    if link.depth:
        constraints = link.extension(x509.BasicConstraints)
        if constraints and constraints.value.ca and not constraints.critical:
            yield Flaw("basic constraints that are not critical", _IS_A_CA)
        if not link.extension(x509.KeyUsage):
            yield Flaw("no key usage", _SIGNS)
        if not link.extension(x509.SubjectKeyIdentifier):
            yield Flaw("no subject key identifier", "subjectKeyIdentifier=hash")


def _name(name: x509.Name) -> str:
    common = name.get_attributes_for_oid(NameOID.COMMON_NAME)
    return quote(common[0].value if common else name.rfc4514_string(), 60)
