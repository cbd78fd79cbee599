"""What a check and a scenario are written with."""

from a2a_interop._core.cells import Cell
from a2a_interop._core.findings import (
    Blocked,
    Disturbed,
    Finding,
    NotApplicable,
    Note,
    Remarks,
    Unsupported,
)
from a2a_interop._core.registry import INTEROP, MUST, SHOULD, Check, check
from a2a_interop._core.scenarios import (
    ADDRESS,
    ANY_AGENT,
    ANY_CARD,
    ANY_PAIR,
    BOTH_CARDS,
    BOTH_PATHS,
    CARD,
    CHAIN,
    EACH_INTERFACE,
    EXAMPLES,
    OPEN_INTERFACE,
    ORCHESTRATOR,
    REAL_CLIENT,
    SCRIPTED_PAIR,
    THOROUGH,
    Need,
    Observation,
    Order,
    Scenario,
    scenario,
    thorough,
)
