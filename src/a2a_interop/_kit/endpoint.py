"""The OpenAI-compatible endpoint that a server may be given in place of the script."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Self


@dataclass(frozen=True)
class Endpoint:
    url: str
    model: str
    key: str = field(repr=False)

    @classmethod
    def from_environment(cls) -> Self | None:
        url, model, key = (
            os.environ.get(f"A2A_INTEROP_MODEL_{name}", "") for name in ("URL", "NAME", "KEY")
        )
        if bool(url) != bool(model):
            raise SystemExit("Set both A2A_INTEROP_MODEL_URL and A2A_INTEROP_MODEL_NAME.")
        # Without a key, OpenAI's client would refuse to start, or send OPENAI_API_KEY there.
        return cls(url, model, key or "none") if url else None


def model_report(real_model: str | None, tool_calls: Iterable[str]) -> dict[str, Any]:
    """What a server says of one answer, in metadata."""
    mode = "real" if real_model else "scripted"
    return {"model": real_model or "scripted", "mode": mode, "tool_calls": list(tool_calls)}
