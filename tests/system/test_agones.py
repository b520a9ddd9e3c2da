"""The daemon against a stand-in for the Agones sidecar, and the manifests that go with it."""

import time

import yaml
from support import ARENA, BIN, SOURCE, Case, Daemon, StandIn, eventually, run

COUNTER = "/v1beta1/counters/players"


class Tests(Case):
    def start(self, sidecar, *settings, **options):
        return Daemon(self, "Server.MaxClients=40", *settings, environment={"AGONES_SDK_HTTP_PORT": str(sidecar.server_port)}, **options)

    def await_count(self, sidecar, count, capacity):
        eventually(lambda: [heard.body for heard in sidecar.heard if heard.path == COUNTER][-1:] == [{"count": count, "capacity": capacity}])

    def test_a_sidecar_that_comes_after_20_seconds_hears_ready_once_and_health_and_players_and_the_shutdown(self):
        sidecar = StandIn(self)
        daemon = self.start(sidecar)
        client = daemon.join()
        daemon.await_frames(20 * 60)
        self.assertEqual(daemon.output().count("cannot tell Agones of health"), 1)
        sidecar.start()
        self.await_count(sidecar, "1", "40")
        eventually(lambda: sidecar.count("/health") >= 2)

        daemon.http("POST", "/api/drain")
        self.await_count(sidecar, "1", "1")
        self.assertEqual(sidecar.count("/shutdown"), 0)
        client.finish()
        eventually(lambda: sidecar.count("/shutdown"))
        pings = sidecar.count("/health")
        eventually(lambda: sidecar.count("/health") > pings, "it to wait for SIGTERM")
        self.assertEqual(daemon.stop(), 0)
        self.assertEqual([sidecar.count(path) for path in ("/ready", "/shutdown")], [1, 1])
        self.assertEqual({(heard.method, heard.headers["Content-Type"]) for heard in sidecar.heard},
                         {("POST", "application/json"), ("PATCH", "application/json")})

    def test_a_sidecar_that_hangs_holds_up_nothing_and_an_allocated_server_is_not_made_ready_again(self):
        sidecar = StandIn(self, lambda heard: sidecar.released.wait() and (200, {"status": {"state": "Allocated"}})).start()
        daemon = self.start(sidecar)
        eventually(lambda: sidecar.count("/gameserver"))
        client = daemon.join()
        client.type("execute Wave")
        client.event("ability_accepted")
        sidecar.released.set()
        daemon.expect("told Agones that the server is ready")
        self.await_count(sidecar, "1", "40")
        self.assertEqual(sidecar.count("/ready"), 1)

        sidecar.released.clear()
        self.assertEqual(daemon.stop(), 0)

    def test_health_stops_while_the_tick_thread_hangs(self):
        sidecar = StandIn(self).start()
        game = self.game("function Game:OnMessage() for _ = 1, 4 do Throng.Spawn('Loop') end end", "[Types.Loop]\nScript = 'loop.lua'")
        self.write("game/loop.lua", "return { OnBeginPlay = function() while true do local _ = {} == {} end end }")
        daemon = self.start(sidecar, "Scripts.MaxInstructions=1000000000", game=game)
        eventually(lambda: sidecar.count("/health"))
        daemon.tell("Hang")
        eventually(lambda: daemon.http("GET", "/healthz").status == 503)
        pings, frames = sidecar.count("/health"), daemon.get("/api/status")["frames"]
        time.sleep(4.5)
        self.assertEqual((sidecar.count("/health"), daemon.get("/api/status")["frames"]), (pings, frames))

    def test_a_wrong_port_for_the_sidecar_is_named(self):
        error = run(BIN / "throngd", f"--set=Game.Path={ARENA}", status=1, env={"AGONES_SDK_HTTP_PORT": "tcp://9358"})
        self.assertIn("AGONES_SDK_HTTP_PORT: must be a port", error)

    def test_the_fleet_has_valid_settings_that_fit_its_ports_and_its_grace_period(self):
        manifests = {manifest["kind"]: manifest for manifest in yaml.safe_load_all((SOURCE / "docker/fleet.yaml").read_text())}
        server = manifests["Fleet"]["spec"]["template"]["spec"]
        self.with_tokens()
        run(BIN / "throng", "token", "server-key", self.folder / "server.key")
        text = manifests["ConfigMap"]["data"]["throng.toml"].replace("/etc/throng/arena", str(ARENA)).replace("/etc/throng-keys/", "")
        lines = run(BIN / "throng", "check", self.write("throng.toml", text)).splitlines()
        settings = dict(line.strip().split(" = ") for line in lines if " = " in line)
        self.assertEqual(server["ports"][0]["containerPort"], int(settings["Server.Port"]))
        self.assertEqual(server["counters"]["players"]["capacity"], int(settings["Server.MaxClients"]))
        self.assertGreater(server["template"]["spec"]["terminationGracePeriodSeconds"],
                           int(settings["Server.DrainSeconds"]) + int(settings["Backend.ShutdownSeconds"]))
        self.assertEqual(manifests["FleetAutoscaler"]["spec"]["fleetName"], manifests["Fleet"]["metadata"]["name"])
