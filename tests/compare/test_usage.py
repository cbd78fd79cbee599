from pathlib import Path

import pytest

from a2a_interop._compare.briefs import Briefs
from a2a_interop._user_files import load_toml

BRIEF = '[[briefs]]\nid = "fog"\ntext = "Why?"\n'


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("", "briefs: Field required"),
        ("briefs = []", "briefs:"),
        ('[[briefs]]\nid = "fog"', "briefs.0.text"),
        ('[[briefs]]\nid = "fog"\ntext = " "', "briefs.0.text: is empty"),
        (BRIEF * 2, 'two have the id "fog"'),
        (BRIEF + "contain = 'x'", 'unknown key "contain"; did you mean "contains"?'),
        (BRIEF + "matches = '('", "briefs.0.matches"),
        ("[rubric]\nmax_words = '9'\n" + BRIEF, "rubric.max_words"),
        ("[rubric]\nmin_words = 9\nmax_words = 2\n" + BRIEF, "min_words is more than max_words"),
        ("[rubric.weights]\nlength = nan\n" + BRIEF, "rubric.weights.length"),
        ("instruction = \n", "line 1"),
    ],
)
def test_a_mistake_in_the_briefs_is_named_before_anything_is_sent(bench, text, named):
    agent = bench.agent("a", "Yes.")
    Path("briefs.toml").write_text(text)

    ran = bench.compare()

    assert ran.code == 2 and named in ran.output
    assert not agent.keys and not Path("out").exists()


@pytest.mark.parametrize(
    ("words", "named"),
    [
        ("--judge-model=m", "give both --judge-url and --judge-model"),
        ("--judge-model=m --judge-url=ftp://{own}", "--judge-url: expected a URL"),
        ("--judge-model=m --judge-url=http://{own}?key=1", "A2A_INTEROP_JUDGE_KEY"),
        ("--model=m --model-url={own}", "--model-url is for our server stacks"),
        ("--target=alpah", 'did you mean "alpha"?'),
        ("--server=google-akd", 'did you mean "google-adk"?'),
        ("--bearer-env=PATH", "would go to every target"),
        ("--timeout=nan", "timeout"),
        ("--rescore=.", "holds no comparison"),
        ("--rescore=. --target=alpha", "leave out --target"),
    ],
)
def test_a_mistake_in_the_options_is_named_too(bench, words, named):
    agents = [bench.agent(name, "Yes.") for name in ("alpha", "beta")]

    ran = bench.compare(*words.format(own=agents[0].url.removeprefix("http://")).split())

    assert ran.code == 2 and named in ran.output
    assert not any(each.keys for each in agents)


def test_a_missing_extra_is_named_before_anything_is_sent(bench, monkeypatch):
    agent = bench.agent("a", "Yes.")
    monkeypatch.setattr("a2a_interop._compare.judge.find_spec", lambda _: None)

    ran = bench.compare(*bench.judge()[1])

    assert (ran.code, agent.keys) == (2, []) and "a2a-interop[judge]" in ran.output


@pytest.mark.parametrize("name", ["comparison.json", "comparison-journal.jsonl", "report.html"])
def test_another_programs_file_is_never_replaced(bench, name):
    agent = bench.agent("a", "Yes.")
    Path("out").mkdir()
    Path("out", name).write_text("[1]")

    assert (bench.compare().code, agent.keys, Path("out", name).read_text()) == (2, [], "[1]")


def test_a_file_saved_on_windows_has_the_same_hashes(tmp_path):
    text = 'instruction = """One.\nTwo."""\n' + BRIEF
    (tmp_path / "clean").write_bytes(text.encode())
    (tmp_path / "saved").write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))

    clean, saved = (load_toml(tmp_path / name, Briefs) for name in ("clean", "saved"))

    assert clean.versions == saved.versions
    assert clean.prompt_hash(clean.briefs[0]) == saved.prompt_hash(saved.briefs[0])
