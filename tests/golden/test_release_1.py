"""What users stored and built with release 1 still works. Release 1 made tests/golden/release-1, whose keys protect nothing."""

import ctypes
import json
import re

from support import BIN, BUILD, SOURCE, Case, Daemon, Process, run

STORED = SOURCE / "tests/golden/release-1"
SERVER_KEY = "08545bb3880e23ef9c58e82373f298b8cd98e1888c2fec92f57a457dc4f67469"


def declarations(header):
    """Each function, struct field and constant, in order, without comments or spacing."""
    text = re.sub(r"/\*.*?\*/|#[^\n]*", "", header.read_text().replace("THRONG_API ", ""), flags=re.DOTALL)
    return [" ".join(part.split()) for part in re.split(r"[;{}]|(?<=\d),", text) if part.strip()]


class Tests(Case):
    def start(self, name):
        return Daemon(self, command=[BIN / "throngd", "--config", STORED / name / "throng.toml"])

    def test_the_demo_and_the_starter_game_of_release_1_load_and_take_a_player(self):
        for name in ("demo", "starter"):
            daemon = self.start(name)
            client = daemon.join()
            client.type("move 1 0", "wait 0.5", "get self")
            self.assertEqual(client.event("actor")["id"], client.pawn)
            self.assertEqual(daemon.stop(), 0)
            self.assertNotRegex(daemon.output(), r"Z error ")

    def test_every_setting_and_key_file_of_release_1_keeps_its_meaning(self):
        folder = STORED / "operated"
        checked = run(BIN / "throng", "check", folder / "throng.toml")
        table = ""
        for line in (folder / "throng.toml").read_text().splitlines():
            if line.startswith("["):
                table = line.strip("[]") + "."
            elif re.match(r"\w+ = [^{]", line) and not re.match(r"\w+File|Path", line):
                self.assertIn(f"  {table}{line}\n", checked)

        daemon = self.start("operated")
        token = run(BIN / "throng", "token", "sign", "wren", "--token-key-file", folder / "token.secret", "--audience", "harbour")
        Process(self, [BIN / "throng", "client", "--server", daemon.address, "--server-key", SERVER_KEY, "--token", token.strip()])
        daemon.expect(r"aboard wren 0\.5\n")
        self.assertEqual(daemon.http("GET", "/api/status").status, 401)
        self.assertEqual(daemon.http("GET", "/api/status", Authorization="Bearer " + (folder / "admin.secret").read_text().strip()).status, 200)

    def test_the_recordings_of_release_1_play_to_their_end(self):
        for name, frames in (("arena", 261), ("harbour", 211)):
            outcome = json.loads(run(BIN / "throng", "replay", STORED / f"{name}.throngrec", "--json"))
            self.assertEqual((outcome["frames"], outcome["cut_short"], outcome["first_differing_tick"]), (frames, False, None))

    def test_a_program_built_on_the_headers_of_release_1_plays_with_this_library(self):
        lines = run(BIN / "throng_release_1_player", self.start("operated").address, SERVER_KEY).splitlines()
        self.assertEqual(lines[:1] + sorted(lines[1:4]) + lines[4:], [
            "welcome to Harbour", "Hail was accepted", "Name is Magpie", "Rang 3", "21 actors, 8 in the foreground", "ended: left"])

    def test_the_header_and_the_library_have_only_grown_since_release_1(self):
        old, new = declarations(STORED / "include/throng.h"), iter(declarations(SOURCE / "client/include/throng.h"))
        self.assertEqual([declaration for declaration in old if declaration not in new][:1], [])
        library = ctypes.CDLL(BUILD / "lib/libthrong.so.1")
        functions = re.findall(r"(throng_\w+)\(", " ".join(old))
        self.assertGreater(len(functions), 40)
        self.assertEqual([name for name in functions if not hasattr(library, name)], [])
