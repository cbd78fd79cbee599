"""The Pythons that a stack or a gateway supports, as the `python` key of its manifest says."""

import re
from typing import Annotated

from packaging.specifiers import InvalidSpecifier, SpecifierSet
from pydantic import BeforeValidator

DEFAULT_PYTHONS = ">=3.11"


def supports(pythons: str, version: str) -> bool:
    """A version such as `3.12` stands for its newest release, as in an image's tag."""
    return SpecifierSet(pythons).contains(version if version.count(".") > 1 else f"{version}.99")


def oldest(pythons: str) -> str:
    """A lock holds for this release and all later ones."""
    named = re.findall(r"3\.\d+\.\d+", pythons)
    for minor in range(8, 100):
        for version in (f"3.{minor}.0", *named, f"3.{minor}.99"):
            if version.startswith(f"3.{minor}.") and supports(pythons, version):
                return version.removesuffix(".0")
    raise ValueError("leaves out every Python from 3.8 on")


def _as_range(written: object) -> str:
    # TOML reads 3.10 without quotes as 3.1, so a number is never taken.
    text = re.sub(r"\s", "", written) if isinstance(written, str) else ""
    text = re.sub(r"^(?:==)?(3\.\d+)$", r"==\1.*", text)
    try:
        if text and oldest(text):
            return text
    except InvalidSpecifier:
        pass
    raise ValueError('expected a range such as ">=3.11,<3.14", or a version such as "3.12"')


Pythons = Annotated[str, BeforeValidator(_as_range)]
