"""Starts the real programs for a run, and reads what they use."""

import contextlib
import json
import os
import re
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
BIN = ROOT / "build/bin"
RESULTS = ROOT / "build/benchmark"
WORLD = 10000

Figures = dict[str, Any]


def output_of(*command: object, folder: Path = ROOT) -> str:
    """A command's progress goes on to standard error."""
    words = [str(word) for word in command]
    return subprocess.run(words, cwd=folder, check=True, stdout=subprocess.PIPE, text=True).stdout


def in_own_network(module: str, call: str) -> Figures:
    """Makes the call in a new network namespace. It prints its figures."""
    command = ["unshare", "--user", "--map-root-user", "--net", sys.executable, "-B", "-c", f"import {module}; {module}.{call}"]
    return dict(json.loads(output_of(*command, folder=ROOT / "benchmarks")))


class Program:
    def __init__(self, process: "subprocess.Popen[bytes]", log: Path) -> None:
        self.process = process
        self.log = log

    def expect(self, pattern: str) -> str:
        """The pattern's group, once the log has it."""
        deadline = time.monotonic() + 60
        while not (found := re.search(pattern, self.log.read_text())):
            if self.process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"a program did not start: {self.log.read_text()}")
            time.sleep(0.05)
        return found[1]

    def cpu_seconds(self) -> float:
        """Linux names a process's CPU clock by its id."""
        return time.clock_gettime(~self.process.pid << 3 | 2)

    def megabytes(self) -> float:
        return int(Path(f"/proc/{self.process.pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6

    def cores_until(self, wait: Callable[[], object]) -> float:
        start, cpu = time.monotonic(), self.cpu_seconds()
        wait()
        return (self.cpu_seconds() - cpu) / (time.monotonic() - start)


class Daemon(Program):
    """A server on free ports. A world has no address."""

    def __init__(self, started: Program) -> None:
        super().__init__(started.process, started.log)
        self.address = self.expect(r"listening \w+ (\S+)")
        self.admin = self.expect(r"admin port at (\S+)")

    def metric(self, series: str) -> float:
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(self.admin + "metrics") as answer:
            found = re.search(rf"(?m)^throng_{re.escape(series)} (\S+)$", answer.read().decode())
        return float(found[1]) if found else 0

    def overrun_share(self) -> float:
        counts = re.findall(r"(\d+) of (\d+) frames overran", self.log.read_text())
        return sum(int(late) for late, _ in counts) / max(sum(int(frames) for _, frames in counts), 1)


@contextlib.contextmanager
def program(*command: object) -> Iterator[Program]:
    with tempfile.NamedTemporaryFile() as log, subprocess.Popen([str(word) for word in command], stdout=log, stderr=log) as process:
        try:
            yield Program(process, Path(log.name))
        finally:
            process.terminate()


@contextlib.contextmanager
def daemon(*settings: str, prefix: Sequence[str] = ()) -> Iterator[Daemon]:
    flags = [f"--set={setting}" for setting in ("Server.Address=127.0.0.1", "Server.Port=0", "Admin.Port=0", *settings)]
    with program(*prefix, BIN / "throngd", "--config", ROOT / "config/throng.toml", *flags) as started:
        yield Daemon(started)
