"""Nothing after the path of an address that the user gave, and no password, reaches any output."""

import json
from urllib.parse import quote

import pytest
from starlette.requests import Request
from starlette.responses import JSONResponse

from a2a_interop._config import target_of
from a2a_interop._evidence import evidence_of
from a2a_interop._faults.altered_server import AlteredServer
from a2a_interop._redaction import REDACTED, Redactor
from a2a_interop._reference.http import perform
from a2a_interop._report import write_files
from a2a_interop._runner.check import check_target
from tests.report.samples import cli, summary_of

MARK = "Zq7Kw"
SECRET = f"{MARK}/{MARK}+{MARK}=="


def hidden(address, text):
    redactor = Redactor()
    redactor.add_address(address)
    return redactor.text(text)


def echoing(inner):
    """Serves its card, and answers each call with the query that the card was asked with."""
    asked = []

    async def app(scope, receive, send):
        if scope["method"] == "GET":
            asked.append(Request(scope))
            await inner(scope, receive, send)
            return
        url, values = str(asked[0].url), asked[0].query_params.multi_items()
        echo = {"url": url, "next": quote(url, safe=""), "values": values}
        await JSONResponse(echo, 400, {"Location": url})(scope, receive, send)

    return app


@pytest.mark.parametrize(
    "tail",
    [
        *(f"?{name}={quote(SECRET, safe='')}" for name in ("jwt", "id_token", "auth", "whatever")),
        f"?t={SECRET}&t=2{MARK}2&key=3{MARK}3&key=4{MARK}4",
        f"?{MARK}{MARK}{MARK}==",
        f"#access_token={SECRET}",
    ],
)
async def test_no_output_holds_a_value_that_the_agent_echoes(tail, tmp_path):
    async with AlteredServer(app=echoing).serving() as url:
        run = await check_target(target_of({"url": f"{url}/{tail}"}))
    write_files(run, tmp_path)

    assert {result.server for result in run.results} == {url}
    assert '"next' in run.model_dump_json()
    for text in (summary_of(run), *(file.read_text() for file in tmp_path.iterdir())):
        assert MARK not in text


@pytest.mark.parametrize(
    "encode",
    [
        str,
        lambda url: quote(url, safe=""),
        lambda url: quote(quote(url, safe="")),
        lambda url: url.replace("&", "&amp;"),
        lambda url: json.dumps(url).replace("&", "\\u0026").replace("=", "\\u003d"),
    ],
)
def test_a_short_value_is_hidden_in_a_url_and_nowhere_else(encode):
    url = "http://127.0.0.1/a?v=1&stage=prod&key=1"
    other = " in A2A 1.0, product 1 of prod, rev=1, v=12"

    shown = hidden(url, encode(url) + other)

    assert shown == encode("http://127.0.0.1/a?v=X&stage=X&key=X").replace("X", REDACTED) + other


def test_a_value_that_the_path_shows_anyway_leaves_the_path_alone():
    url = "https://example.com/weather-agent?id=weather-agent"
    assert hidden(url, url) == f"https://example.com/weather-agent?id={REDACTED}"


async def test_a_value_with_a_plain_name_is_no_credential():
    async with AlteredServer().serving() as url:
        run = await check_target(target_of({"url": f"{url}?v=1&qualifier=DEFAULT-2026"}))
    assert [result.check for result in run.results if result.verdict == "fail"] == []


async def test_a_curl_line_has_a_variable_for_each_value(serve, enter, redactor, paste):
    seen = []

    async def record(request):
        seen.append(dict(request.query_params))
        return True

    access = await enter(f"{await serve(record)}/?api-version=1&jwt={MARK}1&code=abcd&sig=efgh")
    exchange = await perform(access.http, access.http.build_request("GET", access.url), 10)
    command = evidence_of(exchange, redactor).command
    await paste(
        command, QUERY_API_VERSION="1", QUERY_JWT=f"{MARK}1", URL_KEY="abcd", URL_KEY_2="efgh"
    )

    assert MARK not in command
    assert seen == [{"api-version": "1", "jwt": f"{MARK}1", "code": "abcd", "sig": "efgh"}] * 2


@pytest.mark.parametrize(
    "words",
    [
        f"http://127.0.0.1:1/?jwt={MARK}1",
        f"check http://127.0.0.1:1 http://127.0.0.1:1/?jwt={MARK}1",
        f"check http://me:{MARK}/x@127.0.0.1:1",
        f"check http://me:{MARK}#x@127.0.0.1:1",
        f"check http://127.0.0.1:1 --allow-origin 127.0.0.1?jwt={MARK}",
        f"run --server=http://127.0.0.1:1/#{MARK}",
        f"report http://me:{MARK}@127.0.0.1:1/results.json?sig={MARK}",
    ],
)
def test_a_complaint_about_an_address_leaves_out_its_secrets(words):
    outcome = cli(*words.split())

    assert outcome.exit_code == 2
    assert MARK not in outcome.output
