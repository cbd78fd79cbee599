"""What is read from a gateway's folder, and what is refused before anything starts."""

import re

import pytest

from a2a_interop._defects.entries import shipped_defects
from a2a_interop._defects.lookup import of_stack
from a2a_interop._defects.sources import our_stacks, set_ups_applying, snippets_of
from a2a_interop._errors import UsageError
from a2a_interop._platforms.choice import ChosenPlatforms
from a2a_interop._stacks.gateway import Gateway, Site, shipped_gateways

MANIFEST = 'description = "Mine."\ncommand = ["sh"]\n'
SERVERS = {each.name: each for each in our_stacks() if each.role == "server"}
SET_UPS = {name: gateway for gateway in shipped_gateways() for name in gateway.set_ups}


def choose(tmp_path, name="edge", manifest=MANIFEST, template=b""):
    (folder := tmp_path / name).mkdir()
    (folder / "gateway.toml").write_text(manifest)
    (folder / "edge.conf.jinja").write_bytes(template)
    (config := tmp_path / "a2a-interop.toml").write_text(f'[stacks]\ngateways = ["{name}"]')
    return ChosenPlatforms([name.lower()], config).before(SERVERS["a2a-sdk"])


@pytest.mark.parametrize("name", ["nginx", "traefik", "caddy", "haproxy"])
def test_a_missing_program_is_named_with_the_way_to_get_it(name, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(UsageError, match=rf"needs {name} on PATH; install it \(.*install.* {name}"):
        ChosenPlatforms([name])


def test_a_gateway_with_a_lock_needs_no_program_and_its_remedy_needs_the_servers_variant(
    monkeypatch,
):
    monkeypatch.setenv("PATH", "/nowhere")
    chosen = ChosenPlatforms(["litellm"])

    assert chosen.before(SERVERS["a2a-sdk"]).variants["litellm-compat"].options["compat"] is True
    assert set(chosen.before(SERVERS["reference"]).added_variants) == {"litellm"}


def test_a_gateways_defects_are_its_own_and_those_that_proxies_share():
    ids = {each.id for each in of_stack("Traefik")}

    assert {"traefik-buffers-streams", "gateway-drops-version-header"} <= ids
    assert not [each for each in ids if each.startswith(("nginx", "litellm", "agentcore"))]


def test_released_variants_keep_their_names():
    assert {"nginx", "nginx-unbuffered", "nginx-drops-version", "nginx-prefix"} <= SET_UPS.keys()


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ({"manifest": MANIFEST + "comand = 1"}, 'did you mean "command"'),
        ({"manifest": MANIFEST + 'path = "agent"'}, "path: String should match"),
        ({"manifest": MANIFEST + 'env = { A = "{{ oops" }'}, "gateway.toml: .*oops"),
        ({"template": b"\nlisten {{ prot }}"}, "edge.conf.jinja: 'prot' is undefined; .* port,"),
        ({"template": b"\n{% if %}"}, "edge.conf.jinja: line 2"),
        ({"template": "listen".encode("utf-16")}, "save it as UTF-8"),
        ({"name": "nginx"}, 'two gateways are called "nginx"'),
        ({"name": "cloud-run"}, 'a platform is called "cloud-run"'),
        ({"name": "compat"}, 'two variants called "compat"'),
        ({"name": "my+edge"}, "letters, digits and hyphens"),
        (
            {
                "manifest": MANIFEST + '[setups.rare]\ndescription = "Rare."',
                "template": b'{% if setup == "rare" %}{{ oops }}{% endif %}',
            },
            "'oops' is undefined",
        ),
    ],
)
def test_a_wrong_folder_is_refused(tmp_path, given, words):
    with pytest.raises(UsageError, match=words):
        choose(tmp_path, **given)


def test_a_misspelt_platform_gets_a_suggestion():
    with pytest.raises(UsageError, match='did you mean "traefik"'):
        ChosenPlatforms(["trafik"])


def test_a_folder_as_windows_saves_it_gives_the_same_files(tmp_path):
    server = choose(tmp_path, "Edge", template=b"\xef\xbb\xbflisten {{ port }};\r\nend\r\n")

    files = Gateway.load(tmp_path / "Edge").render("edge", Site()).files

    assert list(server.added_variants) == ["edge"]
    assert files == {"edge.conf": b"listen 8080;\nend\n"}


@pytest.mark.parametrize("name", SET_UPS)
def test_each_set_up_listens_only_where_it_is_told(name):
    rendered = SET_UPS[name].render(name, Site(host="127.1.2.3", port=4321))
    texts = [data.decode() for file, data in rendered.files.items() if "requirements" not in file]
    text = "\n".join([*rendered.command, *texts])

    assert "127.1.2.3" in text and "4321" in text
    assert not re.search(r"0\.0\.0\.0|8080", text)


@pytest.mark.parametrize(
    ("defect", "remedy"),
    [
        pytest.param(defect, remedy, id=defect.id)
        for defect in shipped_defects()
        for remedy in defect.remedies
        if any(not each.set_ups[name].server_variant for each, name in set_ups_applying(remedy))
    ],
)
def test_each_remedy_shows_lines_that_its_set_up_runs_with(defect, remedy):
    snippets = {name: each.text for each in snippets_of(remedy, defect) for name in each.stacks}

    for gateway, set_up in set_ups_applying(remedy):
        heading, *lines = snippets[gateway.name].splitlines()
        ran = gateway.render(set_up, Site()).files[heading.removeprefix("# ")].decode()
        assert {line.strip() for line in lines} <= {line.strip() for line in ran.splitlines()}
        assert [line for line in lines if not line.startswith("#")]
