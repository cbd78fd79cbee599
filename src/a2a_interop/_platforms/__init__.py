"""One folder a platform, found by its name.

Its `target.py` has a `PLATFORM`, for `check --platform`. Its `model.py` has `PROFILES`, for
`run --platform`. Its checks and proofs are found as a subject's are. `real_gateways` has neither
module, and runs the folders of gateways/.
"""

from collections.abc import Mapping
from importlib import import_module
from types import ModuleType

from a2a_interop._peers.platform import Platform
from a2a_interop._stacks.manifest import Variant
from a2a_interop._subjects.hosting.model import Profile


def _module(platform: str, name: str) -> ModuleType:
    return import_module(f"{__name__}.{platform.replace('-', '_')}.{name}")


def platform_named(name: str | None) -> Platform:
    platform: Platform = _module(name, "target").PLATFORM if name else Platform()
    return platform


def profiles_of(platform: str) -> Mapping[str, Profile]:
    profiles: Mapping[str, Profile] = _module(platform, "model").PROFILES
    return profiles


def variants_of(platform: str, agent_path: str = "") -> dict[str, Variant]:
    """Those that `run --platform` adds to a server whose agent is at that path."""
    if agent_path and getattr(_module(platform, "model"), "CALLS_ONLY_THE_ROOT", False):
        return {}
    return {
        name: Variant(description=each.description, checks=each.checks, platform=platform)
        for name, each in profiles_of(platform).items()
    }
