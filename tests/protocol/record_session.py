"""Records tests/golden/session-2.txt anew, after a change to the protocol:

    cd tests/protocol && PYTHONPATH=../support /usr/bin/python3 -m unittest record_session

The example in docs/protocol.md is the start of its first snapshot, and must then be rewritten.
"""

from support import SOURCE, Case, Daemon
from test_protocol import ORBITS, has_all_codes, play_until
from wire.client import Client
from wire.game import FOREGROUND

HEADER = """\
# What a server of protocol 2 said to one client of tests/golden/game, opened and in order: a channel and its message.
# Then each actor's newest pose: its id, the frame, x, y and z in units, and its yaw in 65536ths of a turn.
"""


def pose_line(actor, seen):
    precision = seen.state.type.precision[seen.level]
    position = " ".join(str(cell * precision.resolution) for cell in seen.state[2:5])
    return f"pose {actor} {seen.frame} {position} {seen.state.yaw << 16 - precision.yaw_bits}\n"


class Recording(Case):
    def test_record(self):
        daemon = Daemon(self, "PlayerClient.Networking.NumInForeground=4", "PlayerClient.Networking.NumInMidground=8", game=ORBITS)
        daemon.await_frames(420)
        client = Client(daemon.port)
        world = client.world
        play_until(client, lambda: has_all_codes(world) and sum(channel == 2 for channel, _ in client.opened) > 100)
        # The library takes no pose of the background for a near actor, so the near levels have the last word.
        while world.sightings[-1].level != FOREGROUND or world.sightings[-1].frame % 2:
            client.poll()

        # Of two sightings on one frame, the nearer level's counts.
        newest = {seen.slot: seen for seen in sorted(world.sightings, key=lambda seen: (seen.frame, seen.level))}
        messages = [f"{channel} {data.hex()}\n" for channel, data in client.opened if channel != 1]
        poses = [pose_line(actor, newest[actor & 0xFFFF]) for actor in sorted(world.types)]
        (SOURCE / "tests/golden/session-2.txt").write_text("".join([HEADER, *messages, *poses]))
