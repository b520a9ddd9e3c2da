"""The example clients, played as a user would."""

import math
import shutil

from support import BIN, BUILD, SOURCE, Case, Daemon, Process, eventually, run

MIDDLE = (600, 360)


class Tests(Case):
    def test_the_C_example_joins_and_runs_and_waves_and_leaves(self):
        output = run(BIN / "throng_minimal", Daemon(self, "LoadTest.Crowd=100").address)
        self.assertRegex(output, r"^Wave: accepted\nat x = [\d.]+, among 1\d\d actors\ndisconnected: left\n$")

    def test_a_player_of_the_LOVE_client_runs_through_the_crowd_and_casts_and_fights_the_brute(self):
        daemon = Daemon(self, "LoadTest.Crowd=10000")
        screen = Process(self, ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "1200x720x24"])
        self.addCleanup(screen.stop)
        display = {"DISPLAY": ":" + screen.expect(r"(?m)^(\d+)\n")[1], "HOME": str(self.folder), "LD_LIBRARY_PATH": str(BUILD / "lib")}
        game = Process(self, ["love", SOURCE / "client/examples/love", daemon.address], display)
        game.expect("Welcome to Arena")
        pawn, brute = daemon.get("/api/clients")["clients"][0]["pawn"], daemon.get("/api/actors?type=Brute")["actors"][0]["id"]

        def actor(number):
            return daemon.get(f"/api/actors/{number}")

        def hands(*words):
            run(shutil.which("xdotool"), *words, env=display)

        def run_until(key, arrived):
            hands("keydown", key)
            eventually(lambda: arrived(*actor(pawn)["position"][:2]), lambda: f"{key} to bring it from {actor(pawn)}\n{game.output()}")
            hands("keyup", key)

        hands("mousemove", 700, 360)
        eventually(lambda: hands("key", "g") or actor(pawn)["montage"] == "Wave", "a wave")
        hands("key", "2")
        eventually(lambda: hands("key", "e") or daemon.get("/api/actors?type=Fireball")["total"], "a fireball")
        run_until("w", lambda x, y: y > 32)
        run_until("a", lambda x, y: x < -64)

        def fight():
            x, y = (theirs - own for theirs, own in zip(actor(brute)["position"][:2], actor(pawn)["position"]))
            aim = 100 / max(math.hypot(x, y), 0.1)
            key = ("d" if x > 0 else "a") if abs(x) > abs(y) else ("w" if y > 0 else "s")
            hands("mousemove", round(MIDDLE[0] + x * aim), round(MIDDLE[1] - y * aim), "keydown", key, "sleep", 0.2, "keyup", key)
            if math.hypot(x, y) < 2.4:
                hands("click", 1, "sleep", 0.4)
            return actor(brute)["attributes"]["Health"] < 100
        eventually(fight, "a hit on the brute")

        hands("sleep", 0.5, "key", "q", "sleep", 0.45, "key", "F12")
        shutil.copy(game.expect(r"Saved (.*)\n")[1], BUILD / "arena.png")
        hands("key", "Escape")
        self.assertEqual(game.finish(), 0)
        self.assertNotIn("Error", game.output())
        eventually(lambda: daemon.metric('disconnects_total{reason="left"}') == 1)
