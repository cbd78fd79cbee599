"""The model of a file of briefs, with its instruction and its rubric."""

from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, field_validator, model_validator

from a2a_interop._compare.comparison import Version, content_hash
from a2a_interop._conversations import Expectation
from a2a_interop._text import quote
from a2a_interop._user_files import ONE_OR_MANY, Table, Words, first_repeated


def _number_as_text(value: Any) -> Any:
    return str(value) if type(value) is int else value


def _on_one_line(text: str) -> str:
    if not text.isprintable():
        raise ValueError("must be one line of plain text")
    return text.strip()


_Label = Annotated[Words, BeforeValidator(_number_as_text), AfterValidator(_on_one_line)]
_Phrases = Annotated[tuple[Words, ...], ONE_OR_MANY]
_Count = Annotated[int, Field(ge=1, strict=True)]
_Weight = Annotated[float, Field(ge=0, le=1000, allow_inf_nan=False, strict=True)]


class Content(Expectation):
    forbidden: _Phrases = ()

    @property
    def rules(self) -> dict[str, Any]:
        """Without defaults, so that a key which a later release adds changes no hash."""
        return self.model_dump(mode="json", exclude_defaults=True, exclude={"version", "text"})


class Weights(Table):
    length: _Weight = 1
    required: _Weight = 1
    forbidden: _Weight = 1
    structure: _Weight = 1
    citations: _Weight = 1

    @model_validator(mode="after")
    def _something_counts(self) -> Self:
        if not any(self.model_dump().values()):
            raise ValueError("all are 0, so nothing would be scored")
        return self


class Rubric(Content):
    version: _Label | None = None
    min_words: _Count | None = None
    max_words: _Count | None = None
    headings: _Phrases = ()
    min_paragraphs: _Count | None = None
    min_list_items: _Count | None = None
    min_citations: _Count | None = None
    search_tools: _Phrases = ()
    """The tools that can find a source. By default, any."""
    weights: Weights = Weights()

    @model_validator(mode="after")
    def _has_room(self) -> Self:
        if self.min_words and self.max_words and self.min_words > self.max_words:
            raise ValueError("min_words is more than max_words")
        return self


class Brief(Content):
    id: _Label
    text: Words


class Briefs(Table):
    schema_version: Literal[1] = 1
    version: _Label | None = None
    instruction: str = ""
    instruction_version: _Label | None = None
    rubric: Rubric = Rubric()
    briefs: tuple[Brief, ...] = Field(min_length=1)

    @field_validator("briefs")
    @classmethod
    def _named_apart(cls, briefs: tuple[Brief, ...]) -> Any:
        if name := first_repeated(each.id for each in briefs):
            raise ValueError(f"two have the id {quote(name)}; name them apart")
        return briefs

    def prompt(self, brief: Brief) -> str:
        return f"{brief.text.strip()}\n\n{self.instruction.strip()}".strip()

    def prompt_hash(self, brief: Brief) -> str:
        """Drafts are compared only if they share it."""
        return content_hash(self.prompt(brief), self.version, self.instruction_version)

    @property
    def versions(self) -> dict[Literal["instruction", "briefs", "rubric"], Version]:
        briefs = sorted(self.briefs, key=lambda brief: brief.id)
        texts = [(each.id, each.text.strip()) for each in briefs]
        rules = [self.rubric.rules, *(each.rules for each in briefs if each.rules.keys() != {"id"})]
        instruction = content_hash(self.instruction.strip())
        return {
            "instruction": Version(version=self.instruction_version, hash=instruction),
            "briefs": Version(version=self.version, hash=content_hash(texts)),
            "rubric": Version(version=self.rubric.version, hash=content_hash(rules)),
        }
