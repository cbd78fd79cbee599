"""An agent at its own address, past its gateway. Its card may well name the gateway."""

from contextlib import suppress
from dataclasses import replace

import httpx

from a2a_interop._config import Target, place_of
from a2a_interop._core import Disturbed
from a2a_interop._credentials.origins import Origin
from a2a_interop._errors import HarnessError, UsageError
from a2a_interop._peers.agent import Agent
from a2a_interop._peers.discovery import named_interfaces
from a2a_interop._peers.endpoint import Endpoint
from a2a_interop._peers.platform import Platform
from a2a_interop._reference.client import CannotConnect, ReferenceClient, connect
from a2a_interop._wire.card import Interface
from a2a_interop._wire.grpc import GrpcAddress
from a2a_interop._wire.outcome import decode
from a2a_interop._wire.protocol import CARD_PATH, Binding, ErrorCode, Operation

_NO_SUCH_TASK = {"id": "00000000-0000-4000-8000-000000000000"}


class DirectAgent(Agent):
    def __init__(self, target: Target, gateway: Agent) -> None:
        try:
            super().__init__(target, Platform(), gateway.redactor)
        except UsageError as error:
            raise UsageError(f"the direct address: {error}") from None
        self._gateway = gateway
        self._moved: dict[str, str] = {}
        """For each address in the card that is not this one, where it is served here."""
        gateway.budget.share_with(self.budget)
        self.channel.log = []

    async def _prepare_calls(self) -> None:
        await self.learn_grpc_addresses(self)
        for interface in named_interfaces(self.card).values():
            is_http = interface.dialect and interface.binding != Binding.GRPC
            if is_http and Origin.of(interface.url) and not self.access.allows(interface.url):
                self._moved[interface.url] = await self._served_at(interface)

    async def _served_at(self, interface: Interface) -> str:
        """A gateway may strip its path prefix or keep it. A request that costs nothing tells."""
        named, here = httpx.URL(interface.url), httpx.URL(self.address)
        prefix, base = _base_path(self._gateway.address), _base_path(self.address)
        paths = [named.path, base or "/"]
        if f"{named.path}/".startswith(f"{prefix}/"):
            paths.insert(0, base + named.path.removeprefix(prefix) or "/")
        urls = [str(here.copy_with(path=each, query=named.query or None)) for each in paths]
        for url in dict.fromkeys(urls) if len(set(urls)) > 1 else ():
            client = connect(self.access, replace(interface, url=url))
            with suppress(Disturbed):
                exchange = await self.send(client.request(Operation.GET_TASK, _NO_SUCH_TASK))
                error = decode(Operation.GET_TASK, client.dialect, exchange).error
                is_astray = exchange.status in (404, 405, 501, *range(300, 400))
                if not is_astray or (error and error.code == ErrorCode.TASK_NOT_FOUND):
                    return url
        return urls[0]

    def _as_called(self, interface: Interface) -> Interface:
        return replace(interface, url=self._moved.get(interface.url, interface.url))

    def client_for(self, interface: Interface) -> ReferenceClient:
        self.require_apart(interface, self._gateway)
        return super().client_for(interface)

    async def learn_grpc_addresses(self, caller: Agent) -> None:
        """Before `caller`, which is on either path, dials one."""
        if _grpc_places(caller):
            with suppress(HarnessError):
                await (self._gateway if caller is self else self).find_card()

    @staticmethod
    def require_apart(interface: Interface, other: Agent) -> None:
        """gRPC may use any port of a host, and both paths may lead to the same host."""
        address = GrpcAddress.of(interface.url) if interface.binding == Binding.GRPC else None
        origin = Origin.of(other.address)
        if address is None or origin is None:
            return
        place, own = place_of(address.host, address.port), place_of(origin.host, origin.port)
        if place == own or (place[0] == own[0] and place in _grpc_places(other)):
            raise CannotConnect(
                f"not called: with --direct, {address} may be the gateway's address or the agent's"
            )

    @property
    def names_the_gateway(self) -> bool:
        return bool(self._named_elsewhere) and all(
            map(self._gateway.access.allows, self._named_elsewhere)
        )

    @property
    def _named_elsewhere(self) -> list[str]:
        listed = (each for each in named_interfaces(self.card).values())
        urls = (each.url for each in listed if each.binding != Binding.GRPC)
        return [url for url in urls if not self.access.allows(url)]

    def is_at(self, url: str) -> bool:
        places = [place_of(e.host, e.port) for e in map(Origin.of, (url, self.address)) if e]
        return places[1:] == places[:1]

    def is_guessed(self, endpoint: Endpoint) -> bool:
        return endpoint.interface.url in self._moved.values()

    @property
    def card_url_for_clients(self) -> str:
        """On the origin that the card names, since some clients refuse any other."""
        origin = next(map(Origin.of, self._moved), None)
        return f"{origin}{CARD_PATH}" if origin else self.card_exchange.url

    def route(self, url: str) -> str:
        if self._moved and url.partition("?")[0] == self.card_url_for_clients:
            return self.card_exchange.url
        for named in sorted(self._moved, key=len, reverse=True):
            base, rest = named.rstrip("/"), url.removeprefix(named.rstrip("/"))
            if url.startswith(base) and rest in ("", "/"):
                return self._moved[named]
            if url.startswith(base) and rest.startswith(("/", "?")):
                return self._moved[named].rstrip("/") + rest
        return url

    def counterpart(self, endpoint: Endpoint) -> Endpoint | None:
        """The same interface, or else the likeliest for a gateway to translate it into."""
        return max(
            self.endpoints if endpoint.dialect.binding is not Binding.GRPC else self._over_grpc,
            key=lambda each: (
                each.case == endpoint.case,
                each.dialect == endpoint.dialect,
                each.dialect.binding is endpoint.dialect.binding,
            ),
            default=None,
        )

    @property
    def _over_grpc(self) -> list[Endpoint]:
        """If the agent has gRPC that we may not call, no other binding stands in for it."""
        own = [each for each in self.endpoints if each.dialect.binding is Binding.GRPC]
        return own if _grpc_places(self) else self.endpoints


def _base_path(url: str) -> str:
    path = httpx.URL(url).path
    if path.lower().endswith(".json"):
        path = path.rpartition("/")[0].removesuffix("/.well-known")
    return path.rstrip("/")


def _grpc_places(agent: Agent) -> set[tuple[str, int]]:
    listed = (
        each for each in named_interfaces(agent.card).values() if each.binding == Binding.GRPC
    )
    addresses = filter(None, (GrpcAddress.of(each.url) for each in listed))
    return {place_of(each.host, each.port) for each in addresses}
