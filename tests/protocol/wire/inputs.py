"""The Input message, in its longest forms but for the direction, which has only one."""

from .bits import BitWriter, unwrap


def put_moves(out, moves):
    """A move is its x, y, yaw and pitch."""
    last = turn = None
    for x, y, yaw, pitch in moves:
        if last is None:
            for value, count in ((0, 1), (yaw, 16), (1, 1), (pitch, 15), (1, 1), (x, 16), (y, 16)):
                out.put(value, count)
            turn = 0, 0
        else:
            before, turn = turn, (unwrap(yaw - last[2], 0), pitch - last[3])
            out.put(1, 2)
            out.signed(turn[0] - before[0], 1)
            out.signed(turn[1] - before[1])
            out.put(1, 1)
            sine = turn[0] * 3217 >> 10
            out.signed(x - (last[0] - (last[1] * sine >> 15) - (last[0] * sine * sine >> 31)), 1)
            out.signed(y - (last[1] + (last[0] * sine >> 15) - (last[1] * sine * sine >> 31)), 1)
        last = x, y, yaw, pitch


def input_message(receipts, received, stream, moves, newest_move, possession):
    """`receipts` is the foreground's, the midground's and the background's."""
    out = BitWriter()
    newest = receipts[0].newest if receipts[0].mask else 0
    for place, level in enumerate(receipts):
        out.put(3 if level.mask else 0, 2)
        if level.mask:
            out.signed(newest - level.newest) if place == 1 else out.put(level.newest, 16)
            out.put(level.mask, 32)
    out.put(stream, 24)
    out.put(received, 24)
    out.unsigned(possession)
    out.put(newest_move, 16)
    out.put(0, 16)
    out.signed(0, 3)
    out.unsigned(0, 3)
    out.put(len(moves), 3)
    put_moves(out, moves)
    out.put(0, 2)
    out.unsigned(0)
    return out.to_bytes()
