"""What every report says about a run, worked out once."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from a2a_interop._gate import ExitCode, decide
from a2a_interop._report.causes import Cause, breakdowns_of, causes_of, classes_of, shipped_name
from a2a_interop._report.cells import Cell, Cells, State, tally
from a2a_interop._results import REFERENCE, VIA, Results, Role, Side, StackInfo, Verdict
from a2a_interop._text import plural

_OUTCOMES = {
    ExitCode.SATISFIED: "passed",
    ExitCode.FAILED: "failed",
    ExitCode.INCOMPLETE: "incomplete",
    ExitCode.INTERRUPTED: "interrupted",
}
_TROUBLE = {
    State.PARTLY: "partly works",
    State.BROKEN: "is broken",
    State.ERROR: "could not be judged",
    State.UNTRIED: "was not made",
}
_PAIRS_NAMED = 2


class Overview:
    def __init__(self, results: Results) -> None:
        self.results = results
        self.run = results.run
        self.is_check = results.run.command == "check"
        self.decision = decide(results)
        self.outcome = _OUTCOMES[self.decision.code]
        self.classes = classes_of(results)
        self.cells = Cells(results.results, self.classes)
        self.causes = causes_of(results)
        self.breakdowns = breakdowns_of(results)
        self.verdicts = Counter(result.verdict for result in results.results)
        clients, servers = self._stacks("client"), self._stacks("server")
        self.stacks = clients + servers
        self.clients = [stack for stack in clients if not _is_variant(stack)]
        self.servers = [stack for stack in servers if not _is_variant(stack)]
        self.variants = [stack for stack in self.stacks if _is_variant(stack)]

    def _stacks(self, role: Role) -> list[StackInfo]:
        """Stacks on one SDK stand together; then come the reference and deployed targets."""
        stacks = {stack.name: stack for stack in self.results.stacks if stack.role == role}
        for pair in self.cells.filled:
            if (name := getattr(pair, role)) not in stacks:
                stacks[name] = StackInfo(name=name, role=role)
        sdks = list(dict.fromkeys(stack.sdk for stack in stacks.values()))
        return sorted(
            stacks.values(),
            key=lambda stack: (
                stack.url is not None,
                shipped_name(stack.name) == REFERENCE,
                sdks.index(stack.sdk),
            ),
        )

    def cells_of(self, stack: StackInfo) -> list[Cell]:
        filled = self.cells.filled.items()
        return [cell for pair, cell in filled if getattr(pair, stack.role) == stack.name]

    def agent_cell(self, agent: StackInfo) -> Cell:
        """A deployed agent, as the reference client saw it."""
        return self.cells.at(REFERENCE, agent.name)

    @property
    def title(self) -> str:
        if not self.is_check:
            return "A2A interoperability"
        if len(self.servers) == 1:
            return self.servers[0].name
        return plural(len(self.servers), "A2A agent")

    @property
    def grid_cells(self) -> list[Cell]:
        """The cells of the main grid that have results. Variants alone stand in for it."""
        clients = {stack.name for stack in self.clients}
        servers = {stack.name for stack in self.servers}
        cells = self.cells.filled.values()
        main = [
            cell for cell in cells if cell.pair.client in clients if cell.pair.server in servers
        ]
        return main or list(cells)

    @property
    def call_sentence(self) -> str:
        cells = self.grid_cells
        tried = [cell for cell in cells if cell.call is not State.UNTRIED]
        if not tried and any(server.messages_sent for server in self.servers):
            return "No plain call got far enough to be judged."
        if not tried and any(each.check == "platform/answer" for each in self.results.results):
            return "Only calls through a platform or a gateway were judged."
        if not tried:
            return "No plain call was made."
        if self.is_check and len(cells) == 1:
            return _single_call_sentence(tried[0])
        noun, preposition = ("agent", "for") if self.is_check else ("pair", "in")
        working = sum(cell.call is State.WORKS for cell in cells)
        clauses = [f"works {preposition} {working} of {plural(len(cells), noun)}"]
        for state, words in _TROUBLE.items():
            if troubled := [cell.pair for cell in cells if cell.call is state]:
                names = [pair.server if self.is_check else str(pair) for pair in troubled]
                named = f" ({', '.join(names)})" if len(cells) - working <= _PAIRS_NAMED else ""
                clauses.append(f"{words} {preposition} {len(troubled)}{named}")
        sentence = f"The call {listing(clauses)}."
        if apart := sum(cell.has_no_common_version for cell in cells):
            sentence += f" The stacks share no protocol version in {plural(apart, 'pair')}."
        return sentence

    @property
    def findings_sentence(self) -> str:
        if not self.causes:
            return "No findings."
        total = plural(len(self.causes), "finding")
        known = sum(cause.is_known for cause in self.causes)
        if known and (own := sum(cause.is_recognised for cause in self.causes)):
            new = len(self.causes) - known - own
            counts = [f"{new} new"] * bool(new) + [f"{own} known, of your own agent"]
            return f"{total}: {'; '.join(counts)}; {known} known, which the run lets pass."
        if not known and (self.is_check or any(cause.is_recognised for cause in self.causes)):
            gating = sum(cause.fails_gate for cause in self.causes)
            verb = "fail" if gating > 1 else "fails"
            if gating == len(self.causes):
                return f"{total}, which {verb} the run."
            return f"{total}, of which {gating or 'none'} {verb} the run."
        if not known:
            return f"{total}, {'all ' if self.causes[1:] else ''}new."
        if known == len(self.causes):
            return f"{total}, already known; nothing is new."
        return f"{total}: {len(self.causes) - known} new and {known} already known."

    @property
    def hops_sentence(self) -> str | None:
        """With a direct address: how the findings divide between the gateway and the agent."""
        sides = Counter(cause.example.side for cause in self.causes if cause.example.direct)
        words = {
            Side.GATEWAY: "the gateway causes",
            Side.SERVER: "the agent causes",
            Side.CLIENT: "a client causes",
            Side.PAIR: "a client and the agent together cause",
            None: "the hop is not known for",
        }
        clauses = [f"{words[side]} {sides[side]}" for side in words if sides[side]]
        return f"Of the findings, {listing(clauses)}." if clauses else None

    @property
    def ended_sentence(self) -> str | None:
        """For a run with a package that was built from a path or a git URL."""
        sources = {name: where for each in self.stacks for name, where in each.sources.items()}
        if not sources:
            return None
        built = listing([f"{name} from {where}" for name, where in sources.items()])
        ended = self.results.ended_defects
        count = (
            plural(len(ended), "known defect") if ended else "no known defect that this run tried"
        )
        return f"{built} {'end' if len(sources) > 1 else 'ends'} {count}."

    @property
    def gate_sentence(self) -> str:
        reasons = "; ".join(self.decision.reasons[:3])
        if more := len(self.decision.reasons[3:]):
            reasons += f"; and {more} more"
        return f"{self.outcome.capitalize()} (exit {self.decision.code}){reasons and ': '}{reasons}"

    @property
    def run_problems(self) -> list[str]:
        """Why the run is incomplete, beyond its `error` results."""
        if self.run.interrupted:
            return self.decision.reasons + self.results.incomplete
        if self.decision.code is ExitCode.INCOMPLETE and not self.breakdowns:
            return self.results.incomplete or self.decision.reasons[:1]
        return self.results.incomplete

    @property
    def tally(self) -> str:
        total = plural(len(self.results.results), "result")
        return f"{total}: {tally(self.verdicts)}" if self.verdicts else total

    @property
    def tested_sentence(self) -> str:
        """A feature that was declared absent is no gap."""
        tested = self.verdicts[Verdict.PASS] + self.verdicts[Verdict.FAIL]
        applicable = self.verdicts.total() - self.verdicts[Verdict.UNSUPPORTED]
        share = f" ({tested * 100 // applicable}%)" if applicable else ""
        return f"Tested {tested:,} of the {plural(applicable, 'case')} that apply{share}."

    @property
    def independence(self) -> str | None:
        """Stacks on one SDK share its bugs, so their agreement proves less than it seems to."""
        sdks = {(stack.role, stack.name): stack.sdk for stack in self.stacks}
        pairs = [
            (sdks["client", cell.pair.client], sdks["server", cell.pair.server])
            for cell in self.grid_cells
            if REFERENCE not in map(shipped_name, cell.pair)
        ]
        pairs = [pair for pair in pairs if None not in pair]
        if not pairs:
            return None
        independent = sum(client != server for client, server in pairs)
        sentence = (
            f"Leaving out the reference, {independent} of {plural(len(pairs), 'pair')} "
            f"{'is' if independent == 1 else 'are'} independent, with a different SDK at each end."
        )
        if len(shared := {sdk for pair in pairs for sdk in pair}) == 1:
            sentence += f" Every stack here speaks through {shared.pop()}."
        return sentence

    @property
    def notices(self) -> list[str]:
        """An agent that is open to anyone fails nothing, yet its owner should be told."""
        scripted = {stack.name for stack in self.stacks if stack.model == "scripted"}
        notices = (
            f"{result.server}: {result.message}" if self.servers[1:] else result.message
            for result in self.results.results
            if result.check == "auth/anonymous-refused" and result.verdict is Verdict.UNSUPPORTED
            if result.server not in scripted
        )
        return list(dict.fromkeys(notices))

    @property
    def untested(self) -> list[str]:
        """What a pass leaves open, each with the way to test it."""
        return [
            f"{f'{stack.name}: ' if self.servers[1:] else ''}{each.topic} not tested. {each.advice}"
            for stack in self.servers
            for each in stack.coverage
            if not each.tested
        ]

    @property
    def simulated(self) -> Counter[str]:
        return Counter(result.simulated for result in self.results.results if result.simulated)

    @property
    def blockers(self) -> Counter[str]:
        results = self.results.results
        return Counter(result.message for result in results if result.verdict is Verdict.BLOCKED)

    @property
    def causes_by_standing(self) -> dict[str, list[Cause]]:
        grouped = defaultdict(list)
        for cause in self.causes:
            grouped[cause.standing].append(cause)
        return grouped

    @property
    def stacks_by_sdk(self) -> dict[str, list[StackInfo]]:
        grouped = defaultdict(list)
        for stack in self.clients + self.servers:
            grouped[sdk_label(stack)].append(stack)
        return grouped


def sdk_label(stack: StackInfo) -> str:
    if stack.sdk:
        return f"on {stack.sdk}"
    if stack.url:
        return "deployed"
    return "no SDK" if shipped_name(stack.name).removeprefix(VIA) == REFERENCE else "SDK not stated"


def sent_directly(agent: StackInfo) -> str:
    """To follow the count of all its messages."""
    direct = agent.direct
    return f", {direct.messages_sent:,} of them directly to {direct.url}" if direct else ""


def listing(words: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def _is_variant(stack: StackInfo) -> bool:
    return stack.url is None and shipped_name(stack.name) != stack.name


def _single_call_sentence(cell: Cell) -> str:
    if cell.call is State.PARTLY:
        return f"The call partly works: {listing(cell.failed_calls)} fails."
    return f"The call {_TROUBLE.get(cell.call, 'works')}."
