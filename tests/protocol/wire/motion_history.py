"""What the background remembers of an actor's last displacements."""

from .bits import clamp


def sign(number):
    return (number > 0) - (number < 0)


def in_base_3(digits):
    return sum(digit * 3**place for place, digit in enumerate(reversed(digits)))


class MotionHistory:
    def __init__(self):
        self.recent = [(0, 0, 0, 0), (0, 0, 0, 0)]
        self.last_rise = self.rises = 0

    def move_context(self, pace):
        return 80 + self.rises % 9 if self.rises % 9 else in_base_3([max(pace(x, 2), pace(y, 2)) for x, y in zip(*self.recent)])

    def horizontal(self, axis, pace):
        """The guess, the way forward, and the trend."""
        last, *earlier = self.recent[axis]
        forward = -1 if 4 * last + 2 * earlier[0] + earlier[1] < 0 else 1
        return last, forward, in_base_3([pace(last, 4), *(1 + sign((each - last) * forward) for each in earlier)])

    def observe(self, x, y, z, is_fresh):
        taken = clamp(x, 32767), clamp(y, 32767)
        self.recent = [(last,) * 4 if is_fresh else (last, *history[:3]) for last, history in zip(taken, self.recent)]
        self.last_rise = clamp(z, 32767)
        self.rises = self.rises % 27 * 3 + (1 if z > 0 else 2 if z < 0 else 0)
