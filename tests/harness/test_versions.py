"""--pin, NAME@VERSION and bisect."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from packaging.version import Version

from a2a_interop._bisect import Experiment, Status, search
from a2a_interop._runtimes.pinning import repinned
from a2a_interop._stacks.pins import Pins

ONE_CALL = ("--runtime=process", "--server=reference", "-k", "call/answer:blocking")


def test_a_pin_keeps_extras_and_latest_keeps_bounds():
    requirements = b"A2A_SDK[grpc]==0.3.26  # why\r\n\r\na2a-sdk<0.4\nuvicorn\n"

    assert repinned(requirements, Pins(latest=True)).split() == [
        *("A2A_SDK[grpc]>=0.3.26", "a2a-sdk<0.4", "uvicorn")
    ]
    assert "A2A_SDK[grpc]==0.3.1" in repinned(requirements, Pins({"a2a-sdk": "0.3.1"})).split()


def test_two_versions_stand_side_by_side(shell):
    ran = shell("run", "--client=a2a-sdk", "--client=a2a-sdk@1.2.0", *ONE_CALL)

    versions = {stack["name"]: stack["versions"] for stack in ran.document["stacks"]}
    assert (ran.code, ran.verdicts()) == (0, {"pass"})
    assert versions["a2a-sdk@1.2.0"]["a2a-sdk"] == "1.2.0" != versions["a2a-sdk"]["a2a-sdk"]


def test_versions_that_do_not_resolve_are_a_result_with_the_cause(shell):
    ran = shell("run", "--client=google-adk@2.4.0", "--client=reference", *ONE_CALL)

    assert ran.code == 3
    assert ran.verdicts(client="reference") == {"pass"}
    message = ran.results(client="google-adk@2.4.0")[0]["message"]
    assert "does not resolve with google-adk==2.4.0" in message
    assert "depends on a2a-sdk" in message


@pytest.mark.parametrize(
    ("case", "status"),
    [("", Status.BAD), ("jsonrpc 1.0", Status.GOOD), ("soap 1.0", Status.UNTESTABLE)],
)
@pytest.mark.slow
def test_bisect_watches_a_check_of_an_agent_on_one_interface(case, status, tmp_path):
    """This release ignores the version over gRPC alone."""
    check = "version/unsupported-refused"
    experiment = Experiment(
        "a2a-sdk", check, case, "reference", "a2a-sdk", "", ["--runtime=process"], tmp_path
    )

    tried = experiment.at(Version("1.1.2"))

    assert tried.status is status, tried.message


@settings(derandomize=True, database=None)
@given(st.data(), st.integers(2, 40), st.permutations([Status.GOOD, Status.BAD]))
def test_the_search_brackets_the_change(data, count, order):
    releases = [Version(f"1.{minor}") for minor in range(count)]
    change = data.draw(st.sampled_from(releases[1:]))
    broken = data.draw(st.sets(st.sampled_from(releases))) - {releases[0], releases[-1]}

    def status(release):
        return Status.UNTESTABLE if release in broken else order[release >= change]

    older, newer, skipped = search(releases, status)

    assert older < change <= newer
    assert skipped == [release for release in releases if older < release < newer]
    assert set(skipped) <= broken
