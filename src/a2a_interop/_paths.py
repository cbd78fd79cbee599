"""Where the suite's own files are."""

from pathlib import Path

PACKAGE_ROOT = Path(__file__).parent
_SHIPPED_SUITE = PACKAGE_ROOT / "_suite"
# A wheel carries the root folders inside the package. A checkout has them at its top.
SUITE_ROOT = _SHIPPED_SUITE if _SHIPPED_SUITE.is_dir() else PACKAGE_ROOT.parents[1]


def platforms_with(module: str) -> list[str]:
    """`check` takes a platform that has a `target` module, and `run` one that has a `model`."""
    found = PACKAGE_ROOT.glob(f"_platforms/*/{module}.py")
    return sorted(path.parent.name.replace("_", "-") for path in found)


def gateway_names() -> list[str]:
    return sorted(path.parent.name for path in SUITE_ROOT.glob("gateways/*/gateway.toml"))
