"""Our model of Container Apps, with each setting of its authentication."""

from functools import partial
from typing import Any

from a2a_interop._platforms.container_apps import model as container_apps
from a2a_interop._subjects.hosting.staging import (
    REFUSALS,
    Deployed,
    platform_proof,
    profile_proof,
    set_up_well,
)
from a2a_interop._wire.protocol import CARD_PATH

_OPEN = {"platform/strangers-refused": "for a caller with no credential, got HTTP 200"}


def _app(**settings: Any) -> Deployed:
    return Deployed("container-apps", partial(container_apps.app, **settings))


PROOFS = [
    platform_proof("Return403", _app(action="Return403")),
    platform_proof("RedirectToLoginPage", _app(action="RedirectToLoginPage")),
    platform_proof("a public card", _app(excluded_paths=[CARD_PATH])),
    platform_proof(
        "not enforced", _app(enforced=False), {"platform/ingress-enforced": "not switched on"}
    ),
    platform_proof(
        "/ excluded", _app(excluded_paths=["/"]), {"platform/ingress-enforced": "is excluded"}
    ),
    *(
        set_up_well(f"container-apps{setting}")
        for setting in ("", "-403", "-redirect", "-public-card")
    ),
    *(
        profile_proof("open to strangers", f"container-apps-{setting}", REFUSALS, _OPEN)
        for setting in ("anonymous", "not-enforced", "public-root")
    ),
]
