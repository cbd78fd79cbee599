"""A hosting platform's model, or a real nginx, before each server. Selected by --platform."""

from collections.abc import Sequence
from dataclasses import dataclass

from a2a_interop._core.case import Probe, probes
from a2a_interop._platforms.agentcore import container_checks as container
from a2a_interop._platforms.agentcore import instance_scenarios as instances
from a2a_interop._platforms.nginx import checks as proxy
from a2a_interop._platforms.nginx import scenarios as proxied
from a2a_interop._results import REFERENCE, Result
from a2a_interop._stacks.stack import StackVariant
from a2a_interop._subjects.hosting import checks as platform
from a2a_interop._subjects.hosting import scenarios as hosted
from fixtures.outcome import assert_acceptable
from fixtures.stacks import in_every_cell


@dataclass(frozen=True)
class _Hosted(Probe):
    with_reference: str | None = None
    """The role that the reference plays, where only the other side can change the verdict."""

    def applies_to(self, client: StackVariant, server: StackVariant) -> bool:
        neutral = {"client": client, "server": server}.get(self.with_reference or "")
        is_wanted = neutral is None or neutral.stack.name == REFERENCE
        return bool(server.platform) and is_wanted and super().applies_to(client, server)


def _hosted(group: Sequence[Probe], with_reference: str | None = None) -> list[Probe]:
    return [_Hosted(**vars(probe), with_reference=with_reference) for probe in group]


@in_every_cell(
    _hosted(probes(hosted.HOSTED, platform.answer)),
    _hosted(probes(proxied.COMPARED, proxy.proxy_agrees)),
    _hosted(probes(hosted.ACCESS, platform.strangers_refused), "client"),
    _hosted(probes(proxied.FLOW, proxy.stream_flows), "client"),
    _hosted(probes(instances.PINGS, container.ping, container.ping_timestamp), "client"),
    _hosted(probes(instances.PORT, container.container_port), "client"),
    _hosted(probes(instances.RESTART, container.task_survives), "client"),
    _hosted(probes(hosted.ACCESS, platform.refusal_reported), "server"),
    _hosted(probes(hosted.HOSTED, platform.session_pinned), "server"),
    _hosted(probes(list(hosted.FAILURES.values()), platform.error_kept), "server"),
    _hosted(probes(hosted.NOT_TO_BE_RETRIED, platform.no_blind_retry), "server"),
)
def test_platform(result: Result) -> None:
    assert_acceptable(result)
