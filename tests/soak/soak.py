"""What scripts/soak runs: bots that stay, beside waves of bots that join, lose their connections, resume and leave."""

import itertools
import json
import os
import re
import time
from pathlib import Path

from cluster import Broker, start_edge, start_world
from relays import UdpRelay
from support import BIN, Case, Daemon, Process, eventually

SECONDS = float(os.environ.get("SOAK_MINUTES", 30)) * 60
BOTS = int(os.environ.get("SOAK_BOTS", 40))
WAVE_BOTS = min(BOTS, 50)  # so many share a socket, and a relay carries one
WAVE_SECONDS = 10
MOST_GROWTH = 1.05


def kilobytes(daemon):
    return int(re.search(r"VmRSS:\s+(\d+)", Path(f"/proc/{daemon.child.pid}/status").read_text())[1])


class Soak(Case):
    def start_bots(self, address, count, seconds, seed):
        bots = Process(self, [BIN / "throng", "bots", "--server", address, "--token-key-file", self.folder / "token.key", "--json",
                              "--count", count, "--decoding", 2, "--seconds", round(seconds), "--seed", seed])
        bots.expect("playing,")
        return bots

    def finish(self, bots):
        self.assertEqual(bots.finish(), 0, bots.output()[-2000:])
        return json.loads(bots.output().splitlines()[-1])

    def soak(self, world, lasting, address, play_wave):
        """`lasting` names the processes whose memory must not grow, and `address` is where the bots that stay join."""
        def players_actors():
            return world.get("/api/status")["actors"] - actors

        actors = world.get("/api/status")["actors"]
        stayers = self.start_bots(address, BOTS, SECONDS, 0)
        start = time.monotonic()
        for waves in itertools.count(1):
            play_wave(waves)
            memory = {name: kilobytes(daemon) for name, daemon in lasting.items()}
            print(f"{time.monotonic() - start:.0f} s, in kB: {memory}", flush=True)
            if time.monotonic() - start <= SECONDS / 2:
                halfway = memory
            if time.monotonic() - start >= SECONDS:
                break
        rates, resumes = self.finish(stayers)["messages_hz"], int(world.metric("resumes_total"))
        print(json.dumps({"run": self.id(), "hz": rates, "bots": waves * WAVE_BOTS, "resumes": resumes, "kb_halfway": halfway, "kb": memory}))
        self.assertGreaterEqual(resumes, waves * WAVE_BOTS)
        eventually(lambda: players_actors() == 0, lambda: f"{players_actors()} actors to go")
        for name, daemon in lasting.items():
            self.assertLessEqual(memory[name], MOST_GROWTH * halfway[name], name)
            self.assertEqual(daemon.stop(), 0)

    def test_server(self):
        server = Daemon(self, self.with_tokens(), "LoadTest.Crowd=1000")
        relay = UdpRelay(self, server.port)

        def play_wave(number):
            bots = self.start_bots(relay.address, WAVE_BOTS, WAVE_SECONDS, number)
            relay.cut()
            self.finish(bots)
            relay.cut()  # so that it answers the next wave's socket
        self.soak(server, {"server": server}, server.address, play_wave)

    def test_cluster(self):
        broker, settings = Broker(self), [self.with_tokens()]
        world = start_world(self, broker, *settings, "LoadTest.Crowd=1000")
        edges = {f"edge {number}": start_edge(self, broker, *settings) for number in (1, 2)}

        def play_wave(number):
            """Its edge is killed or drained, in turn."""
            edge = start_edge(self, broker, *settings)
            bots = self.start_bots(edge.address, WAVE_BOTS, WAVE_SECONDS, number)
            edge.child.kill() if number % 2 else edge.child.terminate()
            self.finish(bots)
            edge.finish()
        self.soak(world, {**edges, "world": world}, edges["edge 1"].address, play_wave)
