"""The game definition: values, the words of each type, and the absolute record."""

import math
import struct
from collections import namedtuple

from .bits import Bits, unzigzag
from .words import change_words

BACKGROUND, MIDGROUND, FOREGROUND = range(3)
BOOL, INT, FLOAT, STRING, ENUM, ANGLE, VECTOR, ROTATION, ACTOR, STRUCT, ARRAY, MAP = range(12)

Precision = namedtuple("Precision", "resolution yaw_bits pitch_bits")
Word = namedtuple("Word", "bits initial")
State = namedtuple("State", "type incarnation x y z yaw pitch words")


def nearest(number):
    return math.floor(number + 0.5)


class Range:
    """The words of a quantised range."""

    def __init__(self, low, high, resolution):
        def is_full(word):
            return word + 1 in (1 << 8, 1 << 16, 1 << 24, 1 << 32)

        self.low, self.high, self.resolution = low, high, resolution
        multiples = (high - low) / resolution
        top = nearest(multiples)
        if (multiples - top > 1e-5 if top else high > low) and not is_full(top):
            top += 1
        self.top, self.zero = top, None
        if low < 0 < high:
            near = nearest(-low / resolution)
            is_multiple = 0 < near < top and abs(-low / resolution - near) <= 1e-5
            self.zero = min(max(near, 1), top - 1) if is_multiple or is_full(top) else top + 1
        self.bits = max(top, self.zero or 0).bit_length()

    def number(self, word):
        return 0 if word == self.zero else self.high if word == self.top else self.low + word * self.resolution

    def word(self, number):
        multiples = (number - self.low) / self.resolution
        words = [nearest(multiples), int(multiples), min(int(multiples) + 1, self.top), self.top, self.zero or 0]
        return min(words, key=lambda word: abs(self.number(word) - number))


class ValueType:
    def __init__(self, table):
        self.name, self.kind = table.text(0), table.number(1, "B")
        self.min, self.max, self.resolution = (table.number(place, "d") for place in (2, 3, 4))
        self.angle_bits, self.choices = table.number(6, "B"), table.texts(7)
        self.members = [ValueType(member) for member in table.tables(8)]
        self.initial = table.blob(9)
        self.range = Range(self.min, self.max, self.resolution) if self.kind in (FLOAT, VECTOR) and self.resolution else None
        self.word_count = {STRING: 0, STRUCT: 0, ARRAY: 0, MAP: 0, VECTOR: 3, ROTATION: 3}.get(self.kind, 1)
        self.bits = self.word_bits() if self.word_count else 0

    def word_bits(self):
        if self.kind in (ANGLE, ROTATION):
            return self.angle_bits
        if self.kind == ACTOR or self.kind in (FLOAT, VECTOR) and not self.resolution:
            return 32
        if self.kind in (BOOL, ENUM):
            return 1 if self.kind == BOOL else (len(self.choices) - 1).bit_length()
        return self.range.bits if self.range else nearest(self.max - self.min).bit_length()

    def take_words(self, bits):
        return [bits.take(8 * max((self.bits + 7) // 8, 1)) for _ in range(self.word_count)]

    def of_word(self, word):
        if self.kind in (FLOAT, VECTOR):
            return self.range.number(word) if self.range else struct.unpack("<f", struct.pack("<I", word))[0]
        if self.kind in (ANGLE, ROTATION):
            return word * 360 / (1 << self.angle_bits)
        return self.choices[word] if self.kind == ENUM else {BOOL: bool(word), INT: int(self.min) + word, ACTOR: word}[self.kind]

    def of_words(self, words):
        return [self.of_word(word) for word in words] if self.word_count == 3 else self.of_word(words[0])

    def take(self, bits):
        """One packed value."""
        if self.kind == STRING:
            return bits.take_bytes(bits.take(16)).decode()
        if self.kind == STRUCT:
            return {field.name: field.take(bits) for field in self.members}
        if self.kind in (ARRAY, MAP):
            return [self.members[0].take(bits) for _ in range(bits.take(16))]
        return self.of_words(self.take_words(bits))


class ActorType:
    def __init__(self, table, game):
        self.name = table.text(0)
        self.precision = [Precision(*table.record(place, "iBB")) for place in (1, 2, 3)]
        self.rpcs = [(rpc.text(0), [ValueType(argument) for argument in rpc.tables(6)]) for rpc in table.tables(9)]
        self.properties = [ValueType(declared.table(0)) for declared in table.tables(5)]
        self.columns = {}
        self.words = [Word(3, 0)]
        self.word_counts, self.montage_places = [], []
        kit = table.table(6)
        for level in (BACKGROUND, MIDGROUND, FOREGROUND):
            if game.montages and level == MIDGROUND:
                self.montage_places += range(len(self.words), len(self.words) + 3)
                self.words += [Word(16 + (len(game.montages) - 1).bit_length(), 0), Word(31, 0), Word(21, 1000)]
            if game.montages and level == FOREGROUND:
                self.montage_places.append(len(self.words))
                self.words.append(Word(30, 1000 | 31 << 13))
            for declared, value in zip(table.tables(5), self.properties):
                if declared.number(1, "B") == level and not declared.number(3, "B") and value.word_count:
                    self.columns[value.name] = (len(self.words), value)
                    self.words += [Word(value.bits, word) for word in value.take_words(Bits(value.initial))]
            self.add_attributes(kit, game, level)
            if level == FOREGROUND:
                self.add_tags(kit, game)
            self.word_counts.append(len(self.words))

    def add_attributes(self, kit, game, level):
        for amount, index in kit.records(2, "qH6x"):
            attribute = game.attributes[index]
            if attribute.number(4, "B", None) == level:
                amounts = Range(*(attribute.number(place, "q") for place in (1, 2, 5)))
                self.words.append(Word(amounts.bits, amounts.word(amount)))

    def add_tags(self, kit, game):
        self.first_tag_word = len(self.words)
        held = [game.tags[index] + "." for index, in kit.records(3, "H")]
        mask = sum(1 << index for index, tag in enumerate(game.tags) if any(name.startswith(tag + ".") for name in held))
        self.words += [Word(min(len(game.tags) - first, 32), mask >> first & 0xFFFFFFFF) for first in range(0, len(game.tags), 32)]


class Game:
    def __init__(self, table):
        self.name, self.pawn_type = table.text(0), table.number(3, "H")
        self.abilities = [ability.text(0) for ability in table.tables(2)]
        self.attributes, self.tags = table.tables(6), table.texts(7)
        self.montages = [montage.text(0) for montage in table.tables(10)]
        self.types = [ActorType(declared, self) for declared in table.tables(1)]

    def take_type(self, bits):
        return self.types[bits.take((len(self.types) - 1).bit_length())]

    def take_absolute(self, bits, level):
        kind = self.take_type(bits) if bits.take(1) else self.types[self.pawn_type]
        incarnation, width = bits.take(4), bits.take(5) + 1
        x, y, z = unzigzag(bits.take(width)), unzigzag(bits.take(width)), bits.signed()
        _, yaw_bits, pitch_bits = kind.precision[level]
        yaw, pitch = bits.take(yaw_bits), pitch_bits and bits.take(pitch_bits * bits.take(1))
        words = change_words(bits, kind, [word.initial for word in kind.words[:kind.word_counts[level]]])
        return State(kind, incarnation, x, y, z, yaw, pitch, words)
