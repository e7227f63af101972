import csv
import json
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

import mashair

ROOT = Path(__file__).parents[3]


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def sample():
    with (ROOT / "crates/corpus/data/sample.csv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    return {name: [row[name] for row in rows] for name in rows[0]}


@pytest.fixture(scope="session")
def builtin():
    return mashair.Classifier.builtin()


@pytest.fixture(scope="session")
def svm(sample):
    return mashair.train(sample["text"], sample["label"], recipe="svm")


@pytest.fixture(scope="session")
def tiny_encoder():
    return ROOT / "crates/encoder/tests/recorded/bert"


@pytest.fixture(scope="session")
def command():
    """Runs the command that the package installs, and gives what it prints."""

    def run(*arguments):
        line = [sys.executable, "-m", "mashair", *map(str, arguments)]
        return subprocess.run(line, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout

    return run


class Endpoint(BaseHTTPRequestHandler):
    """Calls a text positive if its length is even."""

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        rows = json.loads(request["messages"][-1]["content"])
        self.server.texts += [row["text"] for row in rows]
        self.server.ended.wait(self.server.delay)
        sides = ["positive", "negative"]
        labels = [{"id": row["id"], "label": sides[len(row["text"]) % 2]} for row in rows]
        message = {"content": json.dumps({"labels": labels})}
        body = json.dumps({"choices": [{"message": message, "finish_reason": "stop"}]}).encode()
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def endpoint(monkeypatch, tmp_path):
    """A chat endpoint on loopback."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Endpoint) as server:
        server.texts, server.delay, server.ended = [], 0, threading.Event()
        monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{server.server_port}/v1")
        monkeypatch.setenv("MASHAIR_CACHE", str(tmp_path / "cache"))
        monkeypatch.delenv("OPENAI_API_KEY", raising=False)
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.ended.set()
        server.shutdown()
