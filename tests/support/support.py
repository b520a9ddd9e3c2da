"""Runs the real programs, on loopback. A wait fails only after a time that no slow machine needs."""

import http.client
import http.server
import itertools
import json
import os
import re
import signal
import socket
import ssl
import subprocess
import tempfile
import threading
import time
import unittest
from collections import namedtuple
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("BUILD_FOLDER", SOURCE / "build"))
BIN = BUILD / "bin"
ARENA = SOURCE / "config/arena"
PATIENCE = int(os.environ.get("PATIENCE", 120))  # seconds

Answer = namedtuple("Answer", "status headers body")
Heard = namedtuple("Heard", "method path headers body")


def eventually(condition, what="the condition"):
    """Returns what the condition does, once that is true."""
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise AssertionError(f"gave up waiting for {what() if callable(what) else what}")
        time.sleep(0.02)
    return result


def run(*command, status=0, **options):
    done = subprocess.run([str(word) for word in command], capture_output=True, text=True, timeout=10 * PATIENCE, **options)
    assert done.returncode == status, f"{command} exited {done.returncode}:\n{done.stdout}{done.stderr}"
    return done.stdout + (done.stderr if status == 1 else "")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def make_certificate(key, chain, name="game"):
    """One for loopback, which has signed itself."""
    run("openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-subj", f"/CN={name}",
        "-addext", "subjectAltName=IP:127.0.0.1,DNS:localhost", "-keyout", key, "-out", chain)


class Process:
    def __init__(self, case, command, environment=None, folder=None):
        self.log = case.folder / f"{next(case.numbers)}.log"
        with self.log.open("w") as log:
            self.child = subprocess.Popen([str(word) for word in command], stdin=subprocess.PIPE, stdout=log, stderr=subprocess.STDOUT,
                                          env={"PATH": os.environ["PATH"], **(environment or {})}, cwd=folder or case.folder)
        self.read_up_to = 0
        case.addCleanup(self.end)

    def output(self):
        return self.log.read_text(errors="replace")

    def expect(self, pattern):
        """The next match in its output."""
        def find():
            has_exited = self.child.poll() is not None
            found = re.compile(pattern).search(self.output(), self.read_up_to)
            assert found or not has_exited, f"it exited with status {self.child.returncode} and without {pattern}:\n{self.output()}"
            return found
        found = eventually(find, lambda: f"{pattern} in:\n{self.output()}")
        self.read_up_to = found.end()
        return found

    def type(self, *lines):
        self.child.stdin.write("".join(line + "\n" for line in lines).encode())
        self.child.stdin.flush()

    def event(self, name):
        return json.loads(self.expect(rf'(?m)^\{{"event":"{name}".*\n')[0])

    def finish(self):
        self.child.stdin.close()
        return self.child.wait(PATIENCE)

    def stop(self):
        self.child.send_signal(signal.SIGTERM)
        return self.finish()

    def end(self):
        self.child.kill()
        self.finish()
        assert not re.search("Sanitizer|runtime error:", self.output()), self.output()


class Daemon(Process):
    """It sheds no load, since no test may depend on the machine's speed."""

    def __init__(self, case, *settings, text="", game=ARENA, environment=None, command=None):
        self.case = case
        self.config = case.write(f"{next(case.numbers)}.toml", text)
        flags = [f"--set={setting}" for setting in ("Server.Port=0", "Admin.Port=0", "Server.ShedLoad=false", *settings)]
        super().__init__(case, [*(command or [BIN / "throngd", "--config", self.config, f"--set=Game.Path={game}"]), *flags], environment)
        self.admin_port = int(self.expect(r"admin port at http://[\d.]+:(\d+)/")[1])
        self.port = int(self.expect(r"listening (?:on 127\.0\.0\.1:(\d+)|for edges)")[1] or 0)
        self.address = f"127.0.0.1:{self.port}"
        self.urls = re.findall(r"WebSocket at (\S+)", self.output())
        self.web_port = int(self.urls[0].rsplit(":", 1)[1]) if self.urls else None
        self.headers = {}

    def http(self, method, path, body=None, **headers):
        connection = http.client.HTTPConnection("127.0.0.1", self.admin_port, timeout=PATIENCE)
        try:
            connection.request(method, path, body, {**self.headers, **{name.replace("_", "-"): value for name, value in headers.items()}})
            response = connection.getresponse()
            return Answer(response.status, response.headers, response.read().decode(errors="replace"))
        finally:
            connection.close()

    def get(self, path):
        answer = self.http("GET", path)
        assert answer.status == 200, answer
        return json.loads(answer.body)

    def tell(self, name, body=None):
        answer = self.http("POST", f"/api/messages/{name}", json.dumps(body))
        assert answer.status == 202, answer

    def metric(self, series):
        found = re.search(rf"(?m)^throng_{re.escape(series)} (\S+)$", self.http("GET", "/metrics").body)
        return float(found[1]) if found else 0

    def await_frames(self, count):
        goal = self.get("/api/status")["frames"] + count
        eventually(lambda: self.get("/api/status")["frames"] >= goal, "frames")

    def connect(self, account=None, address=None):
        token = ["--token",
                 run(BIN / "throng", "token", "sign", account, "--token-key-file", self.case.folder / "token.key").strip()] if account else []
        return Process(self.case, [BIN / "throng", "client", "--server", address or self.address, *token])

    def join(self, account=None, address=None):
        client = self.connect(account, address)
        client.pawn = client.event("ready")["self"]
        client.id = self.get(f"/api/actors/{client.pawn}")["owner"]
        return client


class StandIn(http.server.ThreadingHTTPServer):
    """A service whose port refuses connections until `start`.

    `answer` gives a status and a body for what it heard, or None to hang up, and may block.
    """

    request_queue_size = 256

    def __init__(self, case, answer=lambda heard: (200, {}), keeps_connections=False):
        super().__init__(("127.0.0.1", 0), StandInHandler, bind_and_activate=False)
        self.server_bind()
        self.case, self.answer, self.heard = case, answer, []
        self.protocol = "HTTP/1.1" if keeps_connections else "HTTP/1.0"
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.released = threading.Event()
        case.addCleanup(self.server_close)

    def secure(self):
        """Makes it speak HTTPS, with a new `certificate` that has signed itself."""
        key, self.certificate = (self.case.folder / f"{self.server_port}.{kind}" for kind in ("key", "pem"))
        make_certificate(key, self.certificate)
        self.tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self.tls.load_cert_chain(self.certificate, key)
        self.socket = self.tls.wrap_socket(self.socket, server_side=True, do_handshake_on_connect=False)
        self.url = self.url.replace("http:", "https:")
        return self

    def start(self):
        self.server_activate()
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()
        self.case.addCleanup(self.shutdown)
        self.case.addCleanup(self.released.set)
        return self

    def handle_error(self, request, address):
        """A caller may have given up."""

    def count(self, path):
        return sum(heard.path == path for heard in self.heard)


class StandInHandler(http.server.BaseHTTPRequestHandler):
    def setup(self):
        super().setup()
        self.protocol_version = self.server.protocol

    def handle_any(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        heard = Heard(self.command, self.path, self.headers, json.loads(body) if body else None)
        self.server.heard.append(heard)
        if (answer := self.server.answer(heard)) is None:
            self.close_connection = True
            return
        status, reply, *headers = answer
        reply = reply if isinstance(reply, bytes) else json.dumps(reply).encode()
        self.send_response(status)
        for header in [("Content-Length", len(reply)), *headers]:
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(reply)

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = handle_any

    def log_message(self, *_):
        pass


class Case(unittest.TestCase):
    maxDiff = None

    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory(ignore_cleanup_errors=True)))
        self.numbers = itertools.count()

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def game(self, script, toml="", name="game"):
        """The script's table is Game, and the TOML follows [Types.Player]."""
        self.write(f"{name}/game.lua", f"local Game = {{}}\n{script}\nreturn Game\n")
        return self.write(f"{name}/game.toml", f"[Game]\nPawn = 'Player'\nScript = 'game.lua'\n[Types.Player]\n{toml}").parent

    def with_tokens(self):
        """The setting that makes a daemon want tokens."""
        run(BIN / "throng", "token", "key", self.folder / "token.key")
        return f"Auth.TokenKeyFile={self.folder / 'token.key'}"

    def open_socket(self, port, receive_buffer=None):
        opened = self.enterContext(socket.socket())
        if receive_buffer:
            opened.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, receive_buffer)
        opened.settimeout(PATIENCE)
        opened.connect(("127.0.0.1", port))
        return opened
