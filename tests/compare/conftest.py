import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import pytest
from click.testing import CliRunner

from a2a_interop._cli import main
from tests.compare import stand_ins


@dataclass
class Compared:
    code: int
    output: str
    document: dict | None

    def agent(self, name):
        return next(each for each in self.document["agents"] if each["name"] == name)

    def drafts(self, name):
        return [each for each in self.document["drafts"] if each["agent"] == name]

    def win_rate(self, name, scorer="rubric"):
        return self.agent(name)["scores"][scorer]["win_rate"]


class Bench:
    """A user's folder, with briefs.toml and a2a-interop.toml."""

    def __init__(self, servers):
        self._servers = servers
        self.briefs()

    def briefs(self, head="[rubric]\nmax_words = 5", count=2):
        tables = (f'[[briefs]]\nid = "b{n}"\ntext = "Question {n}"\n' for n in range(count))
        Path("briefs.toml").write_text(f"{head}\n{''.join(tables)}", encoding="utf-8")

    def agent(self, name, say, settings="", **options):
        agent = self._servers.enter_context(stand_ins.agent(say, **options))
        with Path("a2a-interop.toml").open("a") as file:
            file.write(f'[[targets]]\nname = "{name}"\nurl = "{agent.url}"\n{settings}\n')
        return agent

    def model(self, say):
        return self._servers.enter_context(stand_ins.model(say))

    def judge(self, say=stand_ins.prefers_longer, name="arbiter"):
        """The endpoint, and the options that name it."""
        judge = self.model(say)
        return judge, (f"--judge-url={judge.url}/v1", f"--judge-model={name}")

    def compare(self, *words, out="out", briefs="briefs.toml"):
        # In a thread, so that its event loop does not replace the session's.
        with ThreadPoolExecutor() as thread:
            words = ["compare", str(briefs), f"--out={out}", *words]
            ran = thread.submit(CliRunner().invoke, main, words, catch_exceptions=False).result()
        file = Path(out, "comparison.json")
        document = json.loads(file.read_bytes()) if file.exists() else None
        return Compared(ran.exit_code, " ".join(ran.output.split()), document)


@pytest.fixture
def bench(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("a2a_interop._compare.run.stop_on_sigterm", lambda: None)
    for name in ("OPENAI_API_KEY", "A2A_INTEROP_JUDGE_KEY", "A2A_INTEROP_MODEL_KEY"):
        monkeypatch.delenv(name, raising=False)
    with ExitStack() as servers:
        yield Bench(servers)
