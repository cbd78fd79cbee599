"""What every report says about a run, worked out once."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from functools import cached_property

from a2a_interop._gate import ExitCode, decide
from a2a_interop._report import labels, sentences
from a2a_interop._report.causes import (
    Cause,
    breakdowns_of,
    causes_of,
    classes_of,
    shipped_name,
)
from a2a_interop._report.cells import Cell, Cells
from a2a_interop._report.labels import Label, Tone, by_share, tally
from a2a_interop._report.latency import distribution
from a2a_interop._results import (
    AVAILABILITY,
    REFERENCE,
    VIA,
    Result,
    Results,
    Role,
    Side,
    StackInfo,
    Verdict,
    split_variant,
)
from a2a_interop._text import plural

_OUTCOMES = {
    ExitCode.SATISFIED: "passed",
    ExitCode.FAILED: "failed",
    ExitCode.INCOMPLETE: "incomplete",
    ExitCode.INTERRUPTED: "interrupted",
}


class Overview:
    def __init__(self, results: Results) -> None:
        self.results = results
        self.run = results.run
        self.is_check = results.run.command == "check"
        self.decision = decide(results)
        self.outcome = _OUTCOMES[self.decision.code]
        self.classes = classes_of(results)
        self._server_names = {result.server for result in results.results}
        self.cells = Cells(
            results.results,
            self.classes,
            strict=results.run.strict,
            unfinished={name for name in self._server_names if self.why_unfinished(name)},
            on_disk={each.name for each in results.stacks if each.url and "://" not in each.url},
        )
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

    def why_unfinished(self, server: str) -> list[str]:
        """A reason that names no server may be about any."""
        if self.run.interrupted:
            return self.decision.reasons
        return [
            why
            for why in self.results.incomplete
            if _names(why, server) or not any(_names(why, each) for each in self._server_names)
        ]

    def causes_in(self, cell: Cell) -> list[Cause]:
        return [cause for cause in self.causes if cell.pair in cause.pairs]

    @property
    def names_culprits(self) -> bool:
        """With one agent and one client of ours, the fault goes without saying."""
        return not self.is_check or len(self.servers) > 1

    @property
    def tone(self) -> Tone:
        """Of the run as a whole."""
        if self.decision.code is not ExitCode.SATISFIED:
            return Tone.RED if self.decision.code is ExitCode.FAILED else Tone.VIOLET
        tones = {cell.label.tone for cell in self.grid_cells}
        if not tones.isdisjoint({Tone.RED, Tone.AMBER}):
            return Tone.AMBER
        if self.causes:
            return Tone.BLUE
        return Tone.GREEN if tones == {Tone.GREEN} or self.set_up_calls else Tone.GREY

    @property
    def title(self) -> str:
        if not self.is_check:
            return "A2A interoperability"
        if len(self.servers) == 1:
            return self.servers[0].name
        return plural(len(self.servers), f"A2A {self.noun}")

    @property
    def noun(self) -> str:
        """What a cell is."""
        if not self.is_check:
            return "pair"
        return "card" if 0 < len(self.cells.on_disk) == len(self.servers) else "agent"

    @cached_property
    def grid_cells(self) -> list[Cell]:
        """The cells of the main grid that have results. Variants alone stand in for it."""
        clients = {stack.name for stack in self.clients}
        servers = {stack.name for stack in self.servers}
        cells = self.cells.filled.values()
        main = [
            cell for cell in cells if cell.pair.client in clients if cell.pair.server in servers
        ]
        return main or list(cells)

    @cached_property
    def set_ups(self) -> dict[str, list[Result]]:
        """Results by a server's variant. Behind a real gateway, a stack's own fault is left out."""
        grouped: dict[str, list[Result]] = defaultdict(list)
        servers = {stack.name: stack for stack in self.variants if stack.role == "server"}
        for result in self.results.results:
            if stack := servers.get(result.server):
                is_its_own = result.verdict is Verdict.FAIL and result.side is not Side.GATEWAY
                if not (stack.gateway and is_its_own):
                    grouped[split_variant(stack.name)[1]].append(result)
        return grouped

    @cached_property
    def set_up_calls(self) -> dict[str, Label]:
        """How the plain call went behind each platform's profile and each gateway's set-up."""
        calls = {
            name: by_share(each.verdict for each in results if each.check == "platform/answer")
            for name, results in self.set_ups.items()
        }
        return {name: call for name, call in calls.items() if call != labels.UNTRIED}

    @property
    def call_sentence(self) -> str:
        cells = self.grid_cells
        if self.is_check and cells[1:]:
            return sentences.of_agents([cell.label.word for cell in cells], self.noun)
        if self.is_check and cells and (sentence := sentences.of_one_agent(cells[0], self.noun)):
            return sentence
        if cells and all(cell.label == labels.UNREACHABLE for cell in cells):
            return "No agent could be reached."
        said = []
        if any(cell.call != labels.UNTRIED for cell in cells):
            calls = {str(cell.pair): cell.call for cell in cells}
            said.append(f"The call {sentences.shares(calls, 'pair')}.")
            if apart := sum(cell.has_no_common_version for cell in cells):
                said.append(f"The stacks share no protocol version in {plural(apart, 'pair')}.")
        if self.set_up_calls:
            shares = sentences.shares(self.set_up_calls, "set-up")
            said.append(f"Behind a platform or a gateway, the call {shares}.")
        if said:
            return " ".join(said)
        if any(server.messages_sent for server in self.servers):
            return "No plain call got far enough to be judged."
        return "No plain call was made." if cells else "Nothing was tested."

    @property
    def findings_sentence(self) -> str:
        return sentences.of_findings(self.causes, is_check=self.is_check)

    @property
    def hops_sentence(self) -> str | None:
        return sentences.of_hops(self.causes)

    @property
    def ended_sentence(self) -> str | None:
        """For a run with a package that was built from a path or a git URL."""
        sources = {name: where for each in self.stacks for name, where in each.sources.items()}
        if not sources:
            return None
        built = sentences.listing([f"{name} from {where}" for name, where in sources.items()])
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
        verb = "applies" if applicable == 1 else "apply"
        return f"Tested {tested:,} of the {plural(applicable, 'case')} that {verb}{share}."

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
        notices = defaultdict(list)
        for result in self.results.results:
            is_open = (
                result.check == "auth/anonymous-refused" and result.verdict is Verdict.UNSUPPORTED
            )
            if is_open and result.server not in scripted:
                notices[result.message].append(result.server)
        return self._of_whom(notices)

    @property
    def measurements(self) -> list[tuple[str, str]]:
        """Each under its heading. The matrix's own latencies are only plotted."""
        found = []
        for result in self.results.results:
            where = f"{result.server}: " if self.servers[1:] else ""
            latency = result.latency if result.check != "call/latency" else None
            if result.check == AVAILABILITY and result.verdict in (Verdict.PASS, Verdict.FAIL):
                found.append(("Availability", where + result.message))
            elif latency and result.verdict is Verdict.PASS:
                found.append(("Measured", where + result.message))
            if latency:
                found.append(("Latency", where + distribution(latency)))
        return found

    @property
    def untested(self) -> list[str]:
        """What a pass leaves open, each with the way to test it."""
        gaps = defaultdict(list)
        for stack in self.servers:
            for each in stack.coverage:
                if not each.tested:
                    gaps[f"{each.topic} not tested. {each.advice}"].append(stack.name)
        return self._of_whom(gaps)

    def _of_whom(self, servers_by_text: Mapping[str, list[str]]) -> list[str]:
        """Each text once, after the servers that it is about, unless those are all."""
        return [
            text if len(set(names)) == len(self.servers) else f"{sentences.some(names)}: {text}"
            for text, names in servers_by_text.items()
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


def _is_variant(stack: StackInfo) -> bool:
    return stack.url is None and shipped_name(stack.name) != stack.name


def _names(sentence: str, name: str) -> bool:
    return f" {name} " in f" {sentence} "
