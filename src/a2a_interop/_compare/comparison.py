"""The model of comparison.json. Within a schema version, fields are only ever added."""

import hashlib
import json
from datetime import datetime
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from a2a_interop._results import FailureKind, Text

Scorer = Literal["rubric", "judge"]
SCORERS: tuple[Scorer, Scorer] = ("rubric", "judge")
Choice = Literal["first", "second", "tie"]
Outcome = Literal["win", "tie", "flipped", "not judged"]
Interval = tuple[float, float]
DraftKey = tuple[str, str, str, str, int]


def content_hash(*values: object) -> str:
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()[:16]


class Stored(BaseModel):
    model_config = ConfigDict(use_attribute_docstrings=True, defer_build=True, allow_inf_nan=False)


class Version(Stored):
    version: Text | None = None
    """As the file declares it."""
    hash: Text


class AskedBrief(Stored):
    id: Text
    text: Text


class Facts(Stored):
    """The agent's own word. Null is unknown."""

    model: Text | None = None
    mode: Text | None = None
    card_version: Text | None = None
    tool_calls: int | None = None
    tools: list[Text] | None = None
    """The name in each call, if it gave names."""


class RubricPart(Stored):
    name: Text
    weight: float
    score: float
    detail: Text


class Marks(Stored):
    score: float
    """From 0 to 1: the weighted mean of the parts."""
    parts: list[RubricPart]


class Draft(Stored):
    brief: Text
    agent: Text
    attempt: int = Field(1, ge=1)
    text: Text = ""
    """Empty for a failure."""
    failure_kind: FailureKind | None = None
    """Null for an answer."""
    failure: Text | None = None
    seconds: float | None = Field(None, ge=0)
    """Null if no message could be sent."""
    received: datetime
    prompt_hash: Text
    """Of the brief and the instruction, with their versions."""
    setup_hash: Text
    """Of what the agent's name stood for."""
    facts: Facts = Field(default_factory=Facts)
    rubric: Marks | None = None
    citations: int = 0
    cites_without_search: bool = False

    @property
    def key(self) -> DraftKey:
        return self.agent, self.setup_hash, self.brief, self.prompt_hash, self.attempt

    @property
    def is_answer(self) -> bool:
        return self.failure_kind is None


class Opinion(Stored):
    """One reply of the judge, which is a model."""

    request_hash: Text
    choice: Choice | None
    """Of the drafts in the order shown. Null if there was no reply that could be read."""
    reason: Text


class Judgment(Stored):
    brief: Text
    attempt: int
    agents: tuple[Text, Text]
    by: Literal["model"] = "model"
    opinions: tuple[Opinion, Opinion]
    """With the drafts in the order of `agents`, and then the other way round."""
    outcome: Outcome
    """A preference that flipped with the order counts as a tie."""
    winner: Text | None = None


class JudgeInfo(Stored):
    url: Text
    model: Text
    prompt_hash: Text


class Score(Stored):
    win_rate: float | None = None
    """From 0 to 1, over the pairs in which both answered. A tie counts half."""
    win_rate_interval: Interval | None = None
    regret: float | None = None
    """The mean distance to the best score for a brief, from 0 to 1."""
    regret_interval: Interval | None = None
    mean: float | None = None
    """Of the scores of its drafts."""
    pairs: int = 0


class Contestant(Stored):
    name: Text
    setup_hash: Text
    is_scripted: bool = False
    given_model: Text | None = None
    """The model that we started it with."""


class Standing(Contestant):
    asked: int
    answered: int
    failures: dict[FailureKind, int] = Field(default_factory=dict)
    not_asked: int = 0
    models: list[Text] = Field(default_factory=list)
    modes: list[Text] = Field(default_factory=list)
    tool_calls: int | None = None
    """In all the answers that report any count. Null if none does."""
    tool_calls_unknown: int = 0
    """The answers that report none."""
    median_seconds: float | None = None
    """Of its answers."""
    scores: dict[Scorer, Score]


class Duel(Stored):
    """Two agents under one scorer."""

    scorer: Scorer
    agents: tuple[Text, Text]
    briefs: int
    win_rate: float
    """The first agent's."""
    interval: Interval
    is_separated: bool


class Comparison(Stored):
    schema_version: Literal[1] = 1
    tool_version: Text
    written: datetime
    interrupted: bool = False
    instruction: Text = ""
    versions: dict[Literal["instruction", "briefs", "rubric"], Version]
    repeat: int = Field(1, ge=1)
    judge: JudgeInfo | None = None
    notices: list[Text] = Field(default_factory=list)
    """What a reader must know before trusting the figures."""
    conclusions: list[Text] = Field(default_factory=list)
    agents: list[Standing]
    duels: list[Duel] = Field(default_factory=list)
    briefs: list[AskedBrief]
    drafts: list[Draft]
    judgments: list[Judgment] = Field(default_factory=list)
