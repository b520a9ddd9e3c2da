"""Files in older encodings, and the largest files that the limits allow."""

import json
import re
import struct

from support import BIN, SOURCE, Case, Daemon, run

MIB = 1 << 20
HEADER = "[Game]\nPawn = 'P'\n[Types.P]\n"
IN_2_GB = ["prlimit", "--as=2000000000"]


def glb(text, binary):
    text = text.encode() + b" " * (-len(text) % 4)
    chunks = struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(binary), b"BIN") + binary
    return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks


class Tests(Case):
    def check(self, files, *flags, status=1):
        """Of a new game with these files."""
        name = f"game{next(self.numbers)}"
        (self.folder / name).mkdir()
        for file, text in {"game.toml": HEADER, **files}.items():
            (self.folder / name / file).write_text(text)
        config = self.write(f"{name}.toml", f"Game.Path = '{name}'")
        return run(*IN_2_GB, BIN / "throng", "check", config, *flags, status=status)

    def bake(self, contents):
        (self.folder / "clip").write_bytes(contents)
        return run(*IN_2_GB, BIN / "throng", "bake", self.folder / "clip", status=1)

    def test_the_command_in_the_changelog_converts_a_file_that_is_refused_and_harms_no_other(self):
        command = re.search(r"(?m)^ *(perl .*) FILE$", (SOURCE / "CHANGELOG.md").read_text())[1]
        text = "[Game]\r\nPawn = 'P'\r\nName = 'Café ÀÉÎõü €5 “é”'\r\n[Types.P]\r\n# it’s\r\n"
        refused = {text.encode("cp1252"): 3, text.encode().replace("’".encode(), b"\x92"): 5,
                   text.encode("utf-16-le"): 1, text.encode("utf-16-be"): 1}
        right = [text.encode(encoding) for encoding in ("utf-8", "utf-8-sig", "utf-16")]
        config, file = self.write(".throng.toml", "Game.Path = '.'"), self.folder / "game.toml"
        for contents in [*refused, *right]:
            file.write_bytes(contents)
            file.chmod(0o600)
            if contents in refused:
                self.assertIn(f"game.toml:{refused[contents]}: ", run(BIN / "throng", "check", config, status=1))
            run("sh", "-c", command + ' "$0"', file)
            self.assertEqual(file.read_bytes().decode("utf-8-sig"), text)
            self.assertEqual(file.with_suffix(".toml.bak").read_bytes(), contents)
            self.assertEqual(file.stat().st_mode & 0o777, 0o600)
            self.assertIn('"Café ÀÉÎõü €5 “é”" is valid', run(BIN / "throng", "check", config))

    def test_the_settings_of_an_edge_are_checked_without_a_game(self):
        config = self.write("edge/throng.toml", "[Cluster]\nRole = 'Edge'\n")
        self.assertIn('Cluster.Role = "Edge"', run(BIN / "throng", "check", config))
        self.assertIn("Server.Port", run(BIN / "throng", "check", config, "--set=Server.Port=-5", status=1))

    def test_a_game_at_the_limit_on_values_loads_in_2_GB_and_one_beyond_is_refused(self):
        def maps(count):
            actors = "{Type='P',Position=[1,2,3]}," * 166_000
            return {f"{i}.toml": f"Maps.M{i}.Actors = [{actors}]" for i in range(count)}
        self.assertIn("map M4, with 166000 actors", self.check(maps(5), status=0))
        self.assertIn("5.toml: with this file the game has more than the limit of 5000000 keys and values", self.check(maps(7)))

    def test_the_daemon_serves_the_largest_heightfield_in_2_GB(self):
        heights = [[x / 7 + y for x in range(512)] for y in range(512)]
        game = self.write("hills/game.toml", f"{HEADER}Movement = {{}}\n[Maps.M.Heightfield]\nCellSize = 1\nHeights = {heights}")
        command = [*IN_2_GB, BIN / "throngd", f"--set=Game.Path={game.parent}", "--set=Server.Shards=1"]
        self.assertEqual(Daemon(self, command=command).stop(), 0)

    def test_the_densest_TOML_gets_its_error_in_2_GB(self):
        filler = {f"{i}.toml": f"Maps.M{i}.Actors = [{'{},' * 1_249_000}]" for i in range(4)}
        self.assertIn("Type is missing", self.check(filler))
        dotted = "".join(f"k{i}{'.a' * 14}=0\n" for i in range(99_000))
        self.assertIn("with this file the game has more", self.check({**filler, "z.toml": dotted}))
        self.assertIn("a.toml:1: the file has more than the limit of 1500000 keys", self.check({"a.toml": f"a = [{'0,' * (8 * MIB - 9)}]"}))
        self.assertIn("larger than the limit of 16 MiB", self.check({"a.toml": " " * (16 * MIB + 1)}))

    def test_a_small_game_that_stands_for_gigabytes_is_refused(self):
        element = f"{{ Type = 'struct', Fields.S = {{ Type = 'string', MaxBytes = 1024, Default = '{'x' * 1024}' }} }}"
        array = f"{{ Type = 'array', MaxLength = 900, Of = {element}, Default = [{'{},' * 900}] }}"
        nested = f"{{ Type = 'array', MaxLength = 9000, Of = {{ Type = 'struct', Fields.A = {array} }}, Default = [{'{},' * 9000}] }}"
        choices = "".join(f"Types.Q.Components.C{i} = ['A', 'B']\n" for i in range(9))
        for text in (f"Types.Q.Properties.X = {nested}", f"Components = {{ A.Properties.X = {array}, B = {{}} }}\n{choices}"):
            self.assertIn("the game takes more than 128 MiB", self.check({"a.toml": text}))

    def test_a_trace_at_the_limit_on_rows_loads_in_2_GB_and_one_beyond_is_refused(self):
        trace = self.folder / "trace.csv"
        with trace.open("w") as file:
            file.write("time,id,x,y\n")
            file.writelines(f"{time},1,1234.56,123.456\n" for time in range(10_000_000))
        self.assertIn("is valid", self.check({}, f"--set=LoadTest.Trace={trace}", status=0))
        with trace.open("a") as file:
            file.write("0,2,0,0\n")
        self.assertIn("trace.csv:10000002: more than 10000000 rows", self.check({}, f"--set=LoadTest.Trace={trace}"))

    def test_a_glTF_file_at_its_limits_is_read_in_2_GB_and_one_beyond_is_refused(self):
        def document(**more):
            return json.dumps({"asset": {"version": "2.0"}, **more}, separators=",:")
        size = 240 * MIB
        full = document(buffers=[{"byteLength": size}], nodes=[{}] * 489_000, materials=[{}] * 10_000, extras=[0] * 1_500_000)
        self.assertIn("it has no animation", self.bake(glb(full, bytes(size))))
        size = 95 * MIB // 3 * 3
        embedded = [{"byteLength": size, "uri": "data:application/octet-stream;base64," + "A" * (size // 3 * 4)}]
        self.assertIn("it has no animation", self.bake(document(buffers=embedded).encode()))

        for text, cause in ((document(extras=[0] * 2_000_000), "2000000 JSON values"),
                            (document(nodes=[{}] * 500_000), "500000 JSON objects"),
                            (document(materials=[{}] * 10_001), "10000 materials"),
                            (document(buffers=[{"byteLength": 100 * MIB, "uri": "a.bin"}] * 3), "bytes of buffers"),
                            ('{"extras":' + "[" * 100_000 + "]" * 100_000 + "}", "64 levels")):
            self.assertIn(cause, self.bake(text.encode()))
            self.assertIn(cause, self.bake(glb(text, b"1234")))
