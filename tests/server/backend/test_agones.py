"""The daemon against a stand-in for the Agones sidecar, and the manifests that go with it."""

import itertools
import time

import yaml
from support import ARENA, BIN, SOURCE, Case, Daemon, StandIn, eventually, run

COUNTER = "/v1beta1/counters/players"


def manifests_of(name):
    return list(yaml.safe_load_all((SOURCE / f"docker/{name}.yaml").read_text()))


class Sidecar(StandIn):
    """It keeps a GameServer, which a test changes as Agones's controller and allocator would."""

    def __init__(self, case):
        super().__init__(case, self.serve)
        self.counter = {"count": "0", "capacity": "40"}
        self.meta = {"labels": {}, "annotations": {}}
        self.state = "Ready"

    def serve(self, heard):
        if heard.path == COUNTER:
            self.counter = heard.body
        return 200, {"object_meta": self.meta, "status": {"state": self.state, "counters": {"players": self.counter}}}

    def allocate(self, increment=0):
        self.meta["annotations"]["agones.dev/last-allocated"] = str(time.time())
        self.counter = {**self.counter, "count": str(int(self.counter["count"]) + increment)}
        self.state = "Allocated"

    def await_looks(self, count):
        """The daemon looks once a second at most."""
        goal = self.count("/gameserver") + count
        eventually(lambda: self.count("/gameserver") >= goal or self.count("/shutdown"))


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
        self.assertEqual({(heard.method, heard.headers["Content-Type"]) for heard in sidecar.heard if heard.body is not None},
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

    def test_an_allocated_server_ends_once_it_has_stood_empty_and_a_ready_or_occupied_one_does_not(self):
        sidecar = Sidecar(self).start()
        daemon = self.start(sidecar, "Server.EmptySeconds=1")
        sidecar.await_looks(7)
        client = daemon.join()
        sidecar.allocate()
        sidecar.await_looks(7)
        self.assertEqual((sidecar.count("/shutdown"), sidecar.counter), (0, {"count": "1", "capacity": "40"}))

        client.finish()
        eventually(lambda: sidecar.count("/shutdown"))
        paths = [heard.path for heard in sidecar.heard]
        closed = [heard.body for heard in sidecar.heard].index({"count": "0", "capacity": "0"})
        self.assertIn("/gameserver", paths[closed:paths.index("/shutdown")])
        daemon.expect("has stood empty")
        self.assertEqual(daemon.stop(), 0)

    def test_an_allocation_at_the_last_moment_keeps_an_empty_server_and_one_that_nobody_follows_does_not(self):
        sidecar = Sidecar(self)

        def allocate_as_it_first_closes(heard):
            if heard.body == {"count": "0", "capacity": "0"}:
                sidecar.allocate()
                sidecar.answer = sidecar.serve
            return sidecar.serve(heard)
        sidecar.answer = allocate_as_it_first_closes
        sidecar.allocate()
        self.start(sidecar.start(), "Server.EmptySeconds=3")
        eventually(lambda: sidecar.count("/shutdown"))
        capacities = [heard.body["capacity"] for heard in sidecar.heard if heard.path == COUNTER]
        self.assertEqual([capacity for capacity, _ in itertools.groupby(capacities)], ["40", "0", "40", "0"])

    def test_with_no_limit_an_empty_server_stays_and_what_an_allocator_adds_to_the_counter_is_taken_back(self):
        sidecar = Sidecar(self).start()
        self.start(sidecar, "Server.EmptySeconds=0")
        sidecar.await_looks(2)
        for _ in range(2):
            sidecar.allocate(increment=40)
            eventually(lambda: sidecar.counter == {"count": "0", "capacity": "40"})
        self.assertEqual(sidecar.count("/shutdown"), 0)

    def test_a_server_that_an_update_has_left_over_offers_no_room_but_admits_those_on_their_way(self):
        fleet = next(manifest for manifest in manifests_of("fleet") if manifest["kind"] == "Fleet")
        sidecar = Sidecar(self).start()
        daemon = self.start(sidecar, "Server.EmptySeconds=0")
        sidecar.allocate()
        daemon.join()
        self.await_count(sidecar, "1", "40")
        sidecar.meta["labels"] = fleet["spec"]["allocationOverflow"]["labels"]
        self.await_count(sidecar, "1", "1")
        daemon.join()
        self.await_count(sidecar, "2", "2")

    def test_the_allocation_picks_a_world_with_room_before_a_new_one_and_the_autoscaler_keeps_one_to_pick(self):
        manifests = {manifest["kind"]: manifest for manifest in manifests_of("fleet")}
        fleet, policy = manifests["Fleet"], manifests["FleetAutoscaler"]["spec"]["policy"]["counter"]
        selectors = manifests_of("allocation")[0]["spec"]["selectors"]
        self.assertEqual([selector["gameServerState"] for selector in selectors], ["Allocated", "Ready"])
        most_worlds = policy["maxCapacity"] // fleet["spec"]["template"]["spec"]["counters"]["players"]["capacity"]
        for selector in selectors:
            self.assertEqual(selector["matchLabels"], {"agones.dev/fleet": fleet["metadata"]["name"]})
            self.assertTrue(0 < selector["counters"]["players"]["minAvailable"] * most_worlds <= policy["bufferSize"])

    def test_health_stops_while_the_tick_thread_hangs(self):
        sidecar = StandIn(self).start()
        game = self.game("function Game:OnMessage() for _ = 1, 4 do Throng.Spawn('Loop') end end", "[Types.Loop]\nScript = 'loop.lua'")
        # Arithmetic, because a sanitizer slows allocations enough for the time limit of a call to end the hang.
        self.write("game/loop.lua", "return { OnBeginPlay = function() local x = 2 while true do x = x ^ 1.5 % 3 + 1 end end }")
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
        manifests = {manifest["kind"]: manifest for manifest in manifests_of("fleet")}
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
        self.assertEqual(server["eviction"], {"safe": "Always"})
        self.assertLessEqual(server["template"]["spec"]["terminationGracePeriodSeconds"], 600)
        self.assertEqual(manifests["FleetAutoscaler"]["spec"]["fleetName"], manifests["Fleet"]["metadata"]["name"])
