"""Bit strings and wrapped counters."""


def unzigzag(code):
    return -(code + 1) // 2 if code & 1 else code // 2


def unwrap(low, near):
    return near + (low - near + 0x8000) % 0x10000 - 0x8000


def clamp(number, limit):
    return max(-limit, min(number, limit))


class Bits:
    def __init__(self, data):
        self.data = data
        self.at = 0

    def take(self, count):
        first, self.at = self.at, self.at + count
        if self.at > 8 * len(self.data):
            raise ValueError("the bits ran out")
        return int.from_bytes(self.data[first // 8:(self.at + 7) // 8], "little") >> first % 8 & (1 << count) - 1

    def unsigned(self, order=0):
        width = order
        while not self.take(1):
            width += 1
        return (1 << width) + self.take(width) - (1 << order)

    def signed(self, order=0):
        return unzigzag(self.unsigned(order))

    def align(self):
        self.at += -self.at % 8

    def take_bytes(self, count=None):
        self.align()
        taken = self.data[self.at // 8:][:count]
        self.at += 8 * len(taken)
        return taken

    def has_bytes(self):
        return self.at + 8 <= 8 * len(self.data)


class BitWriter:
    def __init__(self):
        self.number = self.count = 0

    def put(self, value, count):
        self.number |= value % (1 << count) << self.count
        self.count += count

    def unsigned(self, value, order=0):
        width = (value + (1 << order)).bit_length() - 1
        self.put(1 << width - order, width - order + 1)
        self.put(value + (1 << order), width)

    def signed(self, value, order=0):
        """Of a difference of two numbers of 16 bits."""
        value = unwrap(value, 0)
        self.unsigned(2 * value if value >= 0 else -2 * value - 1, order)

    def to_bytes(self):
        return self.number.to_bytes((self.count + 7) // 8, "little")


class Receipts:
    """The newest number that has arrived, and a mask of it and the 31 before."""

    def __init__(self):
        self.newest = 0
        self.mask = 0

    def add(self, low):
        number = unwrap(low, self.newest) if self.mask else low
        if not self.mask or number > self.newest:
            self.mask = self.mask << min(number - self.newest, 32) & 0xFFFFFFFF
            self.newest = number
        if self.newest - number < 32:
            self.mask |= 1 << self.newest - number
