"""What can be learned from the card without calling an operation."""

from a2a_interop._conformance.topic import topic
from a2a_interop._core.check import Blocked, Unsupported
from a2a_interop._peers.agent import Session
from a2a_interop._subjects.card import address_checks as card_addresses
from a2a_interop._subjects.card import content_checks as card_content
from a2a_interop._subjects.card import interface_checks as card_interfaces
from a2a_interop._subjects.card import serving_checks as card_serving
from a2a_interop._subjects.card import signature_checks as card_signatures
from a2a_interop._subjects.card.scenarios import ServedCard, revalidate
from a2a_interop._subjects.card.signature_scenarios import gather_keys

STATIC_CHECKS = (
    card_content.shape,
    card_content.field_spelling,
    card_content.empty_fields,
    card_content.renamed_fields,
    card_content.placeholder,
    card_content.skill_ids,
    card_content.media_types,
    card_content.security_schemes,
    card_interfaces.protocol_version,
    card_interfaces.patch_version,
    card_interfaces.binding_name,
    card_interfaces.custom_binding,
    card_interfaces.duplicate_interfaces,
    card_interfaces.tenant_declaration,
    card_addresses.address_form,
    card_addresses.address_reach,
    card_addresses.https_downgrade,
    card_addresses.same_origin,
    card_addresses.tls,
    card_serving.content_type,
    card_serving.caching,
)


def _served(session: Session) -> ServedCard:
    return ServedCard(session.card, session.card_exchange, session.access.url)


@topic(*STATIC_CHECKS, card_only=True)
async def static_card(session: Session) -> None:
    session.judge(_served(session))


@topic(card_serving.conditional_request, card_only=True)
async def revalidation(session: Session) -> None:
    etag = session.card_exchange.response_headers.get("etag")
    if not etag:
        raise Blocked("the card has no ETag", card_serving.caching.id)
    if not etag.isascii():
        raise Blocked("the card's ETag is not ASCII")
    timeout = session.target.exchange_timeout
    async with session.budget.slots:
        session.judge(await revalidate(session.access, session.card_exchange, etag, timeout))


@topic(
    card_signatures.signature_format,
    card_signatures.signature_type,
    card_signatures.signature_valid,
    card_only=True,
)
async def signatures(session: Session) -> None:
    if not session.card.get("signatures"):
        raise Unsupported("the card is not signed")
    timeout = session.target.exchange_timeout
    async with session.budget.slots:
        session.judge(await gather_keys(_served(session), session.access, timeout))
