"""A cached build is used while it is whole, and built again when it is not."""

import shutil

import pytest

from a2a_interop._errors import HarnessError
from a2a_interop._runtimes.cache import ensure_built

DAMAGE = {
    "its interpreter is gone": (lambda folder: (folder.parent / "python").unlink(), False),
    "a package is deleted": (lambda folder: shutil.rmtree(folder / "package"), False),
    "its inventory is empty": (lambda folder: (folder / ".complete").write_text(""), False),
    "a file is cut short": (lambda folder: (folder / "package/module.py").write_text("x"), True),
    "a program cannot run": (lambda folder: (folder / "program").chmod(0o644), True),
}


@pytest.fixture
def builds():
    return []


@pytest.fixture
def build(tmp_path, builds):
    async def into(name):
        folder = tmp_path / name

        async def fill(was_altered):
            builds.append(was_altered)
            (tmp_path / "python").touch()
            (folder / "python").symlink_to(tmp_path / "python")
            (folder / "program").touch(mode=0o755)
            (folder / "package/__pycache__").mkdir(parents=True)
            (folder / "package/__pycache__/module.pyc").touch()
            (folder / "package/module.py").write_text("x = 1")

        await ensure_built(folder, fill)
        return folder

    return into


async def test_use_does_not_count_as_damage(build, builds):
    folder = await build("a")
    (folder / "log").touch()
    shutil.rmtree(folder / "package/__pycache__")

    await build("a")

    assert builds == [False]


@pytest.mark.parametrize("name", DAMAGE)
async def test_a_damaged_build_is_made_again_once(name, build, builds):
    damage, is_altered = DAMAGE[name]
    damage(await build("a"))

    await build("a")
    await build("a")

    assert builds == [False, is_altered]


async def test_a_moved_build_is_made_again(build, builds, tmp_path):
    (await build("a")).rename(tmp_path / "b")

    await build("b")

    assert len(builds) == 2


async def test_a_cache_that_cannot_be_written_is_named(build, tmp_path):
    (tmp_path / "file").touch()

    with pytest.raises(HarnessError, match=r"cannot build in .*A2A_INTEROP_CACHE"):
        await build("file/a")
