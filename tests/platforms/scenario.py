"""Plays the one scenario through any binding's program, and compares what that prints with transcript.txt."""

import os
import re
from pathlib import Path

from relays import TcpRelay, UdpRelay
from support import Case, Daemon, Process, SOURCE, eventually

HERE = Path(__file__).resolve().parent
TRANSCRIPT = (HERE / "transcript.txt").read_text().splitlines()


def code_of(page, language):
    """The blocks of code in that language on a page of the manual."""
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```$", (SOURCE / "docs" / page).read_text())


class PlatformCase(Case):
    def start(self, *command, folder=None):
        """Some programs colour their output under CI, even in a file."""
        plain = {name: value for name, value in os.environ.items() if name != "FORCE_COLOR"}
        return Process(self, command, {**plain, "NO_COLOR": "1"}, folder)

    def serve_scenario(self, over_websocket=False, **options):
        """The address that the scenario is to join."""
        self.server = Daemon(self, "Server.WebSocketPort=0", game=HERE / "game", **options)
        self.relay = TcpRelay(self, self.server.web_port) if over_websocket else UdpRelay(self, self.server.port)
        return self.relay.address

    def follow_scenario(self, read):
        """`read` gives the lines that have been printed."""
        eventually(lambda: "cut the line" in read(), lambda: f"the cut, after {read()}")
        self.relay.cut()
        eventually(lambda: len(read()) >= len(TRANSCRIPT), lambda: f"the end, after {read()}")
        self.assertEqual(read(), TRANSCRIPT)
        eventually(lambda: self.server.metric('disconnects_total{reason="left"}') == 1, "the server to hear of the leave")

    def play_scenario(self, *command, folder=None, **options):
        program = self.start(*command, self.serve_scenario(**options), folder=folder)

        def read():
            has_failed = program.child.poll()
            self.assertFalse(has_failed, program.output())
            return program.output().splitlines()
        self.follow_scenario(read)
        self.assertEqual(program.finish(), 0)
