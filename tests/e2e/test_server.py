"""The viewer's server, without a browser."""

import json
import os
import shutil
import signal
import socket
import stat
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from urllib.parse import urlsplit

import pytest

from support.churn import record_churn
from support.product import DOTNET, PERFGLASS
from support.product import answer, assert_one_line_error, perfglass, succeed, wait_for
from support.server import JSON, Server, question

QUESTIONS = [
    ["info"],
    ["stacks"],
    ["stacks", ["view", "tree"], ["group", "{%}!->module $1"], ["from", "-1"]],
    ["stacks", ["source", "alloc"], ["exclude", "it's\tnot\nthere"]],
    ["gc"],
    ["jit", ["sort", "start_ms"], ["reverse", ""]],
    ["locks"],
    ["requests"],
    ["counters"],
    ["events", ["event", "GC/Start"]],
]


@pytest.fixture(scope="module")
def recording(tmp_path_factory):
    trace = tmp_path_factory.mktemp("served") / "-it's a trace.nettrace"
    record_churn(trace, DOTNET["net10"], 50)
    return trace


@pytest.fixture(scope="module")
def server(recording):
    with Server("--", recording.name, cwd=recording.parent) as started:
        yield started


@pytest.fixture
def endless(recording, trace):
    """A trace whose first scan outlasts any test, since it ends in a hole of 100 GB."""
    shutil.copy(recording, trace)
    os.truncate(trace, 100 * 10**9)
    yield trace
    trace.unlink()


def plain(value):
    """As the command line spells it."""
    if isinstance(value, str) and value.lstrip("-").isdigit() and abs(int(value)) >= 2**53:
        return int(value)
    if isinstance(value, dict):
        return {name: plain(member) for name, member in value.items()} or None
    return [plain(item) for item in value] if isinstance(value, list) else value


def records(table):
    names = [column["name"] for column in table["columns"]]
    return [plain(dict(zip(names, row))) for row in table["rows"]]


def test_the_page_is_confined(server):
    for name, kind in [("", "html"), ("main.js", "javascript"), ("main.css", "css")]:
        response = server.request("GET", server.url.path + name)
        assert response.status == 200 and kind in response.headers["Content-Type"]
        policy = response.headers["Content-Security-Policy"]
        assert "default-src 'none'" in policy and "frame-ancestors 'none'" in policy
        assert "unsafe" not in policy
        assert response.headers["X-Content-Type-Options"] == "nosniff"
        assert response.headers["Referrer-Policy"] == "no-referrer"
        assert response.headers["Cache-Control"] == "no-store"
        assert not [name for name in response.headers if name.startswith("Access-Control")]
    assert server.request("GET", server.url.path[:-1]).headers["Location"] == server.url.path


def test_only_the_loopback_address_listens(server):
    with open("/proc/net/tcp") as table:
        sockets = [line.split() for line in table]
    port = f":{server.url.port:04X}"
    assert [s[1] for s in sockets if s[1].endswith(port) and s[3] == "0A"] == ["0100007F" + port]


def test_a_request_without_the_token_is_refused(server):
    token = server.url.path.strip("/")
    assert len(token) == 32
    for start in ["", "/" + "0" * 32, "/" + token[:-1], f"/{token[:-1]}g", f"/x/{token}"]:
        page = server.request("GET", start + "/")
        call = server.request("POST", start + "/api/catalog", "{}", JSON)
        assert page.status == call.status == 403
        assert b"token" in page.body and token.encode() not in page.body


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "other.example"},
        {"Host": "localhost.other.example"},
        {"Host": "127.0.0.1:80@other.example"},
        {"Host": ""},
        {"Origin": "http://other.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Content-Type": "text/plain"},
        {"Content-Type": "text/plain; application/json"},
    ],
    ids=str,
)
def test_another_site_is_refused(server, headers):
    assert server.post("catalog", "{}", headers).status == 403


@pytest.mark.parametrize("method", ["GET", "OPTIONS"])
def test_a_call_is_a_post(server, method):
    assert server.request(method, server.url.path + "api/catalog", None, JSON).status == 403


@pytest.mark.parametrize("host", ["localhost:9000", "127.0.0.1:1", "[::1]:8080", "localhost"])
def test_a_forwarded_port_is_accepted(server, host):
    assert server.post("catalog", "{}", {"Host": host, "Origin": f"http://{host}"}).status == 200


def test_no_request_names_a_file(server, recording):
    for name in ["../main.js", "%2e%2e/main.js", recording.name.replace(" ", "%20"), "api/none"]:
        assert server.request("POST", server.url.path + name, "{}", JSON).status == 404
    assert "error" in server.ask("info", file=str(recording))


@pytest.mark.parametrize("asked", QUESTIONS, ids=lambda asked: asked[0])
def test_an_answer_is_that_of_its_command(server, recording, asked):
    served = server.ask(*asked)
    script = f'perfglass() {{ "$0" "$@"; }}; {served["command"]} --format json'
    printed = json.loads(succeed("bash", "-c", script, PERFGLASS, cwd=recording.parent).stdout)
    assert records(served["table"]) == plain(printed["rows"])
    assert served["table"]["row_count"] == len(printed["rows"])
    for fact in served["facts"]:
        expected = printed["summary"][fact["name"]]
        assert plain(fact["value"]) == expected or recording.name in expected
    for part in served["parts"]:
        assert not part["name"] or records(part) == printed["summary"][part["name"]][:200]
    assert served["quality"]["not_recorded"] == printed["quality"]["not_recorded"]


@pytest.mark.parametrize("view", ["jit", "events"])
def test_pages_make_up_the_whole(server, view):
    whole = server.ask(view)["table"]["rows"]
    step = len(whole) // 3
    pages = [server.ask(view, offset=at, limit=step) for at in range(0, len(whole), step)]
    assert [row for page in pages for row in page["table"]["rows"]] == whole
    assert {page["table"]["row_count"] for page in pages} == {len(whole)}
    assert pages[1]["parts"] == []
    assert server.ask(view, offset=1e300, limit=2**64)["table"]["rows"] == []


def test_columns_and_short_names(server):
    whole = server.ask("stacks")
    first = whole["table"]["columns"][1]["name"]
    some = server.ask("stacks", columns=[first, "name"])
    assert some["table"]["rows"] == [row[:2] for row in whole["table"]["rows"]]
    assert some["table"]["main_column"] == "name"
    assert set(some["short_names"]) >= {name for name, _ in some["table"]["rows"]}
    assert len(set(some["short_names"].values())) == len(some["short_names"])


def test_csv_is_the_command_lines(server, recording):
    lines = succeed(PERFGLASS, "jit", recording, "--format", "csv").stdout.splitlines(True)
    assert server.ask("jit", call="csv", offset=2, limit=3)["csv"] == "".join(
        lines[:1] + lines[3:6]
    )


def test_questions_at_once_get_the_answers_they_get_alone(server, recording):
    with Server(recording) as fresh, ThreadPoolExecutor(12) as pool:
        answers = list(pool.map(lambda asked: fresh.ask(*asked), QUESTIONS * 3))
    for asked, served in zip(QUESTIONS * 3, answers):
        assert served["table"] == server.ask(*asked)["table"]


def test_a_slow_question_shows_progress_and_can_be_cancelled(recording, endless):
    with ThreadPoolExecutor() as pool, Server(recording, endless) as server:
        first = pool.submit(server.ask, "gc", file=1, slot="main")
        other = pool.submit(server.ask, "jit", file=1, slot="other")
        assert 0 < wait_for(lambda: server.call("progress", slot="main")["progress"]) < 1
        assert server.ask("gc", slot="main")["table"]["rows"]
        assert first.result()["cancelled"]
        assert server.call("progress", slot="main") == {"progress": None}

        wait_for(lambda: server.call("progress", slot="other")["progress"])
        server.call("cancel", slot="other")
        assert other.result()["cancelled"]

        with closing(server.connect()) as leaver:
            body = json.dumps(question("gc", file=1, slot="left"))
            leaver.request("POST", server.url.path + "api/query", body, JSON)
            wait_for(lambda: server.call("progress", slot="left")["progress"])
        server.call("cancel", slot="left")
        pool.submit(server.ask, "gc", file=1, slot="at exit")
        wait_for(lambda: server.call("progress", slot="at exit")["progress"])


def test_a_malformed_call_is_a_failure(server):
    changes = [
        *({"file": file} for file in [-1, 1, 0.5, 1e300, None]),
        *({"view": view} for view in ["", "view", "run", 1]),
        *({"offset": offset} for offset in [-1, 0.5, "1", None]),
        *({"columns": columns} for columns in ["name", [1], [None]]),
        *({"args": args} for args in [{}, [1], [["top"]], [["top", 1]], [["top", "1"]] * 5000]),
        *({"args": [["include", text]]} for text in ["a\0b", "\ud800", "@("]),
        *({"view": "diff", "earlier": files} for files in [[], 0, [1], ["0"], [0] * 5000]),
        {"earlier": [0]},
        {"args": [["format", "json"]]},
    ]
    bodies = [json.dumps({**question("stacks"), **change}) for change in changes]
    for body in [*bodies, "", "{", "[]", "7", "[" * 100000, b'{"view": "\xff"}', b"\xc3"]:
        response = server.post("query", body)
        failure = json.loads(response.body)
        assert response.status == 200 and failure["error"] and not failure["cancelled"], body
    assert server.ask("stacks")["table"]["rows"]


def test_malformed_http_does_not_end_the_server(server):
    start = f"POST {server.url.path}api/query HTTP/1.1\r\nHost: localhost\r\n".encode()
    start += b"Content-Type: application/json\r\n"
    large = json.dumps(question("events")).encode()
    for message in [
        b"\0\xff\r\n\r\n",
        b"GET  HTTP/1.1\r\n\r\n",
        b"GET / HTTP/1.0\r\n\r\n",
        start + b"X: " + b"x" * 70000,
        start + b"Content-Length: -1\r\n\r\n",
        start + b"Content-Length: 50\r\n\r\n{",
        start + b"Transfer-Encoding: chunked\r\n\r\nzz\r\n",
        start + b"Content-Length: %d\r\n\r\n%s" % (len(large), large),
    ]:
        with socket.create_connection((server.url.hostname, server.url.port)) as client:
            client.sendall(message)
    assert server.post("query", None, {"Content-Length": str(2**31)}).status == 413
    assert server.ask("events")["table"]["rows"]


def test_several_files_and_what_becomes_of_them(recording, tmp_path):
    zipped, deleted, rewritten = (tmp_path / name for name in ["a.zip", "deleted", "rewritten"])
    with zipfile.ZipFile(zipped, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write(recording, "trace.nettrace")
    shutil.copy(recording, deleted)
    shutil.copy(recording, rewritten)
    unreadable = tmp_path / "unreadable"
    unreadable.write_bytes(recording.read_bytes()[:24])
    paths = [zipped, deleted, rewritten, unreadable]
    with Server(*paths, stop=signal.SIGINT) as server:
        catalog = server.call("catalog")
        assert catalog["files"] == [
            {
                "name": path.name,
                "path": str(path),
                "size_bytes": path.stat().st_size,
                "is_heap_snapshot": False,
            }
            for path in paths
        ]
        assert {view["name"] for view in catalog["views"]} >= {asked[0] for asked in QUESTIONS}
        server.ask("stacks", file=2)
        deleted.unlink()
        os.truncate(rewritten, 1000)
        for file in (0, 1):
            assert records(server.ask("gc", file=file)["table"]) == answer("gc", recording)["rows"]
        assert "has changed" in server.ask("gc", file=2)["error"]
        assert str(unreadable) in server.ask("gc", file=3)["error"]


def test_shelves(recording, trace, tmp_path):
    homes = {"XDG_CONFIG_HOME": tmp_path / "config", "XDG_DATA_HOME": tmp_path / "data"}
    first, second = ({"name": name, "state": "a=1", "text": "é\n"} for name in ["../a", "B"])
    trace.write_bytes(recording.read_bytes())
    other = tmp_path / "other.zip"
    with zipfile.ZipFile(other, "w") as archive:
        archive.write(recording, "trace.nettrace")

    with Server(recording, environment=homes) as server:
        for shelf in ("presets", "notes"):
            assert server.call("shelf", shelf=shelf, file=0) == {"items": []}
            for item in (second, {**first, "text": "earlier"}, first):
                found = server.call("shelf", shelf=shelf, file=0, put=item)
            assert found == {"items": [first, second]}
        for item in [{"name": "a"}, {**first, "name": ""}, {**first, "text": "x" * 300000}]:
            assert "error" in server.call("shelf", shelf="presets", file=0, put=item)
        assert "error" in server.call("shelf", shelf="../presets", file=0)
    for path in (path for home in homes.values() for path in home.rglob("*")):
        assert stat.S_IMODE(path.stat().st_mode) == (0o700 if path.is_dir() else 0o600)

    (damaged,) = [p for p in homes["XDG_CONFIG_HOME"].rglob("*.json") if '"B"' in p.read_text()]
    damaged.write_text("{")
    with Server(other, trace, environment=homes) as server:
        assert server.call("shelf", shelf="presets", file=0, remove="B") == {"items": [first]}
        assert "damaged" in server.call("shelf", shelf="presets", file=0, put=second)["error"]
        assert server.call("shelf", shelf="notes", file=0) == {"items": []}
        assert server.call("shelf", shelf="notes", file=1, remove="../a") == {"items": [second]}
    assert damaged.read_text() == "{"


@pytest.fixture
def desktop(tmp_path):
    """An environment whose xdg-open only writes down the address."""
    opener = tmp_path / "xdg-open"
    opener.write_text(f'#!/bin/sh\necho "$1" >{tmp_path}/opened\n')
    opener.chmod(0o755)
    return {"PATH": str(tmp_path), "DISPLAY": ":99"}


def test_the_browser_gets_a_ticket_that_works_once(recording, desktop, tmp_path):
    opened = tmp_path / "opened"
    with Server(recording, environment=desktop) as server:
        ticket = urlsplit(wait_for(lambda: opened.exists() and opened.read_text().strip())).path
        assert ticket != server.url.path
        assert server.request("GET", ticket).headers["Location"] == server.url.path
        assert server.request("GET", ticket).status == 403
    assert "Ctrl+C" in server.messages and "ssh" not in server.messages


@pytest.mark.parametrize("change", [{"DISPLAY": ""}, {"SSH_CONNECTION": "1"}], ids=str)
def test_without_a_screen_it_says_how_to_forward(recording, desktop, tmp_path, change):
    with Server(recording, environment={**desktop, **change}) as server:
        server.ask("info")
    assert f"-L {server.url.port}:127.0.0.1:{server.url.port}" in server.messages
    assert not (tmp_path / "opened").exists()


def test_what_cannot_be_served_is_an_error_at_the_start(server, recording, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    assert_one_line_error(perfglass("view"), 2, "trace files")
    assert_one_line_error(perfglass("view", recording, "--port", 65536), 2, "--port")
    assert_one_line_error(perfglass("view", recording, "--port", server.url.port), 1, "in use")
    assert_one_line_error(perfglass("view", recording, tmp_path / "none"), 1, "none", "cannot open")
    assert_one_line_error(perfglass("view", tmp_path / "pipe"), 1, "save it as a file")
    assert_one_line_error(perfglass("view", __file__), 1, "not a trace")
