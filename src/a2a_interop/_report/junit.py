"""junit.xml. Only what fails the gate is a failure, so a CI tab agrees with the exit code."""

from collections import defaultdict
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from a2a_interop._gate import fails_gate
from a2a_interop._report.overview import Overview
from a2a_interop._results import ACCEPTED, Result, Verdict
from a2a_interop._text import visible

_COUNTED = {"failures": "failure", "errors": "error", "skipped": "skipped"}


def render(overview: Overview) -> str:
    cases = defaultdict(list)
    for result in overview.results.results:
        suite = f"{result.client} -> {result.server}"
        cases[suite].append(_case(suite, result, strict=overview.run.strict))
    if run_cases := _run_cases(overview):
        cases["run"] = run_cases
    root = Element("testsuites", name="a2a-interop", time=f"{overview.run.seconds:.3f}")
    for name, members in cases.items():
        SubElement(root, "testsuite", _counts(members), name=name).extend(members)
    root.attrib |= _counts([case for members in cases.values() for case in members])
    indent(root)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{visible(tostring(root, "unicode"))}\n'


def _case(suite: str, result: Result, *, strict: bool) -> Element:
    name = f"{result.check}[{result.case}]" if result.case else result.check
    case = Element("testcase", classname=suite, name=name)
    if result.verdict is Verdict.ERROR:
        SubElement(case, "error", message=result.message).text = _details(result)
    elif fails_gate(result, strict=strict):
        kind = result.failure_kind or "failure"
        SubElement(case, "failure", message=result.message, type=kind).text = _details(result)
    elif result.verdict is Verdict.FAIL:
        SubElement(case, "skipped", message=f"{_excuse(result)}: {result.message}")
    elif result.verdict is not Verdict.PASS:
        SubElement(case, "skipped", message=f"{result.verdict}: {result.message}")
    return case


def _excuse(failure: Result) -> str:
    if failure.known and failure.is_excused:
        return "accepted" if failure.known.startswith(ACCEPTED) else f"known defect {failure.known}"
    return failure.tolerated or "fails a SHOULD"


def _details(result: Result) -> str:
    fields = ("level", "side", "known", "expected", "received", "simulated", "rerun", "log")
    lines = [f"{field}: {value}" for field in fields if (value := getattr(result, field))]
    return "\n".join([result.message, *result.details, *lines])


def _run_cases(overview: Overview) -> list[Element]:
    """What fails the gate without being a result."""
    problems = [("stale known defect", "failure", why) for why in overview.results.stale_defects]
    problems += [(overview.outcome, "error", why) for why in overview.run_problems]
    cases = []
    for number, (name, tag, message) in enumerate(problems, 1):
        cases.append(Element("testcase", classname="run", name=f"{name} ({number})"))
        SubElement(cases[-1], tag, message=message)
    return cases


def _counts(cases: list[Element]) -> dict[str, str]:
    tags = [outcome.tag for case in cases for outcome in case]
    return {"tests": str(len(cases))} | {key: str(tags.count(tag)) for key, tag in _COUNTED.items()}
