"""Our model of Container Apps, with each setting of its authentication."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from a2a_interop._faults.proof import Proof
from a2a_interop._platforms.container_apps import model as container_apps
from a2a_interop._subjects.hosting.staging import (
    REFUSAL_CHECKS,
    Deployed,
    behind_profile,
    set_up_well,
)
from a2a_interop._wire.protocol import CARD_PATH

_OPEN = {"platform/strangers-refused": "for a caller with no credential, got HTTP 200"}


def _app(name: str, fails: Mapping[str, str] = {}, **settings: Any) -> Proof:
    return Deployed("container-apps", partial(container_apps.app, **settings)).proof(name, fails)


PROOFS = [
    _app("Return403", action="Return403"),
    _app("RedirectToLoginPage", action="RedirectToLoginPage"),
    _app("a public card", excluded_paths=[CARD_PATH]),
    _app("not enforced", {"platform/ingress-enforced": "not switched on"}, enforced=False),
    _app("/ excluded", {"platform/ingress-enforced": "is excluded"}, excluded_paths=["/"]),
    *(
        set_up_well(f"container-apps{setting}")
        for setting in ("", "-403", "-redirect", "-public-card")
    ),
    *(
        behind_profile(f"container-apps-{setting}")("open to strangers", REFUSAL_CHECKS, _OPEN)
        for setting in ("anonymous", "not-enforced", "public-root")
    ),
]
