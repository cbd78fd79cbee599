import shutil
from pathlib import Path

import pytest

EXAMPLE = Path(__file__).parents[2] / "examples/own-client/tiny"


def test_the_example_is_right(shell):
    ran = shell("check-driver", EXAMPLE)

    assert ran.code == 0, ran.output
    assert "ok      call returns the agent's answer" in ran.output


def check_changed(shell, changes):
    shutil.copytree(EXAMPLE, shell.folder / "tiny")
    for name, old, new in changes:
        text = (shell.folder / "tiny" / name).read_text()
        assert old in text
        shell.write(f"tiny/{name}", text.replace(old, new))
    return shell("check-driver", "tiny")


@pytest.mark.parametrize(
    ("changes", "complaints"),
    [
        ([("driver.py", "Json = ", "print('loading')\nJson = ")], ["send other output to stderr"]),
        (
            [
                ("driver.py", '"stack": "tiny"', '"stack": "other"'),
                ("driver.py", '"problem": f"unknown', '"result": {}, "why": f"unknown'),
                ("driver.py", 'turn["error"]', 'turn["eror"]'),
                ("driver.py", 'turn["hung"] = True', "pass"),
                ("driver.py", ' | params.get("headers", {})', ""),
                ("driver.py", 'in params["messages"]', 'in params["messages"][:1]'),
                ("driver.py", '{"seconds":', '{"txt": "", "seconds":'),
                ("stack.toml", "targets =", "tools ="),
            ],
            [
                'the hello says "other"',
                "dance got a result",
                "HTTP 500",
                "and not hung",
                "came without them",
                "two messages gave 1",
                'did you mean "text"',
                "was sent without asking",
            ],
        ),
        (
            [
                ("driver.py", "daemon=True).start()", "daemon=True).run()"),
                ("driver.py", 'part.get("text", "")', 'part.get("text", "") * 2'),
                ("stack.toml", "polling =", "tools ="),
            ],
            ["waited for an earlier one", 'expected "The code', "put polling under [lacks]"],
        ),
    ],
)
def test_each_mistake_is_named(shell, changes, complaints):
    ran = check_changed(shell, changes)

    assert ran.code == 1
    assert [words for words in complaints if words not in ran.output] == []
