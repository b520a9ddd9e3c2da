"""What the background remembers of an actor's last displacements."""

from .bits import clamp


def pace(displacement):
    return min(abs(displacement), 2)


def sign(number):
    return (number > 0) - (number < 0)


class MotionHistory:
    def __init__(self):
        self.recent = [(0, 0, 0), (0, 0, 0)]
        self.last_rise = self.paces = self.rises = 0

    def read(self, bits):
        if not bits.take(1):
            return self
        for axis in (0, 1):
            last = bits.signed(1)
            self.recent[axis] = (last, last + bits.signed(), last + bits.signed())
        self.paces = sum(weight * max(pace(x), pace(y)) for weight, x, y in zip((27, 9, 3), *self.recent)) + bits.take(2)
        self.rises = bits.unsigned()
        self.last_rise = bits.signed() if self.rises % 3 else 0
        return self

    def move_context(self):
        return 81 if self.rises % 3 else self.paces

    def horizontal(self, axis):
        """The guess, the way forward, and the context."""
        last, second, third = self.recent[axis]
        forward = -1 if 4 * last + 2 * second + third < 0 else 1
        context = 27 * pace(last) + 9 * (sign((second - last) * forward) + 1) + 3 * (sign((third - last) * forward) + 1)
        return last, forward, context + pace(self.recent[1 - axis][0])

    def vertical(self):
        return self.last_rise if abs(self.last_rise) > 1 else 0, 1, self.rises

    def observe(self, x, y, z):
        self.recent = [(clamp(displacement, 32767), *history[:2]) for displacement, history in zip((x, y), self.recent)]
        self.paces = self.paces // 3 + 27 * max(pace(x), pace(y))
        self.last_rise = clamp(z, 32767)
        self.rises = self.rises % 9 * 3 + (1 if z > 0 else 2 if z < 0 else 0)
