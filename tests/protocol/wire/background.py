"""The background: a chain of deltas for each slice."""

from collections import Counter

from .bits import Bits, Receipts, clamp
from .game import BACKGROUND
from .motion_history import MotionHistory, sign
from .words import change_words

ROWS = 1024
X_ODDS, Y_ODDS, Z_ODDS, FAR_ODDS, ALL_ODDS = 89, 4949, 15749, 17693, 17825


def read_odds(data):
    """Their slowness, and those that are not the default."""
    bits, odds = Bits(data), {}
    slowness, index = bits.take(2), bits.unsigned()
    while index < ALL_ODDS:
        odds[index] = int(32768 / (1 + 2 ** (8 - bits.take(5) / 2))), 30
        index += 1 + bits.unsigned()
    return slowness, odds


class Decisions:
    def __init__(self, data, odds):
        self.bytes = iter(data[4:])
        self.odds = dict(odds)
        self.offset = int.from_bytes(data[:4].ljust(4, b"\0"), "big")
        self.range = 0xFFFFFFFF

    def take(self, index):
        of_zero, seen = self.odds.get(index, (16384, 0))
        split = (self.range >> 15) * of_zero
        shift = (seen + 2).bit_length() - 1
        bit = self.offset >= split
        if bit:
            self.offset, self.range, of_zero = self.offset - split, self.range - split, of_zero - (of_zero >> shift)
        else:
            self.range, of_zero = split, of_zero + (32768 - of_zero >> shift)
        self.odds[index] = of_zero, min(seen + 1, 126)
        while self.range < 1 << 24:
            self.offset, self.range = self.offset << 8 | next(self.bytes, 0), self.range << 8
        return bit


class Slice:
    def __init__(self, game):
        self.game, self.frame = game, None
        self.states, self.histories = {}, {}
        self.slowness = 0

    def apply(self, delta, odds):
        head = Bits(delta)
        is_fresh, _, self.slowness = head.take(1), head.take(1), head.take(2)
        self.frame = head.take(48) if self.frame is None else self.frame + 10 * (head.signed() + 2**self.slowness)
        plain = Bits(head.take_bytes(head.unsigned(2)))
        decisions = Decisions(head.take_bytes(), {} if is_fresh or abs(odds[0] - self.slowness) > 1 else odds[1])
        if is_fresh:
            self.histories = {row: MotionHistory() for row in self.states}
        row = -1
        for _ in range(plain.unsigned() if plain.data else 0):
            row += 1 + plain.unsigned(1)
            self.change(plain, row)
        for row, state in sorted(self.states.items()):
            x, y, z = self.move(decisions, plain, self.histories[row])
            self.states[row] = state._replace(x=state.x + x, y=state.y + y, z=state.z + z)
            self.histories[row].observe(x, y, z, is_fresh)

    def change(self, plain, row):
        if not plain.take(1):
            state = self.states[row]
            precision = state.type.precision[BACKGROUND]
            self.states[row] = state._replace(yaw=plain.take(precision.yaw_bits), pitch=plain.take(precision.pitch_bits),
                                              words=change_words(plain, state.type, state.words))
        elif plain.take(1):
            self.states[row], self.histories[row] = self.game.take_absolute(plain, BACKGROUND), MotionHistory()
        else:
            del self.states[row]

    def pace(self, cells, most):
        return min(abs(cells) + 2**self.slowness - 1 >> self.slowness, most)

    def move(self, decisions, plain, history):
        def excess(odds):
            for width in range(6):
                if not decisions.take(odds + width):
                    return width and 2 ** (width - 1) + plain.take(width - 1)
            return 32 + plain.unsigned(5)

        def axis(guess, forward, odds, far):
            if not decisions.take(odds):
                return guess
            back = decisions.take(odds + 1)
            size = 2 + excess(FAR_ODDS + 6 * (2 * far + back)) if decisions.take(odds + 2 + back) else 1
            return guess + (-size if back else size) * forward

        pace = self.pace
        if not decisions.take(history.move_context(pace)):
            return 0, 0, 0
        (x_guess, x_way, x_trend), (y_guess, y_way, y_trend) = history.horizontal(0, pace), history.horizontal(1, pace)
        x = axis(x_guess, x_way, X_ODDS + 4 * (9 * x_trend + 3 * pace(y_guess, 2) + y_trend // 9 % 3), pace(x_guess, 4))
        miss = (clamp(x, 32767) - x_guess) * x_way
        y = axis(y_guess, y_way, Y_ODDS + 4 * (20 * y_trend + 5 * pace(x, 3) + 2 + sign(miss) * pace(miss, 2)), 5 + pace(y_guess, 4))
        surprise = pace(abs(miss) + abs(clamp(y, 32767) - y_guess), 3) == 3
        ground = 2 + 2 * surprise + (max(pace(x, 3), pace(y, 3)) == 3) if x or y else 0
        return x, y, axis(history.last_rise if abs(history.last_rise) > 1 else 0, 1, Z_ODDS + 4 * (6 * history.rises + ground), 10)


class Chain:
    def __init__(self, game):
        self.slice = Slice(game)
        self.next = 0
        self.held = {}  # by number: the codebook, the count of parts, and those that have come


class Background:
    def __init__(self, game):
        self.game = game
        self.chains = {}
        self.receipts = Receipts()
        self.seen = Counter()

    def receive(self, data, odds):
        """Yields a frame and its members for each delta that it can apply. `odds` are all that have arrived."""
        bits = Bits(data)
        self.receipts.add(bits.take(16))
        while bits.has_bytes():
            index, book, low, is_split, length = bits.take(6), bits.take(2), bits.take(12), bits.take(1), bits.take(11)
            part, last_part = (bits.take(12), bits.take(12)) if is_split else (0, 0)
            chain, piece = self.chains.setdefault(index, Chain(self.game)), bits.take_bytes(length)
            if (ahead := (low - chain.next) % 4096) < 2048:
                chain.held.setdefault(chain.next + ahead, (book, last_part + 1, {}))[2][part] = piece
            yield from self.release(index, chain, odds)

    def release(self, index, chain, odds):
        while chain.next in chain.held and chain.held[chain.next][1] == len(chain.held[chain.next][2]):
            book, count, parts = chain.held.pop(chain.next)
            chain.slice.apply(b"".join(parts[part] for part in range(count)), odds[-1 - (len(odds) - 1 - book) % 4])
            chain.next += 1
            self.seen.update({"delta": 1, "slow": chain.slice.slowness > 0})
            yield chain.slice.frame, [(index * ROWS + row, state) for row, state in chain.slice.states.items()]
