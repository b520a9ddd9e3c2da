"""A near actor's next pose, from two earlier ones and a residual."""

import math

from .bits import clamp

SINES = [round(16384 * math.sin(2 * math.pi * index / 2048)) for index in range(2048)]
UNKNOWN, RESTING = 0, 1


def turn(start, end, bits):
    half = (1 << bits) // 2
    return (end - start + half) % (1 << bits) - half


def whole(fine):
    return fine + (127 if fine > 0 else 128) >> 8


def toward_zero(dividend, divisor):
    quotient = abs(dividend) // abs(divisor)
    return quotient if (dividend < 0) == (divisor < 0) else -quotient


def heading(yaw, change, bits):
    angle = (2 * yaw + change) << 16 - bits >> 1
    return tuple(SINES[(angle + quarter + 16) // 32 % 2048] for quarter in (16384, 0))


class Prediction:
    def __init__(self, base, older, ratio, precision):
        self.base, self.precision = base, precision
        self.context, self.faces = UNKNOWN, True
        self.ground, self.rise, self.turn, self.tilt = (0, 0), 0, 0, 0
        if older is not None and older[2:7] == base[2:7]:
            self.context, self.faces = RESTING, False
        elif older is not None:
            self.go_on(older, ratio)

    def go_on(self, older, ratio):
        def ahead(fine):
            return fine * ratio >> 16

        base, bits = self.base, self.precision.yaw_bits
        x, y, z = (clamp(now - then, 1 << 15) for now, then in zip(base[2:5], older[2:5]))
        turned = turn(older.yaw, base.yaw, bits)
        cosine, sine = heading(older.yaw, turned, bits)
        along, across = x * cosine + y * sine >> 6, y * cosine - x * sine >> 6
        self.faces = bits > 0 and abs(along) > 256 and abs(across) <= 256 + (abs(along) * (2 + abs(turned)) * 25 // 16 >> bits)
        self.ground = ahead(along if self.faces else 256 * x), ahead(256 * y)
        self.rise, self.turn = whole(ahead(256 * z)), whole(ahead(256 * turned))
        self.tilt = whole(ahead(256 * turn(older.pitch, base.pitch, self.precision.pitch_bits)))
        self.context = 2 + (turned != 0) + 2 * (z != 0) + 4 * self.faces

    def apply(self, misses, pitch_miss):
        base, bits = self.base, self.precision.yaw_bits
        yaw = (base.yaw + self.turn + misses[3]) % (1 << bits)
        (first, second), run, rise, y_first = self.ground, 1, 0, False
        if self.faces:
            cosine, sine = heading(base.yaw, turn(base.yaw, yaw, bits), bits)
            y_first = abs(sine) > abs(cosine)
            run, rise = (sine, cosine) if y_first else (cosine, sine)
            first, second = self.ground[0] * run >> 14, self.ground[0] * rise >> 14
        moved = whole(first) + misses[0]
        surprise = 256 * clamp(moved, 1 << 20) - first
        other = whole(second + toward_zero(surprise * rise, run) if abs(surprise) > 384 else second) + misses[1]
        x, y = (other, moved) if y_first else (moved, other)
        pitch = (base.pitch + self.tilt + pitch_miss) % (1 << self.precision.pitch_bits)
        return base._replace(x=base.x + x, y=base.y + y, z=base.z + self.rise + misses[2], yaw=yaw, pitch=pitch)
