"""A client that knows only docs/protocol.md, against the real daemon and against the golden bytes."""

import math
import random
import re

from support import BIN, SOURCE, Case, Daemon, eventually, run
from wire.client import Client
from wire.game import BACKGROUND, FOREGROUND, MIDGROUND
from wire.world import World

ORBITS = SOURCE / "tests/golden/game"
ACCEPTED, NOT_GRANTED, COOLDOWN = 0, 1, 3
KICKED = 14


def true_pose(index, tick):
    """As tests/golden/game/game.lua has it: the position, the yaw and the pitch."""
    kind, way = index % 5, index % 2 * 2 - 1
    time = (tick // 60 * 30 + min(tick % 60, 30) if kind == 3 else tick) / 30
    radius = 3 + math.sqrt(index)
    angle = index + way * (1 + index % 7) * time / radius
    z = 2 + 2 * math.sin(4 * time) if kind == 2 else 0
    leap = tick // 45 % 2 * 40 if kind == 4 else 0
    return [radius * math.cos(angle) + leap, radius * math.sin(angle), z], 30 if kind == 1 else math.degrees(angle) + way * 90, 20 * z


def sent_pose(index, frame, movers):
    """On a tick's own frame an actor is half way from its last pose, unless it is new. A leap is made at once."""
    tick = frame // 2
    (start, *angles_before), (end, *angles) = true_pose(index, tick - 1), true_pose(index, tick)
    is_new = tick == 0 or tick % 10 == 0 and index == tick // 10 % movers + 1
    if frame % 2 or is_new:
        return end, *angles
    start = end if math.dist(start, end) > 33 else start
    return [(a + b) / 2 for a, b in zip(start, end)], *((a + b) / 2 for a, b in zip(angles_before, angles))


def has_all_codes(world):
    return all(len(books) > 1 for books in world.codebooks)


def play_until(client, condition):
    def play():
        for _ in range(200):
            client.poll()
        return condition()
    eventually(play, lambda: f"the client, which has had {client.world.messages} and the reason {client.reason}")


class Tests(Case):
    def check_sightings(self, world, pose_of):
        movers = [seen for seen in world.sightings if seen.state.type.name == "Mover"]
        self.assertEqual({seen.level for seen in movers}, {FOREGROUND, MIDGROUND, BACKGROUND})
        for seen in movers:
            tick, precision = seen.frame // 2, seen.state.type.precision[seen.level]
            position, yaw, pitch = pose_of(seen.property("Index"), seen.frame)
            self.assertLessEqual(max(abs(a - b) for a, b in zip(seen.position(), position)), precision.resolution / 20000 + 0.0001, seen)
            for decoded, true, bits in ((seen.state.yaw, yaw, precision.yaw_bits), (seen.state.pitch, pitch, precision.pitch_bits)):
                self.assertLessEqual(abs((decoded * 360 / 2**bits - true + 180) % 360 - 180), 180 / 2**bits + 0.01, seen)
            self.assertEqual(seen.property("Second"), tick // 30 % 8, seen)
            self.assertTrue(seen.level == BACKGROUND or seen.property("Shade") == 0.5)
        labelled = {actor: label for (actor, name), label in world.streamed.items() if name == "Label"}
        self.assertTrue(labelled)
        for actor, label in labelled.items():
            self.assertEqual(world.streamed[actor, "Trail"], [1, int(label.removeprefix("é")) % 8])

    def test_an_independent_client_decodes_all_three_levels_through_loss(self):
        daemon = Daemon(self, "Game.Settings.Movers=1100", "PlayerClient.Networking.NumInMidground=200", "Scripts.MaxInstructions=100000000",
                        game=ORBITS)
        chance = random.Random(1)
        client = Client(daemon.port, loses=lambda: chance.random() < 0.05)
        world = client.world

        def has_met_every_form():
            near = world.levels and world.levels[FOREGROUND].seen + world.levels[MIDGROUND].seen
            return near and all(near[form] for form in ("part", "departure", "wake", "joiner", 0, 1, 2, 3, 6, 7, 9)) and \
                world.levels[BACKGROUND].seen["delta"] > 40 and len(world.levels[BACKGROUND].chains) == 2 and has_all_codes(world)
        play_until(client, has_met_every_form)
        frame = world.levels[FOREGROUND].newest
        play_until(client, lambda: world.levels[FOREGROUND].newest > frame + 90)
        self.assertIn(len(world.types), (1101, 1102))
        self.check_sightings(world, lambda index, frame: sent_pose(index, frame, 1100))

    def test_an_independent_client_decodes_a_slow_background(self):
        daemon = Daemon(self, "Game.Settings.Movers=1100", "PlayerClient.Networking.MaxKbitPerSecond=64", "Scripts.MaxInstructions=100000000",
                        game=ORBITS)
        client = Client(daemon.port)
        world = client.world
        play_until(client, lambda: world.levels and world.levels[BACKGROUND].seen["slow"] > 10)
        self.check_sightings(world, lambda index, frame: sent_pose(index, frame, 1100))

    def test_an_independent_client_reads_zero_and_the_ends_of_ranges_whose_steps_miss_them(self):
        ranges = {"Short": (-1, 1.2, 0.3), "Byte": (-1.275, 1.275, 0.01), "Tiny": (-0.1, 0.1, 1), "Even": (-0.7, 0.7, 0.1)}
        toml = "Attributes = ['Mood']\n" + "".join(f"Properties.{name} = {{ Type = 'vector', Min = {low}, Max = {high}, Step = {step} }}\n"
                                                   for name, (low, high, step) in ranges.items())
        values = ", ".join(f"{name} = Vector({low}, 0, {high})" for name, (low, high, _) in ranges.items())
        script = f"function Game:OnStart() Throng.Spawn('Player', {{ Values = {{ {values} }} }}):SetAttributeBase('Mood', 0) end"
        client = Client(Daemon(self, game=self.game(script, toml + "[Attributes.Mood]\nMin = -1\nMax = 1.2\nStep = 0.3\nDefault = 1.2")).port)

        def others():
            return [seen for seen in client.world.sightings if seen.level == FOREGROUND and seen.slot != client.world.pawn & 0xFFFF]
        play_until(client, others)
        for name, (low, high, _) in ranges.items():
            self.assertEqual(others()[-1].property(name), [low, 0, high])
        self.assertEqual((others()[-1].state.type.words[-1], others()[-1].state.words[-1]), ((4, 8), 9))

    def test_an_independent_client_joins_arena_with_a_token_and_moves_and_casts_and_calls(self):
        daemon = Daemon(self, self.with_tokens())
        client = Client(daemon.port, run(BIN / "throng", "token", "sign", "snake", "--token-key-file", self.folder / "token.key").strip())
        world = client.world
        play_until(client, lambda: world.messages["Ready"])
        self.assertIn(f"server key {client.server_key.hex()}", daemon.output())
        for ability in ("Polymorph", "Wave", "Wave"):
            client.cast(ability)
        client.call(world.pawn, "Say", "héllo")
        client.move = (32767, 0, 16384, 0)
        play_until(client, lambda: len(world.verdicts) == 3 and world.calls)
        self.assertEqual(world.verdicts, [("Polymorph", NOT_GRANTED), ("Wave", ACCEPTED), ("Wave", COOLDOWN)])
        self.assertEqual(world.calls, [("Said", "héllo")])

        def pawn():
            return next(seen for seen in reversed(world.sightings) if seen.slot == world.pawn & 0xFFFF and seen.level == FOREGROUND)
        play_until(client, lambda: pawn().position()[0] > 8 and pawn().yaw() == 90)
        self.assertEqual(world.streamed[world.pawn, "Purse.Coins"], 10)
        waving = [seen.state.words[seen.state.type.montage_places[0]] for seen in world.sightings if seen.slot == world.pawn & 0xFFFF
                  and seen.level != BACKGROUND]
        self.assertIn(1 | 1 << 3 | world.game.montages.index("Wave") << 16, waving)
        daemon.http("POST", f"/api/clients/{daemon.get('/api/clients?account=snake')['clients'][0]['id']}/kick")
        play_until(client, lambda: client.reason is not None)
        self.assertEqual(client.reason, KICKED)

    def test_an_independent_client_rides_and_resumes_from_another_socket_and_is_kicked_with_a_text(self):
        script = """function Game:OnMessage(name)
          local client = Throng.GetClients()[1]
          local hero = client:GetActors()[1]
          if name == 'Kick' then return client:Kick('Enough') end
          if name == 'Tell' then return hero:Told('meanwhile') end
          hero:AttachTo(Throng.Spawn('Player', { Owner = client }), { Offset = Vector(1, 2, 3) })
          client:Possess(hero:GetParent())
          client:JoinAudience('us')
          hero:SetAudience('us')
          hero.Scores = { ada = 1, bo = 2 }
          hero.Scores.ada = nil
          hero:Told('before')
        end"""
        daemon = Daemon(self, game=self.game(script, """Movement = {}
            Properties.Scores = { Type = 'map', Key.Type = 'string', Of.Type = 'int', MaxLength = 9, VisibleTo = 'Audience' }
            Rpcs.Told = { Kind = 'Client', Arguments = [{ Name = 'Text', Type = 'string' }] }"""))
        first = Client(daemon.port)
        play_until(first, lambda: first.world.messages["Ready"])
        hero = first.world.pawn
        daemon.tell("Ride")
        play_until(first, lambda: first.world.calls and first.world.read_map(hero, "Scores"))
        daemon.tell("Tell")
        daemon.await_frames(10)

        second = Client(daemon.port, resumes=first)
        world = second.world
        second.move = (0, 32767, 0, 8192)
        play_until(second, lambda: world.messages["Ready"] and world.read_map(hero, "Scores"))
        self.assertEqual((world.handled, world.calls), (2, [("Told", "meanwhile")]))
        self.assertEqual((world.parents, world.revealed), ({hero: (world.pawn, [10000, 20000, 30000])}, {hero}))
        self.assertEqual(world.read_map(hero, "Scores"), {"bo": 2})
        play_until(second, lambda: any(seen.slot == world.pawn & 0xFFFF and seen.position()[1] > 3 and seen.state.pitch == 128
                                       for seen in world.sightings))
        daemon.tell("Kick")
        play_until(second, lambda: world.farewell)
        self.assertEqual(world.farewell, (KICKED, "Enough"))

    def test_an_independent_client_decodes_the_golden_bytes(self):
        world = World()
        text = (SOURCE / "tests/golden/session-2.txt").read_text()
        for channel, data in re.findall(r"(?m)^(\d) (\w+)$", text):
            world.receive(int(channel), bytes.fromhex(data))
        self.check_sightings(world, lambda index, frame: sent_pose(index, frame, 24))
        self.assertTrue(has_all_codes(world))
        example = re.search(r"```hex\n(.*?)```", (SOURCE / "docs/protocol.md").read_text(), re.DOTALL)[1]
        self.assertIn("".join(example.split()), text)
