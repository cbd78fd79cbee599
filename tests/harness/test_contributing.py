"""The examples in CONTRIBUTING.md use private names, which are free to change."""

import re
from pathlib import Path

GUIDE = (Path(__file__).parents[2] / "CONTRIBUTING.md").read_text(encoding="utf-8")


def test_each_name_that_the_guide_imports_exists():
    imports = re.findall(r"(?m)^from a2a_interop\S* import .*", GUIDE)

    assert imports
    for line in imports:
        if "example_cloud" not in line:
            exec(line, {})
