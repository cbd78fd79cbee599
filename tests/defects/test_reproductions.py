"""Runs each reproduction as a maintainer would, in a folder that holds nothing of ours."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from uv import find_uv_bin

from a2a_interop._defects.sources import REPRODUCTIONS, our_stacks
from a2a_interop._runtimes.process_build import cache_root
from a2a_interop._stacks.gateway import shipped_gateways
from a2a_interop._stacks.stack import LOCK

each_script = pytest.mark.parametrize(
    "script",
    [path for path in sorted(REPRODUCTIONS.glob("*/*")) if path.is_file()],
    ids=lambda path: path.stem,
)
RECORD = re.compile(r"^(?:#|//) Output:\n(?:#|//) (expected: .+)\n(?:#|//) (got: .+)\n\Z", re.M)
POM = """<project><modelVersion>4.0.0</modelVersion>
<groupId>r</groupId><artifactId>r</artifactId><version>1</version>
<dependencies>{}</dependencies></project>"""
DEPENDENCY = (
    "<dependency><groupId>{}</groupId><artifactId>{}</artifactId><version>{}</version></dependency>"
)
# Each folder would otherwise compile the SDK anew.
CARGO = {
    "CARGO_BUILD_BUILD_DIR": str(cache_root() / "stacks" / "cargo"),
    "CARGO_PROFILE_DEV_DEBUG": "false",
    "CARGO_INCREMENTAL": "0",
}


def run(command, folder):
    outside = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    ran = subprocess.run(
        command, cwd=folder, env=outside | CARGO, capture_output=True, text=True, timeout=600
    )
    assert ran.returncode == 0, ran.stdout + ran.stderr
    return ran.stdout


def java_command(script: Path):
    """What JBang does with the //DEPS lines."""
    found = re.findall(r"(?m)^//DEPS (\S+):(\S+):(\S+)$", script.read_text(encoding="utf-8"))
    pom = POM.format("".join(DEPENDENCY.format(*each) for each in found))
    (script.parent / "pom.xml").write_text(pom)
    run(["mvn", "-q", "-B", "dependency:build-classpath", "-Dmdep.outputFile=cp"], script.parent)
    return ["java", "-cp", (script.parent / "cp").read_text(), script.name]


def command_for(script):
    if script.suffix == ".py":
        return [find_uv_bin(), "run", "--quiet", script.name]
    if script.suffix == ".java":
        return java_command(script)
    [line] = re.findall(r"\A// Run: (.+)", script.read_text(encoding="utf-8"))
    return ["sh", "-c", line]


@each_script
def test_it_records_a_difference_and_uses_nothing_of_ours(script):
    source = script.read_text(encoding="utf-8")
    expected, got = RECORD.search(source).groups()

    assert expected.removeprefix("expected:") != got.removeprefix("got:")
    assert not re.search(r"a2a_interop|\bkit\b", source)


@each_script
def test_its_pins_are_those_of_its_stack(script):
    source = script.read_text(encoding="utf-8")
    stack = next(
        each for each in (*our_stacks(), *shipped_gateways()) if each.name == script.parent.name
    )
    if script.suffix == ".py":
        header = re.search(r"(?s)# dependencies = \[(.*?)\]\n# (?:///|\w|\[)", source)[1]
        pins = [Requirement(each) for each in re.findall(r'"([^"]+==[^"]+)"', header)]
        lock = stack.files[LOCK].decode()
        assert pins and all(f"\n{each.name}{each.specifier} " in f"\n{lock}" for each in pins)
    else:
        versions = re.findall(r"a2a\S*[@:][v=]?(\d[\w.-]*)", source.partition("\n\n")[0])
        # In any language, a manifest or a lock has the version soon after the package's name.
        files = b"".join(stack.files.values()).decode()
        assert versions
        assert all(re.search(rf"(?s)a2a.{{,80}}{re.escape(each)}\b", files) for each in versions)


@pytest.mark.slow
@each_script
def test_it_prints_what_it_records(script, tmp_path):
    copy = Path(shutil.copy(script, tmp_path))

    printed = run(command_for(copy), tmp_path).splitlines()

    assert printed[-2:] == list(RECORD.search(script.read_text(encoding="utf-8")).groups())
