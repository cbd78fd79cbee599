"""--pin with a path or a git URL."""

import json
import os
import shlex
import shutil
import subprocess
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import pytest

from a2a_interop._errors import UsageError
from a2a_interop._runner.plan import Plan
from a2a_interop._runtimes.sources import build_sources
from a2a_interop._stacks.pins import Pins, parse_pins

ROOT = Path(__file__).parents[2]
ONE_CALL = ("--client=tiny", "--server=reference", "-k", "call/answer:blocking and not +")
PASSWORD = "s3cret-Pa55word"

# A build backend that needs no download.
BACKEND = """
import pathlib, tomllib, zipfile

def build_wheel(wheel_directory, config_settings=None, metadata_directory=None):
    project = tomllib.loads(pathlib.Path("pyproject.toml").read_text())["project"]
    stem = f"{project['name'].replace('-', '_')}-{project['version']}"
    about = ["Metadata-Version: 2.1", f"Name: {project['name']}", f"Version: {project['version']}"]
    about += [f"Requires-Dist: {each}" for each in project["dependencies"]]
    about += ["Provides-Extra: fast", "Provides-Extra: safe"]
    with zipfile.ZipFile(f"{wheel_directory}/{stem}-py3-none-any.whl", "w") as wheel:
        wheel.write("module.py", f"{project['name'].replace('-', '_')}.py")
        wheel.writestr(f"{stem}.dist-info/METADATA", "\\n".join(about))
        wheel.writestr(f"{stem}.dist-info/WHEEL", "Wheel-Version: 1.0\\nRoot-Is-Purelib: true")
        wheel.writestr(f"{stem}.dist-info/RECORD", "")
    return f"{stem}-py3-none-any.whl"
"""


def project(folder, name="tiny-sdk", version="0.0.0", needs=(), code=""):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "backend.py").write_text(BACKEND)
    (folder / "module.py").write_text(code)
    (folder / "pyproject.toml").write_text(
        f'[project]\nname = "{name}"\nversion = "{version}"\ndependencies = {json.dumps(needs)}\n'
        '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n'
    )
    return folder


def git(folder, *arguments):
    identity = ["-c", "user.name=t", "-c", "user.email=t@example.com", "-c", "commit.gpgsign=0"]
    return subprocess.check_output(["git", *identity, *arguments], cwd=folder, text=True).strip()


def commit(folder):
    git(folder, "add", "--all")
    git(folder, "commit", "--quiet", "--message=Change")


def built(*texts):
    versions, wanted = parse_pins(texts)
    return build_sources(wanted, versions, print)


@pytest.fixture(autouse=True)
def at_home(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("A2A_INTEROP_CACHE", str(tmp_path / "cache"))


@pytest.fixture
def repository(tmp_path):
    """Its package is in a subdirectory, at 1.0 on main and at 2.0 on the branch fix/it."""
    folder = tmp_path / "repo"
    project(folder / "python", version="1.0")
    git(folder, "init", "--quiet", "--initial-branch=main")
    commit(folder)
    git(folder, "checkout", "--quiet", "-b", "fix/it")
    project(folder / "python", version="2.0")
    commit(folder)
    git(folder, "update-ref", "refs/pull/1/head", "HEAD")
    git(folder, "checkout", "--quiet", "main")
    return folder


@pytest.fixture
def served(repository):
    """The host and port of a web server that has the repository at /.git."""
    git(repository, "update-server-info")
    handler = partial(SimpleHTTPRequestHandler, directory=repository)
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield f"127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.mark.parametrize(
    ("typed", "package"),
    [
        ("my sdk", None),
        ("./my sdk/", None),
        ("~/my sdk", None),
        ("a=b@c", None),
        ("file://{here}/my%20sdk", None),
        ("Tiny_SDK=~/my sdk", "tiny-sdk"),
        ("tiny-sdk==./my sdk", "tiny-sdk"),
        ("tiny-sdk==checkout", "tiny-sdk"),
        ("tiny-sdk[fast] @ file://{here}/my%20sdk", "tiny-sdk"),
        ("@tiny/sdk@./my sdk", "@tiny/sdk"),
    ],
)
def test_a_path_is_read_as_people_type_it(typed, package, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    folder = project(tmp_path / "my sdk")
    for link in ("a=b@c", "checkout"):
        (tmp_path / link).symlink_to(folder)

    versions, [wanted] = parse_pins([typed.format(here=tmp_path)])

    assert (versions, wanted.package, wanted.origin.path) == ({}, package, folder.resolve())


def test_a_version_stays_a_version_beside_a_folder_of_its_name(tmp_path):
    project(tmp_path / "1.2")
    (tmp_path / "next").mkdir()

    assert parse_pins(["a==1.2", "@b/c==next"]) == ({"a": "1.2", "@b/c": "next"}, [])


@pytest.mark.parametrize(
    ("typed", "url", "ref", "shown"),
    [
        ("sdk @ git+https://h/r@fix/it", "https://h/r", "fix/it", "git+https://h/r@fix/it"),
        ("sdk==https://h/r.git#fix", "https://h/r.git", "fix", "git+https://h/r.git@fix"),
        ("git+https://me:p@ss@h/r#egg=sdk", "https://me:p@ss@h/r", "", "git+https://h/r"),
        ("git+file:///my r@v1", "file:///my r", "v1", "git+file:///my r@v1"),
        ("git@h:o/r.git@v1", "git@h:o/r.git", "v1", "git@h:o/r.git@v1"),
        ("sdk=git+ssh://git@h/o/r@v1", "ssh://git@h/o/r", "v1", "git@h:/o/r@v1"),
        ("git+ssh://git@h:22/r", "ssh://git@h:22/r", "", "[git@h:22]:/r"),
    ],
)
def test_a_git_url_is_shown_so_that_it_can_be_typed_again(typed, url, ref, shown):
    _, [(_, origin)] = parse_pins([typed])
    _, [(_, again)] = parse_pins([f"sdk={origin.shown}"])

    assert (origin.url, origin.ref, origin.shown) == (url, ref, shown)
    assert (again.ref, again.shown) == (ref, shown)


@pytest.mark.parametrize(
    ("typed", "advice"),
    [
        ([""], "PACKAGE==VERSION, a path or a git URL"),
        (["tiny-sdk="], "PACKAGE==VERSION, a path or a git URL"),
        (["tiny-sdk=../nowhere"], 'no file or folder "../nowhere"'),
        (["tiny-sdk==tiny-1-py3-none-any.whl"], "no file or folder"),
        (["."], "name the package's own folder"),
        (["java"], "only to a release"),
        (["rust"], "only to a release"),
        (["java/pom.xml"], "give a project's folder"),
        (["bad-1-py3-none-any.whl"], "no valid wheel"),
        (["bad.tgz"], "not what `npm pack` makes"),
        (["other=sdk"], "builds tiny-sdk, and not other"),
        (["sdk", "tiny-sdk==1.0"], "two versions"),
        (["sdk", "./sdk"], "two versions"),
    ],
)
def test_a_mistake_is_named(typed, advice, shell):
    project(shell.folder / "sdk")
    for name in ("java/pom.xml", "rust/Cargo.toml", "bad-1-py3-none-any.whl", "bad.tgz"):
        shell.write(name, "text")

    with pytest.raises(UsageError) as refused:
        built(*typed)

    assert advice in str(refused.value)


@pytest.mark.parametrize(
    ("typed", "advice"),
    [
        (["https://h/tiny-1-py3-none-any.whl"], "downloads no archive"),
        (["git+https://h/r@"], "no branch, tag or commit"),
        (["git+https://h/r#subdirectory=../x"], "inside the repository"),
        (["git+https://h/r#subdir=x"], "subdirectory=DIR"),
        ([f"git+https://me:a/{PASSWORD}@h/r"], "percent-encoded"),
        ([f"git+https://h/r?token={PASSWORD}"], "no query"),
    ],
)
def test_a_wrong_url_is_refused_as_it_is_read(typed, advice):
    with pytest.raises(UsageError) as refused:
        parse_pins(typed)

    assert advice in str(refused.value)
    assert PASSWORD not in str(refused.value)


def test_a_build_that_fails_says_why_and_nothing_starts(shell):
    project(shell.folder / "sdk")
    shell.write("sdk/backend.py", "raise SystemExit('protoc is missing')")

    ran = shell("run", "--pin=sdk")

    assert ran.code == 2
    assert "protoc is missing" in ran.output
    assert not ran.out.exists()


def test_only_an_edit_changes_what_is_built(tmp_path):
    folder = project(tmp_path / "sdk")
    first = built("sdk")["tiny-sdk"]
    os.utime(folder / "module.py", (1e9, 1e9))
    touched = built("sdk")["tiny-sdk"]
    (folder / "module.py").write_text("fixed = True")

    assert first.files == touched.files != built("sdk")["tiny-sdk"].files
    assert {each.name for each in folder.iterdir()} <= {
        *("backend.py", "module.py", "pyproject.toml", "__pycache__")
    }


@pytest.mark.parametrize("ref", ["", "fix/it", "refs/pull/1/head", "a short commit"])
def test_a_ref_is_checked_out(ref, repository):
    wanted = git(repository, "rev-parse", "--short", "fix/it" if ref else "main")
    at = {"": "", "a short commit": f"@{wanted}"}.get(ref, f"@{ref}")

    source = built(f"git+{repository.as_uri()}{at}#subdirectory=python")["tiny-sdk"]

    assert source.commit == wanted
    assert f"tiny_sdk-{2 if ref else 1}.0-" in source.path


@pytest.mark.parametrize(
    ("rest", "advice"),
    [
        ("/missing", "git could not fetch it"),
        ("/.git@fix/that", "no branch, tag or commit fix/that"),
        ("/.git#subdirectory=go", "no such subdirectory"),
    ],
)
def test_what_a_repository_lacks_is_named_without_the_password(rest, advice, served):
    with pytest.raises(UsageError, match=advice) as refused:
        built(f"git+http://me:{PASSWORD}@{served}{rest}")

    assert PASSWORD not in str(refused.value)


def test_a_stack_named_with_a_version_keeps_it_beside_the_branch(tmp_path):
    project(tmp_path / "sdk", "a2a-sdk")
    find = partial(Plan(tmp_path, pins=Pins(sources=built("sdk"))).catalogue.find, "client")

    assert find("google-adk").stack.pins.as_typed == ["a2a-sdk=sdk"]
    assert find("a2a-sdk@1.1.2").stack.pins.as_typed == ["a2a-sdk==1.1.2"]
    assert not find("reference").stack.pins


@pytest.mark.parametrize(
    ("module", "client", "advice"),
    [
        ("example.com/a2a-goo/v2", "a2a-go", 'uses a2a-goo; did you mean "a2a-go"'),
        ("example.com/a2a-sdk", "a2a-sdk", "needs a Python package"),
        ("a2a-java", "a2a-java", "takes only releases"),
    ],
)
def test_a_package_that_no_stack_can_take_is_refused(module, client, advice, shell):
    shell.write("sdk/go.mod", f"module {module}\n")
    plan = Plan(shell.folder / "out", client_names=[client], pins=Pins(sources=built("sdk")))

    with pytest.raises(UsageError, match=advice):
        plan.validate()


@pytest.fixture
def tiny_stack(shell, monkeypatch):
    """A client on a framework that needs tiny-sdk[fast]==1.0, with the releases in a folder.

    It reports the SDK's `EDITION` as its version, and passes each answer through its `read`.
    """
    monkeypatch.delenv("A2A_INTEROP_CACHE")  # The reference is in the usual one.
    releases = shell.folder / "releases"
    for name, needs in {
        "tiny-framework": ["tiny-sdk[fast]==1.0"],
        "tiny-sdk": ["tiny-fast; extra == 'fast'"],
        **{f"tiny-{each}": [] for each in ("fast", "safe", "new")},
    }.items():
        with monkeypatch.context() as patch:
            patch.chdir(project(shell.folder / name, name, "1.0", needs))
            exec(BACKEND, backend := {})
            (releases / name).mkdir(parents=True)
            wheel = backend["build_wheel"](releases / name)
            (releases / name / "index.html").write_text(f'<a href="{wheel}">{wheel}</a>')
    shutil.copytree(ROOT / "examples/own-client", shell.folder, dirs_exist_ok=True)
    driver = (shell.folder / "tiny/driver.py").read_text()
    driver = driver.replace('"python": platform.python_version()', '"Tiny_SDK": tiny_sdk.EDITION')
    driver = driver.replace("= ask(params, message)", "= tiny_sdk.read(ask(params, message))")
    shell.write("tiny/driver.py", f"import tiny_sdk\n{driver}")
    shell.write("tiny/requirements.in", "tiny-framework==1.0\n")
    shell.write("tiny/requirements.txt", "tiny-fast==1.0\ntiny-framework==1.0\ntiny-sdk==1.0\n")
    monkeypatch.setenv("UV_INDEX", releases.as_uri())


def of_client(ran, name="tiny"):
    return next(each for each in ran.document["stacks"] if each["name"] == name)


@pytest.mark.usefixtures("tiny_stack")
def test_a_branch_runs_and_its_rerun_command_picks_up_an_edit(shell):
    """It is outside the framework's bound, and needs a new package beside that of its extra."""
    code = "import tiny_fast, tiny_new\nEDITION = '{}'\nread = lambda text: {}\n"
    needs = ["tiny-new", "tiny-fast; extra == 'fast'"]
    folder = project(shell.folder / "my sdk", needs=needs, code=code.format(1, "''"))

    broken = shell("run", "--runtime=process", "--pin=my sdk", *ONE_CALL)
    assert broken.code == 1, broken.output
    assert broken.output.count("building my sdk") == 1
    assert of_client(broken)["sources"] == {"Tiny_SDK": "my sdk"}
    rerun = shlex.split(broken.results(verdict="fail")[0]["rerun"])
    (folder / "module.py").write_text(code.format(2, "text"))
    fixed = shell(*rerun[1:], "--runtime=process")

    assert (fixed.code, of_client(fixed)["versions"]) == (0, {"Tiny_SDK": "2"})


@pytest.mark.slow
@pytest.mark.usefixtures("tiny_stack")
def test_two_branches_run_together_and_the_password_reaches_no_output(shell, repository, served):
    """The framework's branch asks the SDK's for a further extra."""
    code = "import tiny_safe\nEDITION = '1'\nread = lambda text: ''\n"
    project(repository / "python", needs=["tiny-safe; extra == 'safe'"], code=code)
    commit(repository)
    git(repository, "update-server-info")
    project(shell.folder / "framework", "tiny-framework", needs=["tiny-sdk[safe]>=9"])
    url = f"{served}/.git@main#subdirectory=python"
    pins = ["--pin=framework", f"--pin=tiny-sdk @ git+http://me:{PASSWORD}@{url}"]

    ran = shell("run", "--runtime=process", *pins, *ONE_CALL)

    assert ran.code == 1, ran.output
    assert f"tiny-sdk=git+http://{url}" in shlex.split(ran.results(verdict="fail")[0]["rerun"])
    assert PASSWORD not in "".join([ran.output, *map(Path.read_text, ran.out.glob("*.*"))])


@pytest.mark.slow
def test_a_branch_of_the_sdk_ends_the_defect_that_it_fixes(shell, runtime, monkeypatch):
    monkeypatch.delenv("A2A_INTEROP_CACHE")
    release = (ROOT / "servers/a2a-sdk/requirements.in").read_text().split()[0]
    # A copy, since an edit of a linked file would reach uv's cache and every stack.
    install = ["uv", "pip", "install", "--no-deps", "--link-mode=copy", "--target=sdk"]
    subprocess.run([*install, release], check=True)
    routes = Path("sdk/a2a/server/routes/agent_card_routes.py")
    shipped = "cache_control: str | None = None"
    routes.write_text(routes.read_text().replace(shipped, "cache_control = 'max-age=60'"))
    [about] = Path("sdk").glob("*.dist-info")
    wheel = Path(shutil.make_archive(f"{about.stem}-py3-none-any", "zip", "sdk"))
    pin = f"--pin={wheel.rename(wheel.with_suffix('.whl'))}"

    cell = ["--client=reference", "--server=a2a-sdk", "-k", "card/caching and not +"]
    ran = shell("run", f"--runtime={runtime}", pin, *cell)

    assert (ran.code, ran.verdicts()) == (0, {"pass"}), ran.output
    assert [each["failing"] for each in ran.document["ended_defects"]] == [0]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("stack", "fetch"),
    [
        ("a2a-go", "go mod download -json github.com/a2aproject/a2a-go/v2"),
        ("a2a-js", "npm ci --ignore-scripts"),
    ],
)
def test_a_stack_in_another_language_is_built_on_the_branch(stack, fetch, shell, monkeypatch):
    """The branch is the release, but for a start that ends at once with words of ours."""
    monkeypatch.delenv("A2A_INTEROP_CACHE")
    if not shutil.which(fetch.split()[0]):
        pytest.skip(f"{stack} needs its toolchain")
    shutil.copytree(ROOT / "servers" / stack, "stack")
    fetched = subprocess.check_output(fetch.split(), cwd="stack")
    if stack == "a2a-go":
        shutil.copytree(json.loads(fetched)["Dir"], "sdk")
        subprocess.run(["chmod", "-R", "u+w", "sdk"], check=True)
        shell.write("sdk/a2a/branch.go", 'package a2a\nfunc init() { panic("on the branch") }\n')
    else:
        shutil.copytree("stack/node_modules/@a2a-js/sdk", "sdk")
        Path("sdk/node_modules").mkdir(exist_ok=True)
        about = json.loads(Path("sdk/package.json").read_text())
        build = """echo 'throw new Error("on the branch")' >> dist/server/index.js"""
        shell.write("sdk/package.json", json.dumps(about | {"scripts": {"build": build}}))

    cell = ["--client=reference", f"--server={stack}", "-k", "card/caching and not +"]
    ran = shell("run", "--runtime=process", "--pin=sdk", *cell)

    assert "on the branch" in ran.results(verdict="error")[0]["log"]
