"""Recording a run, and `throng replay`."""

import collections
import json
import resource
import select
import shutil
import socket
import struct
import threading
import time
import zlib

from support import ARENA, BIN, SOURCE, Case, Daemon, StandIn, eventually, run

DIFFERS = 2
RULES_FIELD = 12  # of Start, in recording.fbs


def replay(file, *flags, status=0):
    return json.loads(run(BIN / "throng", "replay", file, "--json", *flags, status=status))


def of_release_1(recording):
    """The same, but its first record lacks the revision of the rules."""
    size, = struct.unpack_from("<I", recording, 12)
    start = bytearray(recording[24:24 + size])
    table, = struct.unpack_from("<I", start)
    fields = table - struct.unpack_from("<i", start, table)[0]
    struct.pack_into("<H", start, fields + 4 + 2 * RULES_FIELD, 0)
    return recording[:20] + struct.pack("<I", zlib.crc32(start)) + start + recording[24 + size:]


def slow_link(case, port, delay):
    """A port that relays one client's datagrams to that one and back, each so much later."""
    relay = case.enterContext(socket.socket(type=socket.SOCK_DGRAM))
    relay.bind(("127.0.0.1", 0))
    server, is_over = ("127.0.0.1", port), threading.Event()

    def carry():
        waiting, client = collections.deque(), None
        while not is_over.is_set():
            if select.select([relay], [], [], 0.002)[0]:
                data, sender = relay.recvfrom(2048)
                client = client or sender
                waiting.append((time.monotonic() + delay, data, client if sender == server else server))
            while waiting and waiting[0][0] <= time.monotonic():
                relay.sendto(*waiting.popleft()[1:])
    thread = threading.Thread(target=carry)
    thread.start()
    case.addCleanup(thread.join)
    case.addCleanup(is_over.set)
    return relay.getsockname()[1]


class Tests(Case):
    def record(self, *settings, **options):
        daemon = Daemon(self, f"Recording.Folder={self.folder / 'runs'}", *settings, **options)
        daemon.file, = (self.folder / "runs").iterdir()
        return daemon

    def test_a_run_with_players_and_reloads_and_replies_and_messages_replays_to_the_same_hash(self):
        game = shutil.copytree(ARENA, self.folder / "arena")
        players = StandIn(self, lambda heard: (200, {"Coins": len(heard.path)})).start()
        daemon = self.record(self.with_tokens(), "LoadTest.Crowd=1100", "Server.Shards=2", "Server.TickThreads=3",
                             f"Backend.Services.Players.Url={players.url}", game=game)
        client = daemon.join("first")
        client.type('set Name "Magpie"', "move 1 0", "jump", "execute LightAttack", "wait 1", 'rpc self PlantBanner ["mine"]', "equip 2",
                    "execute Fireball")
        daemon.config.write_text("Game.Settings.Festival = true")
        daemon.expect("Festival changed")
        (game / "game.lua").write_text((game / "game.lua").read_text().replace("Tell(text)", "Tell(text .. math.random(1000))"))
        daemon.expect("reloaded the scripts")
        daemon.tell("Announce", "number ")
        client.expect(r"number \d")
        run(BIN / "throng", "bots", "--server", daemon.address, "--token-key-file", self.folder / "token.key", "--count", 8, "--seconds", 3)
        frames = daemon.get("/api/status")["frames"]
        self.assertEqual(daemon.stop(), 0)

        shutil.rmtree(game)
        requests = len(players.heard)
        outcome = replay(daemon.file)
        self.assertEqual((outcome["matches"], outcome["cut_short"], len(players.heard)), (True, False, requests))
        self.assertGreater(outcome["frames"], frames)
        self.assertEqual(replay(daemon.file)["hash"], outcome["hash"])
        self.assertEqual(daemon.file.stat().st_mode & 0o777, 0o600)
        self.assertNotIn((self.folder / "token.key").read_bytes().strip(), daemon.file.read_bytes())

    def test_a_run_whose_navmesh_changes_replays_to_the_same_hash_without_its_mesh_file(self):
        mesh = self.write("game/wall.obj", "v 5 0 1\nv 5 0 30\nv 5 3 30\nv 5 3 1\nf 1 2 3 4\n")
        game = self.game("""
          function Game:OnStart()
            local door, walker = Throng.Spawn("Door", { Position = Vector(5, 5, 0) }), Throng.Spawn("Walker")
            Throng.Every(0.2, function() door:SetColliderEnabled(not door:IsColliderEnabled()) end)
            Throng.Every(0, function()
              walker:MoveTo(Vector(math.random(6, 9), -5, 0))
              walker.Corners = #Throng.FindPath(Vector(), Vector(9, -5, 0))
              if walker:GetPosition().X > 5.5 then print("through") end
            end)
          end""", """[Types.Door]\nCollider.Boxes = [{ Size = [0.1, 12, 3] }]\n[Types.Walker]\nMovement = {}\nProperties.Corners = { Type = 'int' }
          [Maps.M]\nMeshes = [{ File = 'wall.obj' }]""")
        (game / "game.toml").write_text((game / "game.toml").read_text().replace("[Game]", "[Game]\nMaps = ['M']"))
        daemon = self.record(game=game)
        daemon.expect("through")
        self.assertEqual(daemon.stop(), 0)
        mesh.unlink()
        self.assertTrue(replay(daemon.file)["matches"])

    def test_a_run_whose_scripts_the_clock_cut_off_replays_to_the_same_hash(self):
        self.write("game/player.lua", """return { OnTick = function(self, seconds)
          for _ = 1, 50 do self.N = (self.N + math.random(9)) % 1000 end
          if seconds > 0.05 then print("waited") end
        end }""")
        game = self.game("function Game:OnStart() for _ = 1, 5000 do Throng.Spawn('Player') end end",
                         "Script = 'player.lua'\nProperties.N = { Type = 'int' }")
        daemon = self.record("Scripts.MaxInstructions=1000000000", game=game)
        daemon.expect("waited")
        daemon.await_frames(30)
        self.assertEqual(daemon.stop(), 0)
        self.assertTrue(replay(daemon.file)["matches"])

    def test_the_first_tick_that_differs_is_named(self):
        script = """
          function Game:OnStart() self.actor = Throng.Spawn("Player") end
          function Game:OnMessage() print("at", math.floor(Throng.GetTime() * 30 + 0.5)) self.actor:{} end"""
        toml = "Script = 'player.lua'\nProperties = { N = { Type = 'int', Max = 9 }, S = { Type = 'string' } }"

        def game(action, name):
            self.write(f"{name}/player.lua", "return { Set = function(self, key, value) self[key] = value end }")
            return self.game(script.format(action), toml, name)

        daemon = self.record(game=game("IsValid()", "recorded"))
        daemon.await_frames(20)
        daemon.tell("Go")
        tick = int(daemon.expect(r"at (\d+)\n")[1])
        daemon.await_frames(20)
        daemon.stop()
        self.assertTrue(replay(daemon.file, "--game", game("GetId()", "same"))["matches"])
        for action in ("SetPosition(Vector(0, 0, 0.001))", "Set('N', 1)", "Set('S', 'a')", "Destroy()", "SetPriority(1)"):
            outcome = replay(daemon.file, "--game", game(action, "changed"), status=DIFFERS)
            self.assertEqual((outcome["matches"], outcome["first_differing_tick"]), (False, tick), action)

    def test_a_recording_of_other_rules_that_plays_otherwise_is_played_to_its_end_and_said_to_be_incomparable(self):
        daemon = self.record(game=self.game("function Game:OnMessage() print('at the end') end"))
        daemon.join().type("move 1 0")
        daemon.await_frames(30)
        daemon.tell("Go")
        daemon.expect("at the end")
        daemon.stop()
        old = self.folder / "old.throngrec"
        old.write_bytes(of_release_1(daemon.file.read_bytes()))
        whole = replay(daemon.file)
        self.assertEqual((whole["matches"], whole["comparable"], whole["rules"]), (True, True, 2))
        self.assertEqual(replay(old), {**whole, "rules": 1})

        # As a corrected rule may, this gives every later actor another id.
        changed = ["--game", self.game("function Game:OnStart() Throng.Spawn('Player') end", name="changed")]
        self.assertEqual(replay(daemon.file, *changed, status=DIFFERS)["first_differing_frame"], 0)
        outcome = replay(old, *changed)
        self.assertEqual([outcome[key] for key in ("matches", "comparable", "first_differing_frame", "frames")], [None, False, None, whole["frames"]])
        self.assertIn("its hashes cannot be compared: it was recorded under revision 1 of the rules", run(BIN / "throng", "replay", old, *changed))

    def test_a_sync_time_that_only_a_slow_link_explains_replays_to_the_same_hash(self):
        daemon = self.record(game=self.game("", "Abilities = ['Nova']\n[Abilities.Nova]\nSyncDelay = 1"))
        daemon.address = f"127.0.0.1:{slow_link(self, daemon.port, 0.25)}"
        client = daemon.join()
        client.type("wait 1", "execute Nova")
        client.event("ability_accepted")
        daemon.stop()
        self.assertTrue(replay(daemon.file)["matches"])

    def test_a_file_that_a_crash_cut_short_replays_up_to_the_cut_and_damage_is_named(self):
        daemon = self.record()
        daemon.join().type("move 0 1")
        daemon.await_frames(60)
        size = daemon.file.stat().st_size
        eventually(lambda: daemon.file.stat().st_size > size + 3000)
        daemon.child.kill()
        daemon.finish()
        whole, frames = daemon.file.read_bytes(), replay(daemon.file)["frames"]

        def changed(data):
            (self.folder / "changed").write_bytes(data)
            return self.folder / "changed"

        for data in (whole[:-1], whole[:-1001], whole[:-1001] + bytes(5000), whole + b"\1\2\3"):
            outcome = replay(changed(data))
            self.assertEqual((outcome["matches"], outcome["cut_short"]), (True, True))
            self.assertTrue(frames - 30 < outcome["frames"] <= frames)
        for data, cause in [(whole[:-999] + bytes([whole[-999] ^ 1]) + whole[-998:], "is damaged at byte"),
                            (whole[:100], "cut short before its game"),
                            (b"", "not a Throng recording"), (whole[:8] + b"\x63" + whole[9:], "has format 99")]:
            self.assertIn(cause, run(BIN / "throng", "replay", changed(data), status=1))

    def test_a_full_disk_stops_the_recording_and_not_the_game(self):
        daemon = self.record()
        client = daemon.join()
        self.assertEqual(daemon.metric("recording"), 1)
        resource.prlimit(daemon.child.pid, resource.RLIMIT_FSIZE, 2 * (daemon.file.stat().st_size + 4001,))
        daemon.expect("has stopped, and the game goes on: File too large")
        client.type("execute Wave")
        client.event("ability_accepted")
        eventually(lambda: daemon.metric("recording") == 0)
        self.assertEqual(daemon.stop(), 0)
        self.assertTrue(replay(daemon.file)["matches"])

    def test_a_recording_stops_at_its_limit(self):
        daemon = self.record("Recording.MaxMegabytes=1", game=self.game("function Game:OnMessage() end"))
        for _ in range(6):
            daemon.tell("Bulk", 200000 * "a")
        daemon.expect("it has reached Recording.MaxMegabytes")
        self.assertLessEqual(daemon.file.stat().st_size, 1 << 20)
        self.assertFalse(replay(daemon.file)["cut_short"])

    def test_a_recording_of_release_1_plays_to_its_end(self):
        outcome = replay(SOURCE / "tests/golden/format-1.throngrec")
        self.assertEqual([outcome[key] for key in ("frames", "cut_short", "rules", "matches")], [121, False, 1, None])

    def test_a_recording_of_release_2_with_a_resume_and_a_tuning_replays_to_its_hash(self):
        outcome = replay(SOURCE / "tests/golden/release-2.throngrec")
        self.assertEqual([outcome[key] for key in ("frames", "cut_short", "rules", "hash")], [279, False, 2, "6f9444055a849f20"])
        self.assertTrue(outcome["matches"])
