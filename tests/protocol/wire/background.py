"""The background: chains of deltas and keyframes, one for each slice."""

from collections import Counter

from .bits import Bits, Receipts, unwrap
from .motion_history import MotionHistory
from .game import BACKGROUND

ROWS = 1024
X_ODDS = 82
Y_ODDS = X_ODDS + 3 * 81
Z_ODDS = Y_ODDS + 3 * 243
ALL_ODDS = Z_ODDS + 3 * 54


class Decisions:
    def __init__(self, data, odds):
        self.bytes = iter(data[4:])
        self.odds = odds
        self.offset = int.from_bytes(data[:4].ljust(4, b"\0"), "big")
        self.range = 0xFFFFFFFF

    def take(self, index):
        of_zero, seen = self.odds[index]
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
    def __init__(self, game, keyframe):
        bits = Bits(keyframe)
        self.game, self.frame = game, bits.take(64)
        self.odds = [(bits.take(15), bits.take(7) if bits.take(1) else 126) if bits.take(1) else (16384, 0) for _ in range(ALL_ODDS)]
        self.states, self.histories = {}, {}
        row = bits.unsigned()
        while row < ROWS:
            self.states[row], self.histories[row] = game.take_absolute(bits, BACKGROUND), MotionHistory().read(bits)
            row += 1 + bits.unsigned()

    def apply(self, delta):
        outer = Bits(delta)
        plain = Bits(outer.take_bytes(outer.unsigned(3)))
        decisions = Decisions(outer.take_bytes(), self.odds)
        rounds, changes = (plain.unsigned() + 1, plain.unsigned()) if plain.data else (1, 0)
        self.frame += 10 * rounds
        row = -1
        for _ in range(changes):
            row += 1 + plain.unsigned(3)
            self.change(plain, row)
        for row in sorted(self.states):
            self.move(decisions, plain, row)

    def change(self, plain, row):
        if not plain.take(1):
            state = self.states[row]
            precision = state.type.precision[BACKGROUND]
            self.states[row] = state._replace(yaw=plain.take(precision.yaw_bits), pitch=plain.take(precision.pitch_bits),
                                              words=state.type.change_words(plain, state.words))
        elif plain.take(1):
            self.states[row], self.histories[row] = self.game.take_absolute(plain, BACKGROUND), MotionHistory()
        else:
            del self.states[row]

    def move(self, decisions, plain, row):
        def displacement(guess, forward, odds):
            if not decisions.take(odds):
                return guess
            way = -forward if decisions.take(odds + 1) else forward
            return guess + way * (2 + plain.unsigned() if decisions.take(odds + 2) else 1)

        history, state = self.histories[row], self.states[row]
        x = y = z = 0
        if decisions.take(history.move_context()):
            (x_guess, x_way, x_context), (y_guess, y_way, y_context) = history.horizontal(0), history.horizontal(1)
            z_guess, z_way, z_context = history.vertical()
            x = displacement(x_guess, x_way, X_ODDS + 3 * x_context)
            y = displacement(y_guess, y_way, Y_ODDS + 3 * (3 * y_context + (2 if x == y_guess == 0 else x != x_guess)))
            z = displacement(z_guess, z_way, Z_ODDS + 3 * (2 * z_context + (x == y == 0)))
            self.states[row] = state._replace(x=state.x + x, y=state.y + y, z=state.z + z)
        history.observe(x, y, z)


class Chain:
    def __init__(self, link):
        self.newest_seen = link
        self.link = self.slice = None
        self.held = {}  # by link and whether it is a keyframe: the count of parts, and those that have come


class Background:
    def __init__(self, game):
        self.game = game
        self.chains = {}
        self.receipts = Receipts()
        self.seen = Counter()

    def receive(self, data):
        """Yields a frame and its members for each code that it can apply."""
        bits = Bits(data)
        self.receipts.add(bits.take(16))
        while bits.has_bytes():
            index, is_keyframe, is_split, low, length = bits.take(6), bits.take(1), bits.take(1), bits.take(16), bits.take(16)
            part, last_part = (bits.take(12), bits.take(12)) if is_split else (0, 0)
            chain = self.chains.setdefault(index, Chain(low))
            link = unwrap(low, chain.newest_seen)
            chain.newest_seen = max(chain.newest_seen, link)
            chain.held.setdefault((link, is_keyframe), (last_part + 1, {}))[1][part] = bits.take_bytes(length)
            yield from self.release(index, chain)

    def release(self, index, chain):
        for (link, is_keyframe), (count, parts) in sorted(chain.held.items()):
            if chain.link is not None and link <= chain.link:
                del chain.held[link, is_keyframe]
            elif len(parts) == count and (is_keyframe or chain.link == link - 1):
                code = b"".join(parts[part] for part in range(count))
                if is_keyframe:
                    chain.slice = Slice(self.game, code)
                else:
                    chain.slice.apply(code)
                chain.link = link
                self.seen["keyframe" if is_keyframe else "delta"] += 1
                yield chain.slice.frame, [(index * ROWS + row, state) for row, state in chain.slice.states.items()]
