"""The changes of an actor's words."""

ESCAPE = 8192


def change_montage(bits, words, symbol, montage_bits, frame):
    """`words` is the state, the anchor and the rate, and in the foreground the detail."""
    phase, play, section, montage = words[0] & 7 ^ symbol & 7, words[0] >> 3 & 255, words[0] >> 11 & 31, words[0] >> 16
    if symbol & 8:
        play, montage, section = bits.take(8) if bits.take(1) else (play + 1) % 256, bits.take(montage_bits), 0
    if symbol & 16:
        section = bits.unsigned()
    words[0] = phase | play << 3 | section << 11 | montage << 16
    if (anchor := symbol >> 5 & 3) == 1:
        words[1] = 0
    elif anchor:
        words[1] = ((frame - bits.unsigned(3)) % 0x10000 if anchor == 2 else bits.take(16)) | bits.unsigned(1) << 16
    if symbol & 128:
        words[2] = bits.take(21)
    for shift, count in ((0, 13), (13, 5), (18, 8), (26, 1), (27, 3)):
        if symbol & 256 and bits.take(1):
            words[3] = words[3] & ~((1 << count) - 1 << shift) | bits.take(count) << shift
    return words


def change_words(bits, kind, before, read_symbol=lambda: ESCAPE, frame=None):
    words = list(before)
    montage = [place for place in kind.montage_places if place < len(words)]
    if montage:
        if (symbol := read_symbol()) == ESCAPE:
            symbol = bits.take(9 * bits.take(1))
        changed = change_montage(bits, [words[place] for place in montage], symbol, kind.words[montage[0]].bits - 16, frame)
        for place, word in zip(montage, changed):
            words[place] = word
    others = [place for place in range(len(words)) if place not in montage]
    for first in range(0, len(others), 8):
        for place in others[first:first + 8 * bits.take(1)]:
            tag = -1
            while place >= kind.first_tag_word and bits.take(1):
                tag += 1 + bits.unsigned(2)
                words[place] ^= 1 << tag
            if place < kind.first_tag_word and bits.take(1):
                words[place] = bits.take(kind.words[place].bits)
    return tuple(words)
