"""One run of `a2a-interop check`, from targets to the published report."""

import asyncio
import time
import uuid
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path

from a2a_interop import __version__
from a2a_interop._accepted import load_accepted
from a2a_interop._config import Target
from a2a_interop._core.check import REGISTRY
from a2a_interop._errors import UsageError
from a2a_interop._gate import ExitCode
from a2a_interop._known import KnownDefects
from a2a_interop._report import publish
from a2a_interop._results import REFERENCE, SCHEMA_VERSION, Results, RunInfo, StackInfo
from a2a_interop._runner.catalogue import all_checks
from a2a_interop._runner.inspection import Inspection, run_all


def check_and_publish(
    targets: Sequence[Target], out: Path, *, strict: bool, accepted: Path | None = None
) -> ExitCode:
    known = KnownDefects(load_accepted(accepted))
    inspections = [Inspection(target) for target in targets]
    try:
        # Before any message is paid for.
        out.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise UsageError(f"cannot write the report to {out}: {error.strerror}") from None
    run = RunInfo(
        id=uuid.uuid4().hex[:12],
        command="check",
        runtime="none",
        tool_version=__version__,
        started=datetime.now(UTC),
        strict=strict,
    )
    started = time.perf_counter()
    try:
        asyncio.run(run_all(inspections))
    except KeyboardInterrupt:
        run.interrupted = True
    run.seconds = round(time.perf_counter() - started, 3)
    results = _results_of(run, inspections)
    if known.defects:
        known.account_for(results, all_checks())
    return publish(results, out)


def _results_of(run: RunInfo, inspections: Sequence[Inspection]) -> Results:
    results = [result for inspection in inspections for result in inspection.results]
    client = StackInfo(name=REFERENCE, role="client", versions={"a2a-interop": __version__})
    return Results(
        schema_version=SCHEMA_VERSION,
        run=run,
        stacks=[client, *(inspection.stack for inspection in inspections)],
        checks=[REGISTRY[name].info for name in dict.fromkeys(each.check for each in results)],
        incomplete=[reason for inspection in inspections for reason in inspection.incomplete],
        results=results,
    )
