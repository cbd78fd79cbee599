"""Made-up results for testing the renderers."""

import io
import shutil
from datetime import UTC, datetime

from click.testing import CliRunner
from rich.console import Console

from a2a_interop._cli import main
from a2a_interop._report.overview import Overview
from a2a_interop._report.terminal import print_summary
from a2a_interop._results import Result, Results, RunInfo, StackInfo

CHROMIUM = next(
    filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
)
HOSTILE = (
    "</script></style></title></pre>\"'><img src=x onerror=alert(1)><script>alert(2)</script>"
    "\x1b[2J\x1b]0;title\x07\x00\r\u202e\ud800 ]]> <!-- [red]x[/red] {{ 7*7 }} ``` | "
    "[a](javascript:alert(3)) ![b](http://localhost/b) **c** @someone #1 www.example.com"
    "\n::error::forged\n\n# heading ##[error]forged %0A"
)


def result(check="call/answer", verdict="pass", client="a", server="b", **fields):
    defaults = {"level": "interop", "message": f"{check} says {verdict}"}
    if verdict == "fail":
        defaults |= {"side": "server", "failure_kind": "content"}
    return Result(check=check, verdict=verdict, client=client, server=server, **defaults | fields)


def calls(client="a", server="b", blocking="pass", streaming="pass"):
    return [
        result(verdict=blocking, client=client, server=server, case="blocking"),
        result(verdict=streaming, client=client, server=server, case="streaming"),
    ]


def stack(name, role, **fields):
    return StackInfo(name=name, role=role, **fields)


def run_of(results, stacks=(), run=None, **fields):
    defaults = {"id": "r1", "command": "run", "runtime": "process", "tool_version": "0.1.0"}
    info = RunInfo(started=datetime(2026, 1, 2, tzinfo=UTC), **defaults | (run or {}))
    return Results(schema_version=1, run=info, stacks=list(stacks), results=results, **fields)


def conformance_run():
    """One server, with a check of each kind that the conformance table counts or leaves out."""
    verdicts = {
        "call/responds": ["pass"],
        "task/cancel": ["pass", "blocked"],
        "task/not-found": ["pass", "fail"],
        "task/list": ["unsupported", "error"],
        "task/advised": ["fail"],
        "task/of-a-pair": ["fail"],
    }
    checks = [
        {"id": check, "spec": "1", "summary": "", "fix": ""}
        | {"level": "should" if check == "task/advised" else "must"}
        | {"subject": f"{check[:4]}s", "any_agent": check != "task/of-a-pair"}
        for check in verdicts
    ]
    results = [
        result(check["id"], verdict, "reference", case=case, level=check["level"])
        for check in checks
        for case, verdict in zip(["JSONRPC 1.0", "GRPC 1.0"], verdicts[check["id"]], strict=False)
    ]
    is_open = result("auth/anonymous-refused", "unsupported", "reference", message="open to anyone")
    return run_of([*results, is_open], [stack("b", "server", model="scripted")], checks=checks)


def hostile_run(command="run"):
    """Markup and terminal escapes in every field that holds free text."""
    text, variant = HOSTILE, f"a+{HOSTILE}"
    exchange = dict.fromkeys(["method", "url", "request_body", "fault", "command"], text) | {
        "status": 200,
        "request_headers": {text: text},
        "response_headers": {text: text},
        "response": [{"seconds": 0.01, "text": text}],
    }
    fields = ["case", "message", "binding", "expected", "received", "simulated", "log", "rerun"]
    everything = dict.fromkeys(fields, text) | {
        "client": "reference" if command == "check" else text,
        "server": text,
        "exchanges": [exchange],
        "carriers": ["artifact"],
        "latency": {"first_ms": 9, "warm_ms": [0, 2]},
    }
    trial = {"text": text, "client": variant, "server": text, "verdict": "fail", "message": text}
    facts = {"description": text, "sdk": text, "versions": {text: text}, "model": text}
    facts["sources"] = {text: text}
    snippet = {"stacks": [text], "language": text, "text": text}
    results = [
        result("call/responds", "fail", **everything),
        result("card/shape", "fail", known="defect", recognised=True, **everything),
        result("carrier/map", "fail", known="defect", remedies=[trial], **everything),
        result("task/get", "error", **everything),
        result("task/list", "blocked", **everything),
        result("auth/anonymous-refused", "unsupported", **everything),
        result("carrier/read", "fail", text, "reference", case=f"status {text}"),
        result("carrier/read", "pass", text, "reference", case="status"),
        result(client=variant, server=text),
    ]
    return run_of(
        results,
        [
            stack(text, "client", **facts),
            stack(variant, "client", **facts),
            stack(text, "server", url=text, **facts),
        ],
        run={"command": command, "runtime_reason": text, "selection": [text]},
        checks=[
            {"id": "call/responds", "level": "must", "spec": "1", "summary": text, "fix": text}
            | {"subject": text, "any_agent": True}
        ],
        defects=[
            {"id": "defect", "symptom": text, "cause": text, "upstream": "javascript:alert(4)"}
            | {"class": "bug", "basis": text, "versions": {text: text}, "former_ids": [text]}
            | {"upstream_status": "fixed", "fixed_in": text, "reproduction": text}
            | {"remedies": [{"text": text, "code": [snippet], "brings": {text: text}}]}
        ],
        ended_defects=[{"id": text, "symptom": text, "passing": 1, "failing": 1}],
        stale_defects=[text],
        incomplete=[text],
    )


def summary_of(results, out=None, **console):
    file = console.pop("file", None) or io.StringIO()
    print_summary(Overview(results), out, Console(file=file, **{"width": 80} | console))
    file.seek(0)
    return file.read()


def saved(path, results):
    path.write_text(results.model_dump_json(), encoding="utf-8")
    return path


def cli(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
