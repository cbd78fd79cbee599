"""What our stacks, gateways and reproductions hold on a defect: its place, proof and remedies."""

import re
from collections.abc import Iterator, Mapping
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path
from textwrap import dedent

from a2a_interop._defects.entries import ANY, Defect, RemedyEntry, Signature, is_among, is_within
from a2a_interop._paths import SUITE_ROOT
from a2a_interop._results import (
    ANSWER,
    REFERENCE,
    DefectInfo,
    Remedy,
    Role,
    Side,
    Snippet,
    split_variant,
)
from a2a_interop._stacks.catalogue import shipped_stacks
from a2a_interop._stacks.gateway import TEMPLATE, Gateway, Site, shipped_gateways
from a2a_interop._stacks.middles import middles_of
from a2a_interop._stacks.pins import locked_versions
from a2a_interop._stacks.stack import LOCK, Stack

REPRODUCTIONS = SUITE_ROOT / "reproductions"
_REGION = re.compile(
    r"^[ \t]*(?:#|//) remedy: ([^\n]+)\n(.*?)^[ \t]*(?:#|//) end of remedy$", re.M | re.S
)


@cache
def our_stacks() -> list[Stack]:
    return [*(stacks := shipped_stacks()), *middles_of(stacks)]


def describe(defect: Defect, others: Mapping[str, Defect]) -> DefectInfo:
    """All that a report says of it. `others` holds the defects that its remedies bring."""
    # With no witness, no run meets the defect on a stack of ours, and so none tries a variant.
    is_tried = any(each.witness for each in defect.signatures)
    keys = {"text", "checks", *(["client_variant", "server_variant"] if is_tried else [])}
    remedies = [
        Remedy(
            **each.model_dump(include=keys),
            code=snippets_of(each, defect),
            brings={name: others[name].symptom for name in each.brings if name in others},
        )
        for each in defect.remedies
    ]
    path = reproduction_of(defect)
    return DefectInfo(
        **defect.model_dump(include=DefectInfo.model_fields.keys() - {"remedies"}),
        stacks=list(dict.fromkeys(each.name for each in stacks_with(defect))),
        breaks_calls=any(
            check.partition(":")[0] == ANSWER for each in defect.signatures for check in each.checks
        ),
        remedies=remedies,
        reproduction=path and path.relative_to(SUITE_ROOT).as_posix(),
    )


def reproduction_of(defect: Defect) -> Path | None:
    return _reproductions().get(defect.id)


@cache
def _reproductions() -> dict[str, Path]:
    return {path.stem: path for path in REPRODUCTIONS.glob("*/*") if path.is_file()}


def stacks_with(defect: Defect) -> list[Stack]:
    """Those that have it. None for a set-up that any stack can have."""
    return [
        stack
        for stack in our_stacks()
        if stack.name != REFERENCE
        if any(_is_in(stack, each) for each in _signatures_for(stack, defect))
    ]


def _signatures_for(stack: Stack, defect: Defect) -> list[Signature]:
    """A middle is a server too, so it has a server's defect wherever it is blamed for that."""
    if defect.side in (None, Side.PAIR, stack.role):
        return defect.signatures
    return [each for each in defect.signatures if stack.is_middle and each.side is Side.CLIENT]


def is_behind(defect: Defect, gateway: Gateway) -> bool:
    """Whether a signature names one of its set-ups."""
    patterns = {pattern for each in defect.signatures for pattern in each.servers}
    return any(f"*+{name}" in patterns for name in gateway.set_ups)


def _is_in(stack: Stack, signature: Signature) -> bool:
    if signature.side not in (None, Side.PAIR, stack.role):
        return False
    patterns = signature.clients if stack.role == "client" else signature.servers
    if named := [each for each in patterns if not each.startswith("*")]:
        return any(is_among(each.name, named) for each in stack.variants.values())
    if stack.is_middle:
        return False
    other_side = signature.servers if stack.role == "client" else signature.clients
    if signature.side != stack.role and other_side != ANY:
        return False
    return bool(signature.versions) and all(
        _is_built_with(stack, package, span) for package, span in signature.versions.items()
    )


def _is_built_with(stack: Stack, package: str, span: str) -> bool:
    if LOCK not in stack.files:
        return package == stack.manifest.sdk
    locked = locked_versions(stack.files[LOCK]).get(package)
    return locked is not None and is_within(locked, span)


def snippets_of(remedy: RemedyEntry, defect: Defect) -> list[Snippet]:
    """Cut from the variants that a run tries, so that what is shown is what was run."""
    by_code: dict[tuple[str, str], list[str]] = {}
    # A report that knows no gateway shows the first, so that is one in which the defect was found.
    witnesses = " ".join(each.witness.server for each in defect.signatures if each.witness)
    for gateway, set_up in sorted(
        set_ups_applying(remedy), key=lambda each: f"+{each[0].name}" not in witnesses
    ):
        own_name = set_up.removeprefix(gateway.name).removeprefix("-")
        if code := _configuration(gateway, set_up, remedy.code or own_name):
            by_code.setdefault(code, []).append(gateway.name)
    for stack, variant in variants_applying(remedy, defect):
        if code := _regions(stack).get(remedy.code or variant):
            by_code.setdefault(code, []).append(stack.name)
    return [
        Snippet(stacks=names, language=language, text=text)
        for (language, text), names in by_code.items()
    ]


def set_ups_applying(remedy: RemedyEntry) -> Iterator[tuple[Gateway, str]]:
    for gateway in shipped_gateways():
        for name in gateway.set_ups:
            if fnmatchcase(name, remedy.server_variant or ""):
                yield gateway, name


def _configuration(gateway: Gateway, set_up: str, region: str) -> tuple[str, str] | None:
    """Cut from the files as that set-up gets them. Each region stands under its file's name."""
    files = gateway.render(set_up, Site()).files
    found = [
        (name, f"# {name}\n{code}")
        for name in sorted(files)
        if f"{name}{TEMPLATE}" in gateway.files
        for each, code in _regions_in(files[name])
        if each == region
    ]
    if not found:
        return None
    language = "yaml" if found[0][0].endswith((".yml", ".yaml")) else "text"
    return language, "\n\n".join(code for _, code in found)


def _regions_in(source: bytes) -> Iterator[tuple[str, str]]:
    for names, code in _REGION.findall(source.decode(errors="replace").replace("\r\n", "\n")):
        yield from ((each.strip(), dedent(code).strip().expandtabs(4)) for each in names.split(","))


def variants_applying(remedy: RemedyEntry, defect: Defect) -> Iterator[tuple[Stack, str]]:
    """The witness's stack comes first."""
    variants: dict[Role, str | None] = {
        "client": remedy.client_variant,
        "server": remedy.server_variant,
    }
    for role, variant in variants.items():
        witness = split_variant(getattr(defect.witness, role, ""))[0]
        affected = [each for each in stacks_with(defect) if each.role == role]
        any_stack = (
            each
            for each in our_stacks()
            if each.role == role and each.name != REFERENCE and not each.is_middle
        )
        for stack in sorted(affected or any_stack, key=lambda each: each.name != witness):
            if variant is not None and variant in stack.variants:
                yield stack, variant


@cache
def _regions(stack: Stack) -> dict[str, tuple[str, str]]:
    """The language and the lines of each. Only a Python stack runs the kit's code."""
    own = sorted(name for name in stack.files if not name.startswith("kit/"))
    kit = sorted(stack.files.keys() - own) if "python" in map(language_of, own) else []
    found: dict[str, tuple[str, list[str]]] = {}
    for name in (*own, *kit):
        for each, code in _regions_in(stack.files[name]):
            found.setdefault(each, (language_of(name), []))[1].append(code)
    return {name: (language, "\n\n".join(lines)) for name, (language, lines) in found.items()}


def language_of(file: str) -> str:
    """For a fence in Markdown, which takes nearly any language by its suffix."""
    suffix = Path(file).suffix.removeprefix(".")
    return {"py": "python", "mjs": "js"}.get(suffix, suffix)
