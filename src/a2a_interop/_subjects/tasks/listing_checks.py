"""ListTasks: filters, order and pages."""

from a2a_interop._core import INTEROP, MUST, SHOULD, Blocked, Finding, Remarks, check
from a2a_interop._subjects.calls.readability import state_of, updated_at, violations_of
from a2a_interop._subjects.findings import has_code, unexpected, unless_unproven
from a2a_interop._subjects.tasks.listing_scenarios import (
    FAR_FUTURE,
    Listing,
    listing,
    long_listing,
    tasks_in,
)
from a2a_interop._text import plural
from a2a_interop._wire.lenient import Json, as_objects, as_text
from a2a_interop._wire.protocol import ErrorCode
from a2a_interop._wire.refusals import is_crash, is_denied, is_error
from a2a_interop._wire.schema import Kind


@check("task/list", on=listing, level=MUST, spec="3.1.4")
def answers(seen: Listing) -> Remarks:
    """ListTasks answers, with each of its parameters.

    An agent that refuses it with UnsupportedOperationError, or to this caller, blocks the check.

    Fix: Implement ListTasks, which every agent of protocol 1.0 offers.
    """
    plain = seen.plain
    if is_denied(plain) or has_code(plain, ErrorCode.UNSUPPORTED_OPERATION):
        raise Blocked(f"the agent declines to list tasks: {plain.describe()}")
    if not plain.succeeded:
        yield unexpected("a list of tasks", plain)
    for name, outcome in [*seen.variants.items(), *(("pages", page) for page in seen.pages)]:
        if not outcome.succeeded and not is_error(outcome, ErrorCode.UNSUPPORTED_OPERATION):
            yield unexpected(f"ListTasks to work with {name}", outcome)


def _listed(seen: Listing) -> list[Json]:
    if not seen.plain.succeeded:
        raise Blocked("ListTasks gave no list", answers.id if not is_denied(seen.plain) else None)
    if any(each.kind in (Kind.SPELLING, Kind.DIALECT) for each in violations_of(seen.plain)):
        raise Blocked("the list cannot be read")
    if not (tasks := tasks_in(seen.plain)):
        raise Blocked("the agent listed no task", complete.id if seen.ours else None)
    return tasks


def _is_unfiltered(seen: Listing) -> bool:
    return any(task.get("contextId") not in (None, seen.context_id) for task in _listed(seen))


@check("task/list-complete", on=[listing, long_listing], level=SHOULD, spec="3.1.4")
def complete(seen: Listing) -> Remarks:
    """ListTasks holds each task of a context that GetTask gives to the same caller.

    Fix: List the same tasks that GetTask gives to this caller.
    """
    if not seen.ours:
        raise Blocked("the agent keeps no task of ours to list")
    if not seen.plain.succeeded or tasks_in(seen.plain):
        _listed(seen)
    listed = {as_text(task.get("id")) for task in tasks_in(seen.plain)}
    if (missing := seen.ours.keys() - listed) and not seen.plain.result.get("nextPageToken"):
        expected = f"expected the {plural(len(seen.ours), 'task')} of our context in the list"
        yield Finding(f"{expected}, and it lacks {len(missing)}", [seen.plain.exchange])


@check("task/list-filters", on=listing, level=MUST, spec="3.1.4")
def filters(seen: Listing) -> Remarks:
    """ListTasks gives only the tasks that it was asked for.

    Fix: Apply contextId, status and statusTimestampAfter to the list.
    """
    variants = (seen.variants.get(name) for name in ("status", "statusTimestampAfter"))
    is_shown = all(outcome and outcome.succeeded for outcome in variants)
    unproven = None if is_shown else Blocked("ListTasks did not take every filter")
    return unless_unproven(_tasks_not_asked_for(seen), unproven)


def _tasks_not_asked_for(seen: Listing) -> Remarks:
    if _is_unfiltered(seen):
        yield Finding("expected only our context's tasks, got others too", [seen.plain.exchange])
    asked = seen.state_asked
    for name, expected, is_wrong in (
        ("status", f"only tasks in {asked}", lambda t: state_of(t) != asked),
        ("statusTimestampAfter", f"no task updated after {FAR_FUTURE}", updated_at),
    ):
        outcome = seen.variants.get(name)
        if outcome and (wrong := sum(bool(is_wrong(task)) for task in tasks_in(outcome))):
            got = f"got {plural(wrong, 'task')} against that"
            yield Finding(f"expected {expected}, {got}", [outcome.exchange])


@check("task/list-artifacts", on=listing, level=MUST, spec="3.1.4")
def artifacts(seen: Listing) -> Remarks:
    """Listed tasks have an artifacts field only when includeArtifacts asks for it.

    That they have one when it does is a `should`.

    Fix: Leave the artifacts field out of listed tasks unless includeArtifacts is true.
    """
    if any("artifacts" in task for task in _listed(seen)):
        message = "expected no artifacts field without includeArtifacts, got one"
        yield Finding(message, [seen.plain.exchange])
    asked = seen.variants.get("includeArtifacts")
    for task in tasks_in(asked) if asked else ():
        known = seen.ours.get(as_text(task.get("id")), {})
        if asked and known.get("artifacts") and not as_objects(task.get("artifacts")):
            message = "expected artifacts with includeArtifacts, got none"
            yield Finding(message, [asked.exchange], level=SHOULD)


@check("task/list-order", on=[listing, long_listing], level=MUST, spec="3.1.4")
def order(seen: Listing) -> Remarks:
    """ListTasks gives the most recently updated task first.

    Fix: Sort tasks by the time of their status, the latest first.
    """
    times = list(filter(None, map(updated_at, _listed(seen))))
    if len(times) < 2:
        raise Blocked("the list holds fewer than two tasks with a timestamp")
    if times != sorted(times, reverse=True):
        yield Finding("expected the latest task first, got an older one", [seen.plain.exchange])


@check("task/list-pages", on=[listing, long_listing], level=MUST, spec="3.1.4")
def pages(seen: Listing) -> Remarks:
    """Pages keep to pageSize, and their tokens lead through each task once.

    Fix: Cut the list at pageSize, and give a nextPageToken that resumes after the last task.
    """
    everything = [as_text(task.get("id")) for task in _listed(seen)]
    if _is_unfiltered(seen):
        raise Blocked("the list is not confined to our context", filters.id)
    if not seen.pages or not all(page.succeeded for page in seen.pages):
        raise Blocked("a page could not be fetched", answers.id)
    exchanges = [page.exchange for page in seen.pages[:2]]
    paged = [as_text(task.get("id")) for page in seen.pages for task in tasks_in(page)]
    total = seen.pages[0].result.get("totalSize")
    if (largest := max(len(tasks_in(page)) for page in seen.pages)) > seen.page_size:
        expected = f"at most {plural(seen.page_size, 'task')} with a pageSize of {seen.page_size}"
        yield Finding(f"expected {expected}, got {largest}", exchanges[:1])
    elif len(set(paged)) < len(paged):
        yield Finding("expected the next page to go on, got the same task again", exchanges)
    elif "nextPageToken" not in seen.pages[0].result and len(everything) > seen.page_size:
        raise Blocked("the first page has no nextPageToken", "rpc/result-shape")
    elif not seen.pages[-1].result.get("nextPageToken") and len(paged) < len(everything):
        message = f"expected the pages to hold {plural(len(everything), 'task')}, got {len(paged)}"
        yield Finding(message, exchanges)
    elif isinstance(total, int) and total < len(paged):
        yield Finding(f"expected a totalSize of {len(paged)}, got {total}", exchanges[:1])


@check("task/list-token", on=listing, level=INTEROP, spec="3.3.2")
def token(seen: Listing) -> Remarks:
    """A page token that the agent never gave is refused.

    A caller whose token has expired or was cut short would get the first page again, and loop. An
    empty page only ends its list early, so that is a `should`.

    Fix: Answer a pageToken that you cannot read with -32602, 400 or INVALID_ARGUMENT.
    """
    _listed(seen)
    outcome = seen.with_made_up_token
    if outcome is None or outcome.fault or is_crash(outcome):
        raise Blocked("a made-up page token crashes the agent", "rpc/out-of-range")
    if outcome.succeeded:
        expected = "expected an error for a page token that the agent never gave"
        got = f"a page of {plural(len(tasks_in(outcome)), 'task')}"
        level = None if tasks_in(outcome) else SHOULD
        yield Finding(f"{expected}, got {got}", [outcome.exchange], level=level)
