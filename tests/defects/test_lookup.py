"""`explain` and `list defects`, with what a user has at hand."""

from pathlib import Path

import pytest
from click.testing import CliRunner

from a2a_interop._cli import main
from a2a_interop._defects.entries import shipped_defects
from a2a_interop._defects.lookup import by_error, by_id
from a2a_interop._defects.sources import reproduction_of
from tests.report.samples import cli

RELEASED_IDS = Path(__file__).with_name("released_ids.txt").read_text().split()


def test_every_released_id_resolves():
    assert [name for name in RELEASED_IDS if by_id(name) is None] == []


@pytest.mark.parametrize("typed", ["nginx-drops-version-header", " Gateway_Drops_Version_Header\n"])
def test_a_merged_id_leads_to_its_entry(typed):
    assert cli("explain", typed).output.startswith("# gateway-drops-version-header\n")


def test_a_withdrawn_id_says_why():
    ran = cli("explain", "a2a-sdk-legacy-version-error-code")

    assert (ran.exit_code, "was withdrawn" in ran.output) == (0, True)


def test_a_bug_is_printed_with_its_whole_script():
    for defect in filter(reproduction_of, shipped_defects()):
        script = reproduction_of(defect).read_text(encoding="utf-8")

        assert script.strip().expandtabs(4) in cli("explain", defect.id).output


@pytest.mark.parametrize(
    ("pasted", "name"),
    [
        (
            "a2a.utils.errors.VersionNotSupportedError: A2A version '0.3' is not supported by\r\n"
            "  this handler. Expected version '1.0'.",
            "gateway-drops-version-header",
        ),
        (
            '{"code":-32009,"message":"A2A version \'0.3\' is not supported by this handler."}',
            "gateway-drops-version-header",
        ),
        (
            "ERROR 2026-03-01 run 9b2f61c4-11aa: Failed to initialize remote A2A agent billing: "
            "Agent card RPC URL must have the same origin as the location the card was fetched "
            "from (https://billing.example.com/.well-known/agent-card.json): http://10.0.3.7:8001",
            "google-adk-refuses-another-origin",
        ),
        (
            "Agent card RPC URL must use https, or http on a loopback host: http://0.0.0.0:8080",
            "card-names-bind-address",
        ),
        (
            "Agent card RPC URL must use https, or http on a loopback host: agents.example:50051",
            "google-adk-refuses-a-card-with-grpc",
        ),
        ("task is already set", "a2a-sdk-0.3-refuses-a-second-task-event"),
    ],
)
def test_a_pasted_error_finds_its_defect(pasted, name):
    assert name in [each.id for each in by_error(pasted)[:3]]
    assert name in cli("explain", pasted).output
    assert name in cli("explain", *pasted.split()).output
    assert name in CliRunner().invoke(main, ["explain", "-"], input=pasted).output


def test_each_error_of_an_entry_finds_that_entry():
    for defect in shipped_defects():
        for error in defect.errors:
            assert defect in by_error(error.replace("...", "https://a.example/b")), error


@pytest.mark.parametrize(
    "text", ["ValueError: invalid literal for int()", "the agent is slow", "timeout: no reply came"]
)
def test_another_error_finds_none(text):
    ran = cli("explain", text)

    assert (ran.exit_code, "no known defect" in ran.output) == (2, True)


def test_a_whole_log_is_refused():
    assert "give the error alone" in cli("explain", "word " * 30_000).output


def listed(*words):
    lines = cli("list", "defects", *words).output.splitlines()
    return {line.partition(" ")[0] for line in lines} & {each.id for each in shipped_defects()}


def test_list_keeps_to_a_stack_and_the_sdk_under_it():
    of_adk = listed("Google-ADK")

    assert len(listed()) == len(shipped_defects())
    assert {"google-adk-refuses-another-origin", "a2a-sdk-card-has-no-max-age"} <= of_adk
    assert not [each for each in of_adk if each.startswith(("a2a-sdk-0.3", "agent-framework"))]
    assert 'did you mean "google-adk"' in cli("list", "defects", "googleadk").output
