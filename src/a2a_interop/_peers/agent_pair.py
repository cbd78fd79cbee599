"""Calls from a client stack to a user's agent, judged by what the agent said on the wire."""

from collections.abc import Sequence
from dataclasses import dataclass

from a2a_interop._config import DEFAULT_PROMPT
from a2a_interop._core import Blocked, Unsupported
from a2a_interop._drivers.messages import Received
from a2a_interop._gateway.listener import Ingress
from a2a_interop._peers.agent_deployment import AgentDeployment
from a2a_interop._peers.channel import Request
from a2a_interop._peers.credential_proxy import CredentialProxy
from a2a_interop._peers.discovery import GIVE_A_CREDENTIAL
from a2a_interop._peers.pair import Call, Pair, Traffic, converse, text_message
from a2a_interop._text import packed, quote
from a2a_interop._wire.card import Interface, declares, interfaces_of
from a2a_interop._wire.disturbances import disturbance_in
from a2a_interop._wire.exchange import Exchange
from a2a_interop._wire.lenient import Json, as_object
from a2a_interop._wire.protocol import CARD_PATH, INTERRUPTED_STATES, Binding, Operation, State
from a2a_interop._wire.provider_errors import is_provider_error
from a2a_interop._wire.refusals import is_denied
from a2a_interop._wire.reply import Reply

_GRACE_SECONDS = 5


@dataclass(frozen=True)
class UnscriptedCall(Call):
    reply: Reply | None
    """What the agent said, if it answered or asked a question."""

    @property
    def is_answered(self) -> bool:
        if self.reply is None:
            return False
        outcome = self.received.outcome
        if outcome == "waiting":
            return self.reply.state in INTERRUPTED_STATES
        said, received = packed(self.expected), packed(self.received.answer)
        if said and said not in received:
            return False
        return outcome == "answer" and not (said and said * 2 in received)


def _reply_in(traffic: Traffic) -> Reply | None:
    if not traffic.sends or not traffic.sends[0].succeeded:
        return None
    # A client that polls learns the answer from a later operation.
    reply = next(
        (each.reply for each in traffic.operations if each.succeeded and each.reply.is_settled),
        None,
    )
    if reply is None or reply.state in INTERRUPTED_STATES:
        return reply
    is_answer = reply.state in ("", State.COMPLETED) and reply.parts
    return reply if is_answer and not is_provider_error(reply.answer) else None


@dataclass(frozen=True)
class OwnPair(Pair):
    deployment: AgentDeployment

    async def call(
        self,
        behaviour: str = "plain",
        *,
        streaming: bool = False,
        ingress: Sequence[Ingress] = (),
        **settings: object,
    ) -> Call:
        prompt = self.deployment.agent.target.prompts[0].text
        return await self.say(prompt, streaming, ingress, **settings)

    async def say(
        self, prompt: str, streaming: bool, ingress: Sequence[Ingress] = (), **settings: object
    ) -> Call:
        turns, exchanges = await self.converse(
            [text_message(prompt)], streaming, ingress, **settings
        )
        traffic = Traffic(exchanges)
        if not self.server.variant.platform:
            self._unless_turned_away(traffic, prompt)
        reply = _reply_in(traffic)
        expected = reply.answer if reply else ""
        return UnscriptedCall(exchanges, prompt, streaming, expected, turns[0], reply)

    async def converse(
        self,
        messages: Sequence[Json],
        streaming: bool,
        ingress: Sequence[Ingress] = (),
        **settings: object,
    ) -> tuple[list[Received], list[Exchange]]:
        agent = self.deployment.agent
        card = agent.discovery.card
        if agent.target.card_only:
            raise Blocked("the target is card_only")
        if card is None:
            raise Blocked("no card was found", "card/available")
        if streaming and not declares(card, "streaming"):
            raise Unsupported("the agent's card does not declare streaming")
        self._require_safe_passage(card)
        settings = {
            "binding": self._interface(card).binding,
            "timeout": agent.target.timeout,
            "deadline": agent.target.timeout * (len(messages) + 1),
        } | settings
        agent.budget.spend_message(len(messages))
        return await self.exchange(messages, ingress, streaming=streaming, **settings)

    async def exchange(
        self, messages: Sequence[Json], ingress: Sequence[Ingress] = (), **settings: object
    ) -> tuple[list[Received], list[Exchange]]:
        access = self.deployment.agent.access
        _, granted = await access.grant("POST", access.url, b"")
        given = as_object((self.server.call_settings | settings).get("headers"))
        return await super().exchange(messages, ingress, **settings | {"headers": granted | given})

    def _require_safe_passage(self, card: Json) -> None:
        """Nothing stands between a client stack and whatever address the card names."""
        for interface in interfaces_of(card):
            is_elsewhere = not self.deployment.agent.access.allows(interface.url)
            if (
                is_elsewhere
                and interface.binding != Binding.GRPC
                and "discovery" not in self.client.lacks
            ):
                url = quote(interface.url)
                raise Blocked(f"the card names {url}; have it name the PUBLIC_URL that it is given")

    def _interface(self, card: Json) -> Interface:
        """JSON-RPC if the agent has it, since every client does."""
        offered = {each.binding: each for each in reversed(interfaces_of(card))}
        if Binding.JSONRPC in offered:
            return offered[Binding.JSONRPC]
        if Binding.REST in offered and "rest" not in self.client.lacks:
            return offered[Binding.REST]
        if not offered:
            raise Blocked("the card declares no interface", "card/shape")
        raise Unsupported("the card declares no HTTP interface that this client can call")

    def _unless_turned_away(self, traffic: Traffic, prompt: str) -> None:
        """What the user must mend is no fault of a client."""
        for sent in traffic.sends:
            if is_denied(sent) and self.deployment.agent.access.has_credential:
                raise Blocked("the credential was not accepted", "call/admitted")
            if is_denied(sent):
                raise Blocked(f"the agent needs a credential; {GIVE_A_CREDENTIAL}")
            if sent.reply.state == State.REJECTED and prompt == DEFAULT_PROMPT:
                raise Blocked("the agent rejected our default prompt; give one that it takes")


@dataclass(frozen=True)
class TargetPair(OwnPair):
    async def exchange(
        self, messages: Sequence[Json], ingress: Sequence[Ingress] = (), **settings: object
    ) -> tuple[list[Received], list[Exchange]]:
        """A call that met a disturbance says nothing about the client, and is made again."""
        agent = self.deployment.agent
        tries: list[tuple[list[Received], list[Exchange]]] = []
        disturbed: list[Exchange] = []

        async def attempt(seconds: float) -> Exchange:
            if disturbed:
                agent.budget.spend_message_again(disturbed[-1], len(messages))
            # The proxy's timeout passes first, so that it is seen on the wire.
            limits = {
                "timeout": seconds + _GRACE_SECONDS,
                "deadline": (seconds + _GRACE_SECONDS) * (len(messages) + 1),
            }
            tries.append(await self._through_proxy(messages, seconds, settings | limits))
            exchanges = tries[-1][1] or [Exchange("POST", agent.access.url)]
            slowest = max(exchanges, key=lambda each: each.seconds)
            disturbed.append(next(filter(disturbance_in, exchanges), slowest))
            return disturbed[-1]

        # A test's own message may have effects, which the first prompt must not have.
        only_once = messages != [text_message(agent.target.prompts[0].text)]
        request = Request(str(Operation.SEND), attempt, is_message=True, only_once=only_once)
        for endpoint in agent.endpoints[:1]:
            request = endpoint.request(Operation.SEND, attempt, only_once)
        await agent.channel.persist(request)
        return tries[-1]

    async def _through_proxy(
        self, messages: Sequence[Json], seconds: float, settings: dict[str, object]
    ) -> tuple[list[Received], list[Exchange]]:
        agent, front = self.deployment.agent, self.server.front
        card_url = agent.card_url_for_clients
        proxy = CredentialProxy(agent.access, front.origin, seconds, agent.route)
        settings |= {"card_url": card_url, "authorize_url": proxy.authorize_url}
        async with self.server.in_use, front.watch(lambda _: proxy):
            turns = await converse(
                self.driver, self.client, self._url(card_url), messages, **settings
            )
        await proxy.finish()
        if proxy.error:
            raise proxy.error
        # The client saw only our own 502, which says nothing of it or of the agent's protocol.
        for exchange in proxy.exchanges:
            if exchange.fault and exchange.fault.fix:
                raise Blocked(f"the request got {exchange.describe()}")
        return turns, proxy.exchanges

    def _require_safe_passage(self, card: Json) -> None:
        if reason := self.client.lacks.get("targets"):
            raise Unsupported(f"the client {self.client.name} lacks targets: {reason}")

    def _url(self, card_url: str) -> str:
        """A client that reads no card is given the endpoint, as its caller would give it."""
        agent = self.deployment.agent
        access, endpoint = agent.access, self._interface(agent.card).url
        if "discovery" in self.client.lacks and access.allows(agent.route(endpoint)):
            return endpoint
        base, found, query = card_url.partition(CARD_PATH)
        return f"{base}/{query}" if found else access.url
