"""`run` as users meet it, on the reference stacks."""

import json
import os
import secrets
import shlex
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
REFERENCES = ("--client", "reference", "--server", "reference")
ONE_CALL = ("-k", "call/answer:blocking")
LINGERER = """
import os, pathlib, time
pathlib.Path("pid").write_text(str(os.getpid()))
time.sleep(600)
"""


def verdicts_by_case(document):
    keys = ("check", "case", "client", "server")
    return {tuple(map(each.get, keys)): each["verdict"] for each in document["results"]}


def wait_for(condition):
    deadline = time.monotonic() + 600
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.mark.slow
def test_a_bare_pytest_is_the_same_run(shell):
    options = ("--runtime=process", *REFERENCES, "-k", "card/ or version/")
    ours = shell("run", *options)
    command = [sys.executable, "-m", "pytest", "matrix", "negative_controls", "-q", *options]
    bare = subprocess.run([*command, f"--out={shell.folder / 'bare'}"], cwd=ROOT, check=False)

    theirs = json.loads((shell.folder / "bare/results.json").read_text(encoding="utf-8"))
    assert (ours.code, bare.returncode) == (0, 0)
    assert verdicts_by_case(theirs) == verdicts_by_case(ours.document)
    assert ours.verdicts() >= {"pass", "fail"}


def test_two_runs_at_once_do_not_collide(shell, runtime):
    runs = {
        out: shell.start("run", "--runtime", runtime, *REFERENCES, *ONE_CALL, "--out", out)
        for out in ("one", "two")
    }
    for out, process in runs.items():
        ran = shell.finish(process, out)
        assert (ran.code, ran.verdicts()) == (0, {"pass"}), ran.output
        assert ran.document["run"]["runtime"] == runtime


def test_a_stack_that_cannot_start_is_an_error_and_other_cells_run(shell, runtime):
    shutil.copytree(ROOT / "examples/own-client", shell.folder, dirs_exist_ok=True)
    shell.write("tiny/driver.py", "import no_such_sdk")

    ran = shell("run", "--runtime", runtime, "--client=tiny", *REFERENCES, *ONE_CALL)

    assert ran.code == 3
    assert ran.verdicts(client="reference") == {"pass"}
    [error] = ran.results(client="tiny")
    assert error["verdict"] == "error"
    assert "No module named 'no_such_sdk'" in error["message"]
    assert "driver.py" in error["log"]


def test_a_server_of_another_run_is_an_error(shell):
    shutil.copytree(ROOT / "servers/reference", shell.folder / "stale")
    source = shell.folder / "stale/server.py"
    source.write_text(f'import os\nos.environ["A2A_INTEROP_RUN"] = "old"\n{source.read_text()}')
    shell.write("a2a-interop.toml", '[stacks]\nservers = ["stale"]')

    ran = shell("run", "--runtime=process", "--client=reference", "--server=stale", *ONE_CALL)

    assert (ran.code, ran.verdicts()) == (3, {"error"})
    assert 'stale server of the run "old"' in ran.results()[0]["message"]


@pytest.mark.parametrize("interruption", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_run_ends_its_processes(shell, interruption):
    shell.write("linger.py", LINGERER)
    command = json.dumps([sys.executable, "linger.py"])
    shell.write("a2a-interop.toml", f'[[servers]]\nname = "slow"\ncommand = {command}')
    run = shell.start("run", "--runtime=process", "--client=reference", "--server=slow")
    pid_file = shell.folder / "pid"
    wait_for(lambda: pid_file.exists() and pid_file.read_text())

    run.send_signal(interruption)
    ran = shell.finish(run)

    assert ran.code == 130
    assert ran.document["run"]["interrupted"]
    with pytest.raises(ProcessLookupError):
        os.kill(int(pid_file.read_text()), 0)


@pytest.fixture
def held_run(shell, engine):
    """A run in containers that waits for a server which never answers, and its containers."""
    image = os.environ.get("A2A_INTEROP_PYTHON_IMAGE", "python:3.12-slim")
    command = f"sleep 900.{secrets.randbelow(10**9)}"
    table = f'name = "slow"\nimage = "{image}"\ncommand = "{command}"\nstart_timeout = 900'
    shell.write("a2a-interop.toml", f"[[servers]]\n{table}")
    run = shell.start("run", "--runtime=docker", *REFERENCES, "--server=slow", *ONE_CALL)
    containers = {}

    def have_all_started():
        running = engine.api.containers(filters={"label": "a2a-interop.run"})
        labels = [
            each["Labels"]["a2a-interop.run"] for each in running if each["Command"] == command
        ]
        for each in running:
            if each["Labels"]["a2a-interop.run"] in labels:
                containers["slow" if each["Command"] == command else each["Command"]] = each
        return len(containers) == 4

    wait_for(have_all_started)
    yield run, containers
    run.terminate()
    run.wait()


def test_containers_are_confined_and_an_interrupted_run_removes_them(shell, engine, held_run):
    run, containers = held_run
    ours = [each["Id"] for name, each in containers.items() if name != "slow"]
    users = {engine.api.inspect_container(each)["Config"]["User"] for each in ours}
    ports = [port for each in containers.values() for port in each["Ports"]]

    run.send_signal(signal.SIGINT)
    ran = shell.finish(run)

    assert ran.code == 130
    assert users == {"65534:65534"}
    assert {port["IP"] for port in ports if "IP" in port} == {"127.0.0.1"}
    mine = {"label": f"a2a-interop.run={ran.document['run']['id']}"}
    assert engine.containers.list(all=True, filters=mine) == []
    assert engine.networks.list(filters=mine) == []


def test_a_dead_relay_is_an_error_and_blames_no_stack(shell, engine, held_run):
    run, containers = held_run

    for name in ("python -I /app/relay.py", "slow"):
        engine.api.kill(containers[name]["Id"])
    ran = shell.finish(run)

    assert (ran.code, ran.verdicts()) == (3, {"error"})


@pytest.mark.slow
def test_shards_merge_into_the_whole_run(shell):
    options = ("--runtime=process", *REFERENCES, "--server=a2a-sdk", *ONE_CALL)
    for index in (1, 2):
        assert shell("run", *options, f"--shard={index}/2", f"--out=shard-{index}").code == 0
    whole = verdicts_by_case(shell("run", *options).document)

    assert shell("report", "shard-1").code == 3
    merged = shell("report", "shard-1", "shard-2")
    assert (merged.code, verdicts_by_case(merged.document)) == (0, whole)


def test_a_selection_of_nothing_is_incomplete(shell):
    ran = shell("run", "--runtime=process", *REFERENCES, "-k", "no-such-case")

    assert ran.code == 3
    assert "nothing was exercised" in ran.output


def test_docker_with_no_engine_is_a_usage_error_and_auto_says_what_it_chose(shell):
    environment = os.environ | {"DOCKER_HOST": f"unix://{shell.folder}/none"}

    refused = shell("run", "--runtime=docker", *REFERENCES, env=environment)
    automatic = shell("run", *REFERENCES, *ONE_CALL, env=environment)

    assert refused.code == 2
    assert "no Docker engine answers" in refused.output
    assert "runtime: process (no Docker engine answers)" in automatic.output


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        ("--client google-adc", 'did you mean "google-adk"'),
        ("--shard 3/2", "I from 1 to N"),
        ("--shard 1/99", "at most"),
        ("--pin google-adk=2.6.1", "PACKAGE==VERSION"),
        ("--pin gogle-adk==2.6.1", 'did you mean "google-adk"'),
        ("--pin a2a-sdk==1.1.2 --pin A2A_SDK==1.4.1", "NAME@VERSION"),
        ("--client reference@1", "no package"),
        ("--bearer-env TOKEN", "--target"),
        ("--target localhost:1 --bearer-env A2A_INTEROP_UNSET", "A2A_INTEROP_UNSET"),
        ("--config missing.toml", "missing.toml"),
        ("-k 'call and ('", "-k"),
    ],
)
def test_a_mistake_is_named(shell, arguments, advice):
    ran = shell("run", "--runtime=process", *shlex.split(arguments))

    assert ran.code == 2
    assert advice in " ".join(ran.output.split())
