"""Scripts' requests, against stand-ins for a studio's services."""

import threading
import time

from support import BIN, Case, Daemon, StandIn, eventually, run

# A message is a request to the service of its name.
RELAY = """
function Game:OnMessage(service, options)
  Throng.Request(service, options, function(reply)
    print("reply", reply.Ok, reply.Status, reply.Error, type(reply.Body) == "table" and reply.Body.word or reply.Body)
  end)
end
"""


class Players(StandIn):
    """Saves wait until they are released."""

    def __init__(self, case):
        super().__init__(case, self.serve)
        self.saved = {}
        self.setting = f"Backend.Services.Players.Url={self.url}/players/"

    def serve(self, heard):
        if heard.method == "PUT":
            self.released.wait()
            self.saved[heard.path] = heard.body
            return 204, b""
        return (200, self.saved[heard.path]) if heard.path in self.saved else (404, {})


def coins(daemon, client):
    return daemon.get(f"/api/actors/{client.pawn}")["properties"]["Purse.Coins"]


class Tests(Case):
    def test_arena_loads_a_player_at_join_and_saves_it_at_leave_and_a_load_waits_for_the_save(self):
        players = Players(self).start()
        token = self.write("service.key", "sesame\r\n")
        daemon = Daemon(self, self.with_tokens(), players.setting, f"Backend.Services.Players.TokenFile={token}", "Backend.TimeoutSeconds=600")
        client = daemon.join("../a b")
        eventually(lambda: coins(daemon, client) == 10)
        client.type('rpc self PlantBanner ["mine"]')
        eventually(lambda: coins(daemon, client) == 5)
        client.finish()
        eventually(lambda: len(players.heard) == 2)

        client = daemon.join("../a b")
        daemon.await_frames(30)
        self.assertEqual((coins(daemon, client), len(players.heard)), (0, 2))
        players.released.set()
        eventually(lambda: coins(daemon, client) == 5)
        self.assertEqual([heard.method for heard in players.heard], ["GET", "PUT", "GET"])
        self.assertEqual({(heard.path, heard.headers["Authorization"]) for heard in players.heard}, {("/players/..%2Fa%20b", "Bearer sesame")})

    def test_a_shutdown_waits_for_the_saves_of_those_who_are_playing(self):
        players = Players(self).start()
        daemon = Daemon(self, self.with_tokens(), players.setting, "Backend.TimeoutSeconds=600", "Backend.ShutdownSeconds=600", "Server.Shards=2")
        for client in [daemon.join(account) for account in "abc"]:
            eventually(lambda: coins(daemon, client) == 10)
        daemon.child.terminate()
        eventually(lambda: len(players.heard) == 6)
        daemon.await_frames(90)
        players.released.set()
        self.assertEqual(daemon.finish(), 0)
        self.assertEqual(players.saved, {f"/players/{account}": {"Coins": 10} for account in "abc"})

    def test_a_shutdown_gives_up_on_a_backend_that_hangs_and_says_so(self):
        players = Players(self).start()
        game = self.game("function Game:OnShutdown() Throng.Request('Players', { Method = 'PUT', Path = 'world', Body = {} }) end")
        daemon = Daemon(self, players.setting, "Backend.TimeoutSeconds=600", "Backend.ShutdownSeconds=2", game=game)
        self.assertEqual(daemon.stop(), 0)
        self.assertIn("Backend.ShutdownSeconds has run out: 1 requests are unanswered", daemon.output())
        self.assertEqual([(heard.path, heard.body) for heard in players.heard], [("/players/world", {})])

    def test_the_script_learns_of_each_failure_and_no_request_goes_elsewhere(self):
        elsewhere, dead = StandIn(self).start(), StandIn(self)
        answers = {"/ok": (200, {"word": "héllo", "none": None}), "/empty": (204, b""), "/missing": (404, {"word": "sorry"}),
                   "/page": (200, b"<html>"),
                   "/deep": (200, b"[" * 50000 + b"]" * 50000), "/large": (200, "a" * 300000), "/moved": (302, b"", ("Location", elsewhere.url))}
        service = StandIn(self, lambda heard: answers[heard.path]).start()
        daemon = Daemon(self, game=self.game(RELAY), text=f"[Backend.Services.Live]\nUrl = '{service.url}'",
                        environment={"THRONG_BACKEND_SERVICES_DEAD_URL": dead.url, "THRONG_BACKEND_SERVICES_DEAD_TOKEN_FILE": "",
                                     "http_proxy": elsewhere.url, "ALL_PROXY": elsewhere.url})
        for path, expected in [("ok", "true 200 nil héllo"), ("empty", "true 204 nil nil"), ("missing", "false 404 status sorry"),
                               ("page", "false 200 bad_json nil"), ("deep", "false 200 bad_json nil"), ("large", "false nil too_large nil"),
                               ("moved", "false 302 status nil")]:
            daemon.tell("Live", {"Path": path})
            self.assertEqual(daemon.expect("reply (.*)\n")[1], expected)
        daemon.tell("Dead")
        daemon.expect("reply false nil unreachable")
        daemon.tell(elsewhere.url.removeprefix("http://"))
        daemon.expect("the settings name no service")
        self.assertEqual(elsewhere.heard, [])
        eventually(lambda: daemon.metric('backend_requests_total{service="Live",outcome="bad_json"}') == 2)

    def test_a_service_that_hangs_fills_only_its_own_queue_and_the_game_goes_on(self):
        hung = StandIn(self, lambda heard: hung.released.wait() and (200, {})).start()
        quick = StandIn(self, lambda heard: (200, heard.body)).start()
        services = [f"Backend.Services.Hung.Url={hung.url}", f"Backend.Services.Quick.Url={quick.url}"]
        daemon = Daemon(self, *services, "Backend.MaxPending=70", "Backend.MaxConnections=64",
                        "Backend.TimeoutSeconds=600", game=self.game(RELAY))
        for _ in range(71):
            daemon.tell("Hung")
        daemon.expect("reply false nil queue_full")
        daemon.tell("Quick", {"Body": {"word": "through"}})
        daemon.expect("reply true 200 nil through")
        daemon.join()
        eventually(lambda: len(hung.heard) == 64)
        self.assertEqual(daemon.metric('backend_pending_requests{service="Hung"}'), 70)
        hung.released.set()
        eventually(lambda: daemon.output().count("reply true") == 71)

    def test_large_replies_hold_back_further_requests_until_ticks_have_taken_them(self):
        game = self.game("""
          function Game:OnMessage()
            for _ = 1, 40 do Throng.Request("Bulk", {}, function(reply) print("heard", #reply.Body) end) end
            while true do local _ = {} end
          end""")
        bulk = StandIn(self, lambda heard: (200, 4 * [60000 * "a"])).start()
        daemon = Daemon(self, f"Backend.Services.Bulk.Url={bulk.url}", "Backend.MaxConnections=2", "Backend.TimeoutSeconds=600",
                        "Scripts.MaxInstructions=50000000", game=game)
        daemon.tell("Go")

        def has_heard_all():
            asked, heard = len(bulk.heard), daemon.output().count("heard 4")
            self.assertLess(asked - heard, 16)
            return heard == 40
        eventually(has_heard_all)

    def test_requests_time_out_even_while_they_wait_their_turn(self):
        never = threading.Event()
        self.addCleanup(never.set)
        hung = StandIn(self, lambda heard: never.wait() and (200, {})).start()
        daemon = Daemon(self, f"Backend.Services.Hung.Url={hung.url}", "Backend.TimeoutSeconds=1", game=self.game(RELAY))
        for _ in range(3):
            daemon.tell("Hung", {"Order": "same"})
        for _ in range(3):
            daemon.expect("reply false nil timeout")

    def test_a_burst_of_saves_over_https_reads_the_certificates_once_and_resumes_its_sessions(self):
        service, stranger = StandIn(self).secure().start(), StandIn(self).secure().start()
        trusted = self.write("trusted.pem", service.certificate.read_text())
        game = self.game(RELAY + """
          function Game:OnShutdown()
            for i = 1, 500 do Throng.Request("Players", { Method = "PUT", Path = { i }, Body = { Coins = i } }) end
          end""")
        daemon = Daemon(self, f"Backend.Services.Players.Url={service.url}", f"Backend.Services.Stranger.Url={stranger.url}",
                        "Backend.TimeoutSeconds=600", "Backend.ShutdownSeconds=600", game=game, environment={"SSL_CERT_FILE": str(trusted)})
        daemon.tell("Stranger")
        daemon.expect("reply false nil unreachable")
        for is_resumed in (False, True):
            daemon.tell("Players")
            daemon.expect("reply true")
            self.assertEqual(service.tls.session_stats()["hits"] > 0, is_resumed)
        trusted.unlink()
        self.assertEqual(daemon.stop(), 0)
        self.assertEqual(({heard.body["Coins"] for heard in service.heard[2:]}, stranger.heard), (set(range(1, 501)), []))

    def test_a_get_or_put_or_delete_is_tried_again_and_a_post_or_patch_arrives_once(self):
        warming = threading.Barrier(8)

        def answer(heard):
            if heard.path == "/warm":
                warming.wait()
            elif service.count(heard.path) <= 3:
                return None if heard.path.endswith("dropped") else (503, {})
            return 200, {}
        service = StandIn(self, answer, keeps_connections=True).start()
        daemon = Daemon(self, f"Backend.Services.Shop.Url={service.url}", "Backend.TimeoutSeconds=600", game=self.game(RELAY))
        for fault, failure in [("dropped", "false nil unreachable"), ("busy", "false 503 status")]:
            for method in ("POST", "PATCH", "GET", "PUT", "DELETE"):
                for _ in range(warming.parties):
                    daemon.tell("Shop", {"Path": "warm"})
                for _ in range(warming.parties):
                    daemon.expect("reply true")
                daemon.tell("Shop", {"Method": method, "Path": [method, fault]})
                outcome = daemon.expect(r"reply (\S+ \S+ \S+)")[1], service.count(f"/{method}/{fault}")
                self.assertEqual(outcome, (failure, 1) if method in ("POST", "PATCH") else ("true 200 nil", 4), method)

    def test_requests_wait_in_their_order_for_a_service_that_is_starting(self):
        service = StandIn(self, lambda heard: (503, {}) if len(service.heard) == 1 else (200, {}))
        daemon = Daemon(self, f"Backend.Services.Shop.Url={service.url}", "Backend.TimeoutSeconds=600", game=self.game(RELAY))
        for number, method in enumerate(("PUT", "PUT", "POST")):
            daemon.tell("Shop", {"Method": method, "Body": number, "Order": "one"})
        daemon.await_frames(30)
        service.start()
        eventually(lambda: daemon.output().count("reply true") == 3)
        self.assertEqual([heard.body for heard in service.heard], [0, 0, 1, 2])

    def test_retries_heed_the_service_and_end_with_its_last_answer(self):
        times = []
        answers = {"/later": (429, {}, ("Retry-After", 1)), "/never": (503, {}, ("Retry-After", 9999)), "/wrong": (400, {})}
        service = StandIn(self, lambda heard: times.append(time.monotonic()) or answers.pop(heard.path, (200, {}))).start()
        daemon = Daemon(self, f"Backend.Services.Shop.Url={service.url}", "Backend.TimeoutSeconds=600", game=self.game(RELAY))
        for path, expected in [("later", "true 200"), ("never", "false 503"), ("wrong", "false 400")]:
            daemon.tell("Shop", {"Path": path})
            self.assertEqual(daemon.expect(r"reply (\S+ \S+)")[1], expected)
        self.assertGreaterEqual(times[1] - times[0], 1)

    def test_a_wrong_service_is_named_with_its_line_and_without_its_secret(self):
        for text, cause in [("Url = 'ftp://a'", ":2: Backend.Services.A.Url: must start with http"),
                            ("Url = 'http://u:hunter2@a'", "give a TokenFile"),
                            ("Url = 'http://a/?key=hunter2'", "cannot have a ?"), ("Url = 'http:///a'", "has no host"),
                            ("Url = 5", "must be a string"),
                            ("Uri = 'http://a'", "did you mean Url?"), ("", "must be a table with a Url"),
                            ("TokenFile = 'a'", "A.Url: the service has none"),
                            ("Url = 'http://a'\nTokenFile = 'hunter2'", "Backend.Services.A.TokenFile: cannot read")]:
            error = run(BIN / "throng", "check", self.write("wrong.toml", f"[Backend.Services.A]\n{text}"), status=1)
            self.assertIn(cause, error)
            self.assertNotIn("hunter2", error)
