"""The foreground and the midground."""

from collections import Counter

from .bits import Bits, Receipts, unwrap
from .prediction import RESTING, Prediction
from .words import ESCAPE, change_words

LAST_PLACE = 65535
ONLY_ESCAPES = {(0, 0): ESCAPE}


def read_code(bits):
    """A prefix code, as its symbols by length and codeword."""
    count = bits.unsigned()
    if not count:
        return ONLY_ESCAPES
    lengths, symbol = [], -1
    for _ in range(count):
        symbol += 1 + bits.unsigned(1)
        lengths.append((bits.take(4), symbol))
    lengths.append((bits.take(4), ESCAPE))
    code, word, last_length = {}, 0, 0
    for length, symbol in sorted(lengths):
        word <<= length - last_length
        code[length, word] = symbol
        word, last_length = word + 1, length
    return code


def read_codebook(data):
    bits = Bits(data)
    return [read_code(bits) for _ in range(11)]


def read_symbol(bits, code):
    length = word = 0
    while (length, word) not in code:
        length, word = length + 1, word << 1 | bits.take(1)
    return code[length, word]


def read_residual(bits, code):
    """The four misses, that of the pitch, and whether word changes follow."""
    symbol = read_symbol(bits, code)
    if symbol == ESCAPE:
        classes, extras = [bits.unsigned() for _ in range(4)], bits.take(1)
    else:
        classes, extras = [symbol >> 3 * axis & 7 for axis in range(4)], symbol >> 12
    misses = []
    for size in classes:
        negative = size and bits.take(1)
        magnitude = 64 + bits.unsigned(6) if size == 7 else size and (1 << size - 1) + bits.take(size - 1)
        misses.append(-magnitude if negative else magnitude)
    pitch = extras and bits.signed()
    return misses, pitch, bits.take(1) if pitch else extras


class NearLevel:
    def __init__(self, game, level, frame):
        self.game, self.level, self.newest = game, level, frame
        self.complete = {}  # by frame, the members in order: each a slot and a state
        self.parts = {}
        self.receipts = Receipts()
        self.seen = Counter()

    def receive(self, data, codebooks):
        """Returns the frame and the members of this part, or none if it cannot be used."""
        bits = Bits(data)
        frame, lead, span, book = unwrap(bits.take(16), self.newest), bits.take(6), bits.take(6), bits.take(2)
        has_needs, is_part = bits.take(1), bits.take(1)
        bits.take(16 * has_needs)
        first, end = (bits.take(16), bits.take(16)) if is_part else (0, LAST_PLACE)
        age = (len(codebooks) - 1 - book) % 4
        base = self.complete.get(frame - lead) if lead else []
        older = self.complete.get(frame - lead - span) if span else []
        if age > 1 or base is None or older is None or frame in self.complete:
            return frame, []
        members = self.read_body(bits, first, end, base, dict(older), (lead << 16) // span if span else 0, codebooks[-1 - age], frame)
        self.seen["part"] += is_part
        self.file(frame, first, end, members)
        return frame, members

    def read_body(self, bits, first, end, base, older, ratio, codes, frame):
        source = first + (bits.unsigned() if first else 0)
        joiners = bits.unsigned()
        slot_bits = bits.take(4) + 1 if joiners else 0
        novices, departure_count, wake_count = bits.unsigned(), bits.unsigned(), bits.unsigned()
        departures, place = Counter(), 0
        for _ in range(departure_count):
            place += bits.unsigned(5)
            departures[place] += bits.unsigned() + 1
        wakes, place = set(), -1
        for _ in range(wake_count):
            place += 1 + bits.unsigned(5)
            wakes.add(place)
        bits.align()
        self.seen.update(departure=departure_count, wake=wake_count, joiner=joiners)

        kept = len(base) - source - departures.total() if end == LAST_PLACE else end - first - joiners
        members = []
        for place in range(kept):
            source += departures[place]
            slot, state = base[source + place]
            guess = Prediction(state, older[slot] if place < kept - novices else None, ratio, state.type.precision[self.level])
            self.seen[guess.context] += 1
            if guess.context != RESTING or place in wakes:
                misses, pitch_miss, words_change = read_residual(bits, codes[guess.context])
                state = guess.apply(misses, pitch_miss)
                if words_change:
                    state = state._replace(words=change_words(bits, state.type, state.words, lambda: read_symbol(bits, codes[10]), frame))
            members.append((slot, state))
        return members + [(bits.take(slot_bits), self.game.take_absolute(bits, self.level)) for _ in range(joiners)]

    def file(self, frame, first, end, members):
        parts = self.parts.setdefault(frame, {})
        parts[first, end] = members
        if sum(end - first for first, end in parts) == LAST_PLACE:
            self.complete[frame] = [member for places in sorted(parts) for member in parts[places]]
            self.receipts.add(frame % 0x10000)
        self.newest = max(self.newest, frame)
        for kept in (self.complete, self.parts):
            for old in [number for number in kept if number < self.newest - 128]:
                del kept[old]
