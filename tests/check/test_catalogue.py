"""`list`, `explain`, the generated pages and the map of requirements all follow the registry."""

import runpy
import subprocess
import sys
import tomllib
from dataclasses import replace
from pathlib import Path

import pytest
from click.testing import CliRunner

from a2a_interop._cli import main
from a2a_interop._runner.catalogue import all_checks

ROOT = Path(__file__).parents[2]
SECTIONS = tomllib.loads((ROOT / "docs/requirements.toml").read_text(encoding="utf-8"))
ANSWERS = [answer for rules in SECTIONS.values() for answer in rules.values()]
MAPPED = {check for answer in ANSWERS if isinstance(answer, list) for check in answer}


def invoke(*words):
    return CliRunner().invoke(main, words)


def first_words(output):
    return {line.lstrip("* ").split()[0] for line in output.splitlines() if line}


def test_the_generated_pages_are_current():
    command = [sys.executable, ROOT / "scripts/write-docs", "--check"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_the_map_names_only_checks_that_exist():
    gone = sorted(MAPPED - all_checks().keys())
    assert not gone, f"in docs/requirements.toml, rename or remove {gone}"


def test_the_map_holds_every_must_check_even_one_that_was_just_added(monkeypatch):
    def judge(seen):
        """A rule that is new."""

    added = replace(all_checks()["card/shape"], id="card/added", spec="3.1.10", judge=judge)
    monkeypatch.setitem(all_checks(), added.id, added)

    page = "\n".join(runpy.run_path(str(ROOT / "scripts/write-docs"))["requirements"]())

    musts = [check.id for check in all_checks().values() if check.level == "must"]
    assert [check for check in musts if f"[`{check}`]" not in page] == []
    row = page.index("| 3.1.10 | A rule that is new. | [`card/added`]")
    assert page.rindex("| 3.1.9 |") < row < page.index("| 3.1.11 |")


def test_each_rule_has_checks_or_one_reason():
    for answer in ANSWERS:
        assert answer
        assert isinstance(answer, list) or list(answer) in (["unseen"], ["unchecked"])


def test_list_names_every_check_and_the_variants():
    stacks = {"google-adk", "a2a-sdk+compat", "reference"}
    assert all_checks().keys() | stacks <= first_words(invoke("list").output)


def test_list_keeps_to_a_family():
    listed = first_words(invoke("list", "Stream").output) & all_checks().keys()
    assert listed == {check for check in all_checks() if check.startswith("stream/")}


@pytest.mark.parametrize("typed", ["card/shape", "CARD/Shape", "shape", "card/shape:JSONRPC 1.0"])
def test_explain_takes_an_id_as_people_type_it(typed):
    result = invoke("explain", typed)
    assert (result.exit_code, result.output.splitlines()[0]) == (0, "card/shape")
    assert " ".join(all_checks()["card/shape"].fix.split()) in " ".join(result.output.split())


@pytest.mark.parametrize(
    ("words", "hint"),
    [
        (("explain", "card/shap"), 'did you mean "card/shape"?'),
        (("explain", "field-spelling"), '"card/field-spelling" or "rpc/field-spelling"'),
        (("explain", "auth"), "a2a-interop list auth"),
        (("explain", "?"), "a2a-interop list"),
        (("list", "strem"), 'did you mean "stream"?'),
    ],
)
def test_a_wrong_name_is_met_with_the_nearest(words, hint):
    result = invoke(*words)
    assert (result.exit_code, hint in result.output) == (2, True)
