"""What a client makes of the server's messages, once they are opened."""

from collections import Counter, namedtuple

from .background import Background
from .bits import Bits
from .game import ARRAY, BACKGROUND, FOREGROUND, MIDGROUND, Game
from .snapshots import ONLY_ESCAPES, NearLevel, read_codebook
from .tables import read_server_message


class Sighting(namedtuple("Sighting", "level frame slot state")):
    def position(self):
        return [cell * self.state.type.precision[self.level].step / 10000 for cell in self.state[2:5]]

    def yaw(self):
        return self.state.yaw * 360 / (1 << self.state.type.precision[self.level].yaw_bits)

    def property(self, name):
        column, value = self.state.type.columns[name]
        return value.of_words(self.state.words[column:column + value.word_count])


class World:
    def __init__(self):
        self.game = self.pawn = self.levels = None
        self.position = self.received = 0
        self.types = {}  # by actor
        self.streamed = {}  # by actor and name
        self.codebooks = [[ONLY_ESCAPES] * 100]
        self.sightings, self.verdicts, self.calls = [], [], []
        self.messages = Counter()

    def receive(self, channel, data):
        self.received += len(data) + 27 if channel != 1 else 0
        self.position += channel == 0
        if channel == 0 or channel == 5 and self.levels:
            kind, body = read_server_message(data)
            self.messages[kind] += 1
            getattr(self, "on_" + kind.lower(), lambda body: None)(body)
        elif channel == 4 and self.levels:
            for frame, members in self.levels[BACKGROUND].receive(data):
                self.see(BACKGROUND, frame, members)
        elif channel in (2, 3) and self.levels:
            level = FOREGROUND if channel == 2 else MIDGROUND
            self.see(level, *self.levels[level].receive(data, self.codebooks))

    def see(self, level, frame, members):
        self.sightings += [Sighting(level, frame, slot, state) for slot, state in members]

    def on_welcome(self, body):
        self.game = Game(body.table(0))

    def on_worldbegin(self, body):
        self.position, self.pawn = body.number(0, "q"), body.number(1, "I")
        self.levels = [Background(self.game), *(NearLevel(self.game, level, self.position) for level in (MIDGROUND, FOREGROUND))]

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
        self.codebooks.append(read_codebook(body.blob(0)))

    def on_edits(self, body):
        edits = Bits(body.blob(1))
        for actor, size, index in body.records(0, "IIH2x"):
            bits = Bits(edits.take_bytes(size))
            if actor in self.types:
                value = self.types[actor].properties[index]
                self.streamed[actor, value.name] = self.edit_array(actor, value, bits) if value.kind == ARRAY else value.take(bits)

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
