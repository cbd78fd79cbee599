"""A known defect in Markdown, as `explain` prints it and docs/findings.md holds it."""

from collections.abc import Iterator
from pathlib import Path

from a2a_interop._defects.entries import Defect, shipped_defects
from a2a_interop._defects.sources import describe, language_of, reproduction_of, stacks_with
from a2a_interop._results import DefectClass, DefectInfo, Remedy
from a2a_interop._text import fenced

_RUNNERS = {".py": "uv run", ".java": "jbang"}
_BASES = {DefectClass.BUG: "What it breaks", DefectClass.DESIGN: "Why it is so"}


def prose(text: str) -> str:
    """One line, in which nothing outside backticks is taken for HTML, emphasis or a column."""
    pieces = " ".join(text.split()).split("`")
    pieces[::2] = [piece.replace("<", "&lt;").replace("*", r"\*") for piece in pieces[::2]]
    return "`".join(pieces).replace("|", r"\|")


def info_of(defect: Defect) -> DefectInfo:
    return describe(defect, {each.id: each for each in shipped_defects()})


def for_upstream(defect: Defect) -> str:
    """It can be pasted into an issue as it stands."""
    info, script = info_of(defect), reproduction_of(defect)
    blocks = [f"# {defect.id}", prose(info.symptom), "\n".join(facts(defect, info))]
    if script:
        blocks += ["## Reproduction", *_reproduction(script)]
    elif info.is_unconfirmed:
        blocks += ["## Reproduction", "None has been written, so this bug is unconfirmed."]
    blocks += ["## Remedy", *remedies(info)]
    return "\n\n".join(blocks)


def facts(defect: Defect, info: DefectInfo) -> Iterator[str]:
    stacks = [f"{each.part} `{each.name}`" for each in stacks_with(defect)]
    rows = {
        "Class": f"{info.kind[0].upper()}{info.kind[1:]}",
        _BASES.get(defect.class_, "Note"): prose(info.basis),
        "Cause": prose(info.cause),
        "Versions": ", ".join(f"`{package}{span}`" for package, span in info.versions.items()),
        "Stacks": ", ".join(stacks),
        "Upstream": info.upstream and f"<{info.upstream}> ({info.upstream_state})",
        "Formerly": ", ".join(f"`{each}`" for each in info.former_ids),
    }
    return (f"- **{label}:** {text}" for label, text in rows.items() if text)


def remedies(info: DefectInfo) -> Iterator[str]:
    if not info.remedies:
        yield "No remedy is known."
    for remedy in info.remedies:
        yield f"{prose(remedy.text)} {_how_it_is_tried(remedy)}"
        for snippet in remedy.code:
            if remedy.code[1:]:
                yield f"In {', '.join(f'`{name}`' for name in snippet.stacks)}:"
            yield fenced(snippet.text, snippet.language)
        yield from map(prose, remedy.side_effects)


def _how_it_is_tried(remedy: Remedy) -> str:
    variants = {"client": remedy.client_variant, "server": remedy.server_variant}
    tried = [
        f"the {role} variant `+{name}`" if name else f"the {role} as shipped"
        for role, name in variants.items()
        if name is not None
    ]
    checks = dict.fromkeys(f"`{each}`" for each in remedy.checks or [])
    scope = f", on {', '.join(checks)}" if checks else ""
    return f"(Tried by {' with '.join(tried)}{scope}.)" if tried else "(Not tried.)"


def _reproduction(script: Path) -> Iterator[str]:
    runner = _RUNNERS.get(script.suffix)
    how = f"`{runner} {script.name}`" if runner else "the command in its first line"
    yield f"Save this as `{script.name}`, and run it with {how}. Its output is at its end."
    yield fenced(script.read_text(encoding="utf-8").rstrip(), language_of(script.name))
