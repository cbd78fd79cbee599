"""What `run --platform` names: models of platforms, our gateways and the user's own."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from a2a_interop._config import Config
from a2a_interop._errors import UsageError
from a2a_interop._paths import platforms_with
from a2a_interop._platforms import variants_of
from a2a_interop._stacks.gateway import with_own
from a2a_interop._stacks.manifest import Variant
from a2a_interop._stacks.stack import Stack
from a2a_interop._text import quote
from a2a_interop._user_files import load_toml, suggestion


class ChosenPlatforms:
    def __init__(self, names: Sequence[str], config: Path | None = None) -> None:
        """Raises UsageError if one is unknown, or cannot run here."""
        models, known = platforms_with("model"), with_own(_folders_in(config)) if names else {}
        for name in known.keys() & {*models, *platforms_with("target")}:
            raise UsageError(f"a platform is called {quote(name)}; rename {known[name].folder}")
        for name in names:
            if name not in (choices := sorted([*models, *known])):
                raise UsageError(f"no platform {quote(name)}; {suggestion(name, choices)}")
        self._models = [name for name in dict.fromkeys(names) if name in models]
        self.gateways = [known[name] for name in dict.fromkeys(names) if name in known]
        for gateway in self.gateways:
            gateway.require()

    def before(self, stack: Stack) -> Stack:
        """A server gets a variant for each profile and set-up."""
        if stack.role != "server":
            return stack
        added: dict[str, Variant] = {}
        for variants in (
            *(variants_of(each, stack.manifest.path) for each in self._models),
            *(each.variants_for(stack) for each in self.gateways),
        ):
            for name in variants.keys() & {*added, *stack.variants}:
                raise UsageError(
                    f"the {stack} would have two variants called {quote(name)}; "
                    "rename your gateway or its set-up"
                )
            added |= variants
        return replace(stack, added_variants=added)


def _folders_in(config: Path | None) -> list[Path]:
    if config is None:
        return []
    return [(config.parent / each).resolve() for each in load_toml(config, Config).stacks.gateways]
