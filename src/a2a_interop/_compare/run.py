"""One comparison: collects or finds the drafts, scores them, and writes the report."""

import asyncio
from collections import Counter
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path

from a2a_interop import __version__
from a2a_interop._compare import page, statements, terminal
from a2a_interop._compare.briefs import Briefs
from a2a_interop._compare.collect import WantedDraft, collect, is_final
from a2a_interop._compare.comparison import AskedBrief, Comparison, Contestant, Draft
from a2a_interop._compare.contestants import Contestants
from a2a_interop._compare.judge import Judge
from a2a_interop._compare.rubric import marked
from a2a_interop._compare.standings import ScoreTable, pairs_of, standing_of
from a2a_interop._compare.store import COMPARISON_FILE, Lineup, Store, opened
from a2a_interop._errors import HarnessError, UsageError
from a2a_interop._gate import ExitCode
from a2a_interop._peers.agent import Agent
from a2a_interop._report.folder import writing_to
from a2a_interop._runner.progress import Progress
from a2a_interop._runner.signals import stop_on_sigterm
from a2a_interop._runtimes.base import likely_cause
from a2a_interop._text import plural, quote, visible
from a2a_interop._writing import replace_files


class Run:
    def __init__(self, briefs: Briefs, judge: Judge | None, out: Path, at_once: int) -> None:
        self._briefs, self._judge, self._out, self._at_once = briefs, judge, out, at_once
        self._prompts = {each.id: briefs.prompt(each) for each in briefs.briefs}
        self.progress = Progress(self._progress_lines)
        self._notices: list[str] = []
        self._agents: dict[str, Agent] = {}
        self._left = Counter[str]()
        self._rescored: list[Draft] = []
        self._store: Store
        self._lineup: Lineup

    def ask(self, contestants: Contestants, repeat: int) -> ExitCode:
        with opened(self._out) as self._store:
            self._lineup = Lineup(agents=contestants.all, repeat=repeat)
            return self._finish(contestants)

    def rescore(self, folder: Path) -> ExitCode:
        source = Store(folder)
        if source.lineup is None:
            raise UsageError(f"--rescore: {folder} holds no comparison")
        self._lineup = source.lineup
        self._rescored = drafts = self._drafts_in(source)
        self._refuse_other_versions(source, drafts, folder)
        self._notices.append(f"The drafts are those stored in {folder}. No agent was called.")
        with opened(self._out) as self._store:
            are_there = drafts == self._drafts_in(self._store)
            opinions = (o for key, o in source.opinions.items() if key not in self._store.opinions)
            self._store.add(self._lineup, *(() if are_there else drafts), *opinions)
            return self._finish(None)

    def _refuse_other_versions(self, source: Store, drafts: Sequence[Draft], folder: Path) -> None:
        found = {each.brief for each in drafts}
        for draft in source.drafts.values():
            if draft.brief in self._prompts and draft.brief not in found:
                raise UsageError(
                    f"--rescore: the drafts for {quote(draft.brief)} in {folder} answer another "
                    "version of that brief or of the instruction. Change only the rubric, or "
                    "leave out --rescore to collect new drafts"
                )
        if not found:
            raise UsageError(f"--rescore: {folder} holds no draft for any of these briefs")
        if missing := len(self._prompts.keys() - found):
            self._notices.append(f"No draft is stored for {plural(missing, 'brief')}.")

    @property
    def _wanted(self) -> list[WantedDraft]:
        hashes = {each.id: self._briefs.prompt_hash(each) for each in self._briefs.briefs}
        return [
            WantedDraft(agent, brief, attempt, prompt, hashes[brief])
            for attempt in range(1, self._lineup.repeat + 1)
            for brief, prompt in self._prompts.items()
            for agent in self._lineup.agents
        ]

    def _drafts_in(self, store: Store) -> list[Draft]:
        return [store.drafts[each.key] for each in self._wanted if each.key in store.drafts]

    @property
    def _drafts(self) -> list[Draft]:
        return self._rescored or self._drafts_in(self._store)

    async def _collect(self, contestants: Contestants) -> None:
        stored = self._store.drafts
        final = {key for key, draft in stored.items() if is_final(draft)}
        due = [each for each in self._wanted if each.key not in final]
        if reused := len(self._wanted) - len(due):
            self._notices.append(
                f"Reused {plural(reused, 'draft')} from an earlier run in {self._out}. "
                "For new ones, choose another --out."
            )
        if others := len(stored) - len(self._drafts):
            self._notices.append(
                f"Left out {plural(others, 'stored draft')} of other versions, briefs or agents."
            )
        self._left.update(each.agent.name for each in due)
        agents = [each for each in contestants.all if self._left[each.name]]
        self.progress.say(
            f"sending {plural(len(due), 'message')} to {plural(len(agents), 'agent')}"
        )
        try:
            await contestants.start(agents)
            self._store.add(self._lineup)
            await asyncio.gather(*(self._collect_from(contestants, each, due) for each in agents))
        except HarnessError as error:
            self._notices.append(contestants.redactor.text(f"Nothing was sent: {_why(error)}."))
        finally:
            self._left.clear()
            await contestants.close()

    async def _collect_from(
        self, contestants: Contestants, contestant: Contestant, due: Sequence[WantedDraft]
    ) -> None:
        def keep(draft: Draft) -> None:
            self._store.add(draft)
            self._left[draft.agent] -= 1

        name, its_own = contestant.name, [each for each in due if each.agent is contestant]
        try:
            self._agents[name] = agent = await contestants.agent(contestant)
            reason = await collect(agent, its_own, self._at_once, keep)
        except HarnessError as error:
            reason = _why(error)
        if reason:
            missing = f"{plural(self._left[name], 'draft')} of {name} could not be collected"
            self._notices.append(contestants.redactor.text(f"{missing}: {reason}."))

    def _progress_lines(self) -> list[str]:
        lines = []
        for name, left in self._left.copy().items():
            wanted = len(self._prompts) * self._lineup.repeat
            agent = self._agents.get(name)
            trouble = (
                f", last got {agent.channel.trouble}" if agent and agent.channel.trouble else ""
            )
            lines.append(f"{name}: {wanted - left} of {wanted} drafts{trouble}")
        return [*lines, self._judge.progress] if self._judge and self._judge.progress else lines

    def _finish(self, contestants: Contestants | None) -> ExitCode:
        async def work() -> None:
            if contestants:
                await self._collect(contestants)
            if self._judge:
                pairs = pairs_of(self._drafts)
                await self._judge.consult(pairs, self._prompts, self._store, self._at_once)

        stop_on_sigterm()
        interrupted = False
        self.progress.start()
        try:
            asyncio.run(work())
        except KeyboardInterrupt:
            interrupted = True
            self._notices.append("The run was interrupted. The same command resumes it.")
        finally:
            self.progress.stop()
        self._store.add()  # Drafts that only comparison.json held must outlast it.
        comparison = self._score(interrupted)
        code = ExitCode.SATISFIED if pairs_of(comparison.drafts) else ExitCode.INCOMPLETE
        code = ExitCode.INTERRUPTED if interrupted else code
        files = {
            self._out / COMPARISON_FILE: f"{comparison.model_dump_json(indent=1)}\n",
            self._out / "report.html": page.render(comparison),
        }
        with writing_to(self._out):
            replace_files(files)
        terminal.print_summary(comparison, self._out, code)
        return code

    def _score(self, interrupted: bool) -> Comparison:
        briefs, judge, agents = self._briefs, self._judge, self._lineup.agents
        by_id = {each.id: each for each in briefs.briefs}
        drafts = [marked(each, by_id[each.brief], briefs.rubric) for each in self._drafts]
        judgments = [
            judge.judgment(pair, self._prompts[pair[0].brief], self._store)
            for pair in pairs_of(drafts)
            if judge
        ]
        tables = ScoreTable.of_rubric(drafts), ScoreTable.of_judge(judgments)
        wanted = len(by_id) * self._lineup.repeat
        comparison = Comparison(
            tool_version=__version__,
            written=datetime.now(UTC),
            interrupted=interrupted,
            instruction=briefs.instruction.strip(),
            versions=briefs.versions,
            repeat=self._lineup.repeat,
            judge=judge.info if judge else None,
            agents=[standing_of(each, drafts, wanted, tables) for each in agents],
            duels=[duel for table in tables for duel in table.duels([a.name for a in agents])],
            briefs=[AskedBrief(id=each.id, text=each.text.strip()) for each in briefs.briefs],
            drafts=drafts,
            judgments=judgments,
        )
        comparison.notices = list(map(visible, [*statements.notices(comparison), *self._notices]))
        comparison.conclusions = list(statements.conclusions(comparison))
        return comparison


def _why(error: HarnessError) -> str:
    log = error.log or ""
    cause = likely_cause(log) or log.rpartition("\n")[2]
    return f"{error}: {quote(cause, 400)}" if cause else str(error)
