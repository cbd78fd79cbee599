"""An agent that is only its card, in a file."""

from pathlib import Path

from a2a_interop._config import Target
from a2a_interop._errors import UsageError
from a2a_interop._peers.agent import Agent
from a2a_interop._peers.discovery import Discovery, card_in
from a2a_interop._peers.platform import Platform
from a2a_interop._redaction import Redactor
from a2a_interop._reference.limits import BODY_LIMIT, JsonGauge, LimitExceeded
from a2a_interop._results import StackInfo
from a2a_interop._wire.exchange import Chunk, Exchange, Fault


class CardOnDisk(Agent):
    def __init__(self, target: Target, platform: Platform, redactor: Redactor) -> None:
        """Raises UsageError if the file cannot be read."""
        super().__init__(target, platform, redactor)
        reading = _read(target)
        card = card_in(reading.body, is_expected=True)
        self.discovery = Discovery(False, [reading], card, is_on_disk=True)

    @property
    def address(self) -> str:
        return self.target.label

    async def discover(self) -> Discovery:
        return self.discovery

    def describe(self, info: StackInfo) -> None:
        super().describe(info)
        info.messages_sent = None


def _read(target: Target) -> Exchange:
    """Within the limits of a card that is served."""
    try:
        with Path(target.name or "").open("rb") as file:
            content = file.read(BODY_LIMIT + 1)
    except OSError as error:
        advice = "give a card's file, or a URL that starts with https://"
        raise UsageError(f"{target.label}: {error.strerror}; {advice}") from None
    try:
        if len(content) > BODY_LIMIT:
            raise LimitExceeded(f"a file of more than {BODY_LIMIT:,} bytes")
        JsonGauge().admit(content)
    except LimitExceeded as excess:
        return Exchange("READ", target.label, fault=Fault("protocol", str(excess)))
    return Exchange("READ", target.label, chunks=[Chunk(0, content)])
