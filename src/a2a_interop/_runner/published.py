"""The two tables that xbill9/multicloud-a2a-subagent published, from a run on one machine."""

import asyncio
from itertools import product
from pathlib import Path

from a2a_interop._core import Cell
from a2a_interop._core.case import Case
from a2a_interop._results import Results
from a2a_interop._runner.plan import Plan
from a2a_interop._runner.run import MatrixRun
from a2a_interop._stacks.pins import Pins
from a2a_interop._subjects.calls.checks import answer
from a2a_interop._subjects.calls.scenarios import PLAIN

PINS = {
    "a2a-sdk": "1.1.2",
    "google-adk": "2.6.1",
    "agent-framework-a2a": "1.0.0b260730",
    "agent-framework-core": "1.13.0",
}
CLIENTS = ("a2a-sdk+rewrite-card", "agent-framework", "google-adk")
TABLES = {
    "On loopback": ("a2a-sdk", "agent-framework", "google-adk"),
    "As deployed, where ADK's card names its bind address": (
        *("a2a-sdk", "agent-framework", "google-adk+bind-address"),
    ),
}


def reproduce(runtime: str, out: Path) -> Results:
    servers = list(dict.fromkeys(name for names in TABLES.values() for name in names))
    plan = Plan(out, runtime, CLIENTS, servers, pins=Pins(PINS))
    plan.validate()
    find = plan.catalogue.find
    cases = [
        Case(answer, (PLAIN[0],), Cell(find("client", client), find("server", server)))
        for client, server in product(CLIENTS, servers)
    ]
    run = MatrixRun(plan, cases)
    asyncio.run(run.runner.run())
    results = run.conclude(interrupted=False)
    for result in results.results:
        result.rerun = result.rerun and "a2a-interop reproduce"
    return results
