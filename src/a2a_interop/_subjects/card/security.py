"""What a card of either version says about credentials."""

import re
from dataclasses import dataclass
from typing import Self

from a2a_interop._credentials import Access
from a2a_interop._credentials.identity import Identity
from a2a_interop._credentials.parts import Key, Part, Password, Value, bearer
from a2a_interop._wire.card import declares
from a2a_interop._wire.lenient import Json, as_object, as_objects, as_text

_KEY_NAME = re.compile(r"[A-Za-z0-9_-]{1,100}")
_SPELLINGS = ("securityRequirements", "security_requirements", "security")


@dataclass(frozen=True)
class Scheme:
    kind: str
    """`apikey`, `http`, `oauth2`, `openidconnect`, `mtls` or `mutualtls`."""
    fields: Json

    @classmethod
    def of(cls, entry: Json) -> Self:
        if "type" in entry or len(entry) != 1:
            return cls(as_text(entry.get("type")).lower(), entry)
        [(wrapper, fields)] = entry.items()
        kind = wrapper.lower().replace("_", "").removesuffix("securityscheme").removesuffix("auth")
        return cls(kind, as_object(fields))

    @property
    def is_certificate(self) -> bool:
        return self.kind in ("mtls", "mutualtls")

    def made_up(self) -> Part | None:
        if self.kind == "apikey":
            place = as_text(self.fields.get("location") or self.fields.get("in")).lower()
            name = as_text(self.fields.get("name"))
            for known in ("header", "query", "cookie"):
                if place == known and _KEY_NAME.fullmatch(name):
                    return Key(known, name, Value.made_up())
            return None
        if as_text(self.fields.get("scheme")).lower() == "basic":
            return Password(Value.made_up(), Value.made_up())
        return None if self.is_certificate else bearer(Value.made_up())


@dataclass(frozen=True)
class Security:
    schemes: list[Scheme]
    alternatives: list[int]
    """For each requirement, how many schemes it asks for together."""
    guards_a_part: bool
    """It has schemes, and an extended card or a skill that they may be meant for."""

    @classmethod
    def of(cls, card: Json) -> Self:
        named = as_object(card.get("securitySchemes") or card.get("security_schemes"))
        skills = any(_alternatives(skill) for skill in as_objects(card.get("skills")))
        return cls(
            [Scheme.of(as_object(entry)) for entry in named.values()],
            _alternatives(card),
            bool(named) and (skills or declares(card, "extendedAgentCard")),
        )

    @property
    def is_required(self) -> bool:
        return bool(self.alternatives) and not self.is_optional

    @property
    def is_optional(self) -> bool:
        """An empty requirement lets a caller in with no credential, as in OpenAPI."""
        return 0 in self.alternatives

    def impostor(self, access: Access) -> Access:
        """A caller with a wrong credential: of the user's kind, or else of the card's."""
        if access.has_credential:
            return access.wrong
        parts = [part for scheme in self.schemes if (part := scheme.made_up())]
        # Two parts of one kind would each set the same header.
        distinct = {getattr(part, "name", "Authorization").lower(): part for part in parts}
        identity = Identity(tuple(distinct.values()), access.anonymous.tls)
        if any(scheme.is_certificate for scheme in self.schemes):
            return access.presenting(identity.with_unknown_certificate())
        return access.presenting(
            identity if parts else Identity((bearer(Value.made_up()),), identity.tls)
        )


def _alternatives(holder: Json) -> list[int]:
    listed = next((holder[key] for key in _SPELLINGS if holder.get(key)), None)
    return [
        len(entry["schemes"] if isinstance(entry.get("schemes"), dict) else entry)
        for entry in as_objects(listed)
    ]
