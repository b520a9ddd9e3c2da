"""What a client makes of the server's messages, once they are opened."""

from collections import Counter, namedtuple

from .background import Background, read_odds
from .bits import Bits, Receipts
from .game import ARRAY, BACKGROUND, FOREGROUND, MAP, MIDGROUND, Game
from .snapshots import ONLY_ESCAPES, NearLevel, read_codebook
from .tables import read_server_message

KEPT = {"Call", "CallRefused", "AbilityVerdict", "AbilityExecution", "AbilityEnd", "AbilitySignal", "Cue"}

Brief = namedtuple("Brief", "actor number run")


def read_brief(data):
    bits = Bits(data)
    bits.take(1)
    bits.take(32 * bits.take(1))
    kind = bits.take(5)
    if kind > 3:
        return "None", None
    brief = Brief(bits.take(16) | bits.unsigned(1) << 16, bits.unsigned(2), bits.take(32 * bits.take(1)))
    return ("Reveal", "AbilityExecution", "AbilityEnd", "AbilitySignal")[kind], brief


class Sighting(namedtuple("Sighting", "level frame slot state")):
    def position(self):
        return [cell * self.state.type.precision[self.level].resolution / 10000 for cell in self.state[2:5]]

    def yaw(self):
        return self.state.yaw * 360 / (1 << self.state.type.precision[self.level].yaw_bits)

    def property(self, name):
        column, value = self.state.type.columns[name]
        return value.of_words(self.state.words[column:column + value.word_count])


class World:
    def __init__(self):
        self.game = self.pawn = self.levels = None
        self.stream, self.stream_bytes = b"", 0
        self.marks = Receipts()
        self.types = {}  # by actor
        self.streamed = {}  # by actor and name
        self.codebooks = [[(0, {})], [[ONLY_ESCAPES] * 11], [[ONLY_ESCAPES] * 11]]  # by level
        self.sightings, self.verdicts, self.calls = [], [], []
        self.messages = Counter()
        self.player = self.ticket = self.handled = self.farewell = None
        self.kept = self.possession = 0
        self.parents = {}  # by actor: its parent and its offset
        self.revealed = set()

    def successor(self):
        """What a new connection starts with, when it resumes this one's player."""
        world = World()
        world.game, world.player, world.ticket, world.kept = self.game, self.player, self.ticket, self.kept
        return world

    def read_map(self, actor, name):
        return {entry["Key"]: entry["Value"] for entry in self.streamed.get((actor, name), []) if entry["Used"]}

    def receive(self, channel, data):
        if channel == 0:
            self.receive_chunk(data)
        elif channel == 5:
            self.receive_message(data)
        elif channel == 2 and len(data) == 2:
            self.marks.add(int.from_bytes(data, "little"))
        elif channel == 4 and self.levels:
            for frame, members in self.levels[BACKGROUND].receive(data, self.codebooks[BACKGROUND]):
                self.see(BACKGROUND, frame, members)
        elif channel in (2, 3) and self.levels:
            level = FOREGROUND if channel == 2 else MIDGROUND
            self.see(level, *self.levels[level].receive(data, self.codebooks[level]))

    def receive_chunk(self, data):
        self.stream += data
        self.stream_bytes += len(data)
        while head := next((place + 1 for place, byte in enumerate(self.stream[:4]) if byte < 0x80), 0):
            end = head + sum((byte & 0x7F) << 7 * place for place, byte in enumerate(self.stream[:head]))
            if end > len(self.stream):
                return
            message, self.stream = self.stream[head:end], self.stream[end:]
            kind = self.receive_message(message)
            self.kept += kind in KEPT

    def receive_message(self, data):
        kind, body = read_brief(data) if data[0] % 2 else read_server_message(data)
        self.messages[kind] += 1
        getattr(self, "on_" + kind.lower(), lambda body: None)(body)
        return kind

    def see(self, level, frame, members):
        self.sightings += [Sighting(level, frame, slot, state) for slot, state in members]

    def on_welcome(self, body):
        self.game = Game(body.table(0))

    def on_worldbegin(self, body):
        frame = body.number(0, "q")
        self.levels = [Background(self.game), *(NearLevel(self.game, level, frame) for level in (MIDGROUND, FOREGROUND))]

    def on_ticket(self, body):
        self.player, self.ticket = body.number(0, "Q"), body.blob(1)

    def on_resumed(self, body):
        self.handled = body.number(0, "I")

    def on_possession(self, body):
        self.pawn, self.possession = body.number(0, "I"), body.number(2, "H")

    def on_farewell(self, body):
        self.farewell = body.number(0, "B"), body.text(1)

    def on_attachments(self, body):
        for actor, parent, *offset in body.records(0, "II3i4x"):
            self.parents[actor] = parent, offset

    def on_reveal(self, body):
        (self.revealed.add if body.number else self.revealed.discard)(body.actor)

    def on_roster(self, body):
        bits, slot, generation = Bits(body.blob(0)), -1, 0
        for _ in range(bits.unsigned()):
            slot, generation = slot + 1 + bits.unsigned(), (generation + bits.signed()) % 0x10000
            self.types[generation << 16 | slot] = self.game.take_type(bits)

    def on_spawns(self, body):
        bits = Bits(body.blob(1))
        for _ in range(bits.unsigned()):
            actor, state = bits.take(32), self.game.take_absolute(bits, BACKGROUND)
            self.types[actor] = state.type
            self.see(BACKGROUND, body.number(0, "q"), [(actor & 0xFFFF, state)])

    def on_destroys(self, body):
        for actor, in body.records(0, "I"):
            del self.types[actor]

    def on_codes(self, body):
        level = body.number(1, "B")
        self.codebooks[level].append((read_odds if level == BACKGROUND else read_codebook)(body.blob(0)))

    def on_edits(self, body):
        edits = Bits(body.blob(1))
        for actor, size, index in body.records(0, "IIH2x"):
            bits = Bits(edits.take_bytes(size))
            if actor in self.types:
                value = self.types[actor].properties[index]
                self.streamed[actor, value.name] = self.edit_array(actor, value, bits) if value.kind in (ARRAY, MAP) else value.take(bits)

    def edit_array(self, actor, value, bits):
        element = value.members[0]
        array = self.streamed.get((actor, value.name), value.take(Bits(value.initial)))[:bits.take(16)]
        while bits.has_bytes():
            first, count = bits.take(16), bits.take(16)
            array += [element.take(Bits(element.initial)) for _ in range(first + count - len(array))]
            array[first:first + count] = [element.take(bits) for _ in range(count)]
        return array

    def on_call(self, body):
        if kind := self.types.get(body.number(0, "I")):
            name, arguments = kind.rpcs[body.number(1, "H")]
            bits = Bits(body.blob(2))
            self.calls.append((name, *(argument.take(bits) for argument in arguments)))

    def on_abilityverdict(self, body):
        self.verdicts.append((self.game.abilities[body.number(1, "H")], body.number(2, "B")))
