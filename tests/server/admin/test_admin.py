"""The admin port's routes, the metrics, the log and draining."""

import json
import math
import re
import signal
from concurrent.futures import ThreadPoolExecutor

from support import ARENA, BIN, SOURCE, Case, Daemon, eventually, run

HOSTILE = '"><img src=x>\\{a="b"} 1 é'
CAPS = "[PlayerClient.Networking]\nNumInForeground = {}\nNumInMidground = 5\n"

# Stones lie 10, 20, ... m east of where players arrive.
STONES = """
function Game:OnStart()
  for i = 1, 20 do Throng.Spawn("Stone", { Position = Vector(10 * i, 0, 0) }) end
  Throng.Spawn("Beacon", { Position = Vector(900, 0, 0) })
  Throng.Spawn("Tower", { Position = Vector(800, 0, 0) })
end
function Game:OnJoin(client) client:GetPawn():Teleport(Vector()) end
function Game:OnMessage(name, place)
  local stone = Throng.FindNearest(Vector(10 * place, 0, 0))
  if name == "ForAll" then stone:SetPriority(9) else Throng.GetClients()[1]:SetPriority(stone, 4) end
end
"""
STONE_TYPES = "[Types.Stone]\n[Types.Beacon]\nGroup = 'AlwaysForeground'\n[Types.Tower]\nMinimumLevel = 'Midground'\n"


class Tests(Case):
    def test_metrics_pass_promtool_and_count_what_happened_and_have_no_text_of_a_player(self):
        daemon = Daemon(self, self.with_tokens(), "LoadTest.Crowd=700", "Server.Shards=2", "Backend.Services.Other.Url=http://127.0.0.1:1")
        client = daemon.join(HOSTILE)
        client.type("set Name " + json.dumps(HOSTILE), "request Wave", "request Wave", "request Polymorph")
        self.assertEqual(daemon.connect().event("disconnected")["reason"], "bad_token")
        for series in ('rejections_total{kind="ability",reason="not_granted"}', 'rejections_total{kind="ability",reason="cooldown"}',
                       'disconnects_total{reason="bad_token"}', "clients"):
            eventually(lambda: daemon.metric(series) == 1, series)
        for level in ("foreground", "midground", "background"):
            for series in (f'level_bytes_total{{level="{level}"}}', f'update_age_seconds_count{{level="{level}"}}'):
                eventually(lambda: daemon.metric(series) > 0, series)
        for series in ("script_seconds_total", "tick_duration_seconds_count", 'tick_phase_duration_seconds_sum{phase="publish"}'):
            self.assertGreater(daemon.metric(series), 0, series)
        self.assertGreater(daemon.metric("actors"), 700)

        text = daemon.http("GET", "/metrics").body
        self.assertEqual(run(SOURCE / "scripts/promtool", "check", "metrics", input=text), "")
        self.assertNotIn("img", text)
        page = (SOURCE / "docs/admin.md").read_text()
        self.assertEqual(set(re.findall(r"# TYPE (\w+)", text)), set(re.findall(r"`(throng_\w+)`", page)))

        self.assertEqual(daemon.get("/api/clients")["clients"][0]["account"], HOSTILE)
        self.assertEqual(daemon.get(f"/api/actors/{client.pawn}")["properties"]["Name"], HOSTILE)
        self.assertEqual(client.finish(), 0)
        eventually(lambda: daemon.metric('disconnects_total{reason="left"}') == 1)
        self.assertEqual(daemon.stop(), 0)

    def test_the_age_of_updates_grows_for_a_client_that_stops_acknowledging(self):
        daemon = Daemon(self, "LoadTest.Crowd=700")
        daemon.join().child.send_signal(signal.SIGSTOP)
        for level in ("foreground", "midground", "background"):
            def older_than_a_second():
                text = daemon.http("GET", "/metrics").body
                young, every = (re.search(rf'age_seconds_bucket{{level="{level}",le="{bound}"}} (\d+)', text)[1] for bound in (r"1(?:\.0*)?",
                                                                                                                               r"\+Inf"))
                return int(every) > int(young)
            eventually(older_than_a_second, level)

    def test_the_API_lists_clients_and_actors_and_the_settings_and_kicks(self):
        daemon = Daemon(self, self.with_tokens(), "Server.Shards=2", "Game.Settings.StartingCoins=33", text=CAPS.format(7))
        first, second = daemon.join("first"), daemon.join("second")
        self.assertEqual({client["id"] for client in daemon.get("/api/clients")["clients"]}, {first.id, second.id})
        self.assertEqual([client["pawn"] for client in daemon.get("/api/clients?account=second")["clients"]], [second.pawn])
        shown = daemon.get(f"/api/clients/{first.id}")
        self.assertEqual((shown["claims"]["sub"], shown["state"], shown["view"]["cap"]), ("first", "playing", {"foreground": 7, "midground": 5}))

        page = daemon.get("/api/actors?type=Player&offset=1&limit=5")
        self.assertEqual((page["total"], [actor["id"] for actor in page["actors"]]), (2, [second.pawn]))
        pawn = daemon.get(f"/api/actors/{first.pawn}")
        self.assertEqual((pawn["properties"]["Purse.Coins"], pawn["attributes"]["Health"], pawn["montage"]), (33, 100, None))

        config = daemon.get("/api/config")
        self.assertEqual((config["Game.Path"], config["Game.Settings.StartingCoins"], config["Auth.TokenKeyFile"]), (str(ARENA), 33, "(a path)"))
        daemon.config.write_text(CAPS.format(9))
        eventually(lambda: daemon.get("/api/config")["PlayerClient.Networking.NumInForeground"] == 9)

        daemon.tell("Announce", HOSTILE)
        self.assertEqual(second.event("rpc")["args"], [HOSTILE])
        self.assertEqual(daemon.http("POST", f"/api/clients/{first.id}/kick").status, 200)
        self.assertEqual(first.event("disconnected")["reason"], "kicked")
        self.assertEqual(daemon.http("POST", f"/api/clients/{first.id}/kick").status, 404)
        eventually(lambda: daemon.get("/api/actors?type=Player")["total"] == 1)

    def test_a_wrong_call_to_the_API_names_its_cause(self):
        daemon = Daemon(self)
        for method, path, body, status, cause in [
                ("GET", "/" + "a" * 300, None, 404, "too long"), ("POST", "/api/messages/A", "1" * 1050000, 413, "too long"),
                ("GET", "/api/nothing", None, 404, "no route"), ("GET", "/api/drain", None, 405, "takes POST"),
                ("GET", "/api/clients/7.0.1", None, 404, "no client"), ("GET", "/api/clients/0.9.1/actors/1", None, 404, "no client"),
                ("GET", "/api/clients/...", None, 404, "no client"), ("GET", "/api/actors/99999999999", None, 404, "no actor"),
                ("GET", "/api/actors/%ff%00", None, 404, "no actor"), ("GET", "/api/actors?limit=-1", None, 400, "limit must be"),
                ("GET", "/api/actors?kind=Player", None, 400, "no parameter"), ("POST", "/api/messages/A", "{a", 400, "not JSON"),
                ("POST", "/api/messages/A", "[" * 99999 + "]" * 99999, 400, "nests"), ("POST", "/api/messages/" + "a" * 65, "", 400, "name"),
                ("POST", "/api/messages/A", json.dumps("a" * 300000), 413, "262144 bytes")]:
            answer = daemon.http(method, path, body)
            self.assertEqual(answer.status, status, path)
            self.assertIn(cause, json.loads(answer.body)["error"])
        self.assertEqual(daemon.http("GET", "/readyz").body, "ok\n")

    def test_one_query_says_why_a_client_sees_an_actor_as_it_does(self):
        daemon = Daemon(self, text=CAPS.format(3) + "MaxPriorities = 1\nMaxNumInForeground = 4", game=self.game(STONES, STONE_TYPES))
        client = daemon.join()
        at = {round(actor["position"][0]): actor["id"] for actor in daemon.get("/api/actors")["actors"]}

        def check(x, level, rank, override):
            def settled():
                why = daemon.get(f"/api/clients/{client.id}/actors/{at[x]}")
                return (why["level"], why["rank"], why["override"]) == (level, rank, override) and why["last_acknowledged"] and why
            why = eventually(settled, lambda: daemon.get(f"/api/clients/{client.id}/actors/{at[x]}"))
            self.assertTrue(math.isclose(why["distance"], x, abs_tol=0.01))
            self.assertTrue(why["last_acknowledged"]["frame"] <= why["last_sent"]["frame"] <= why["frame"])

            def agrees():
                client.type(f"get {at[x]}")
                return client.event("actor")["level"] == level
            eventually(agrees)
            return why

        why = check(30, "foreground", 3, None)
        self.assertEqual((why["group"], why["cap"]), ("ProximityBased", {"foreground": 3, "midground": 5}))
        check(40, "midground", 4, None)
        check(90, "background", 9, None)
        check(0, "foreground", None, {"kind": "owned"})
        check(800, "midground", 21, {"kind": "minimum_level", "level": "midground"})
        self.assertIsNone(check(900, "foreground", None, {"kind": "always_foreground"})["cap"])

        client.type(f"priority {at[200]} 6")
        daemon.tell("ForAll", 19)
        daemon.tell("ForOne", 18)
        check(180, "foreground", 1, {"kind": "priority", "priority": 4, "by": "server"})
        check(200, "foreground", 2, {"kind": "priority", "priority": 6, "by": "client"})
        check(190, "foreground", 3, {"kind": "priority", "priority": 9, "by": "server_for_all"})
        check(10, "midground", 4, None)
        client.type("caps 4 0")
        self.assertEqual(check(10, "foreground", 4, None)["cap"], {"foreground": 4, "midground": 0})

    def test_scrapers_that_stall_hold_up_neither_the_ticks_nor_others_and_are_cut_off(self):
        daemon = Daemon(self, "LoadTest.Crowd=300")
        client = daemon.join()
        stalled = [self.open_socket(daemon.admin_port, receive_buffer=1024) for _ in range(6)]
        for scraper, path in zip(stalled, 2 * ["/metrics", "/api/actors"]):
            scraper.sendall(f"GET {path} HTTP/1.1\r\nHost: localhost\r\n\r\n".encode())
            self.assertEqual(scraper.recv(12), b"HTTP/1.1 200")
        stalled[4].sendall(b"GET /metrics HTTP/1.1\r\nHo")

        daemon.await_frames(60)
        client.type("execute Wave")
        client.event("ability_accepted")
        with ThreadPoolExecutor(8) as pool:
            self.assertEqual(set(pool.map(lambda _: daemon.metric("clients"), range(40))), {1})
        for silent in stalled[4:]:
            self.assertNotIn(b"200", silent.recv(12))
        self.assertEqual(daemon.stop(), 0)

    def test_the_log_can_be_JSON_and_its_level_is_live(self):
        script = "function Game:OnMessage(_, text) print(text) error('and fails') end"
        daemon = Daemon(self, "Log.Format=JSON", text="Log.Level = 'error'", game=self.game(script))
        daemon.tell("Say", "unheard")
        daemon.expect("and fails")
        daemon.config.write_text("Log.Level = 'debug'")
        daemon.expect("Log.Level changed")
        daemon.tell("Say", '"}\n{"level":"forged')
        daemon.expect("forged")
        daemon.join()
        daemon.expect("has joined")
        self.assertEqual(daemon.stop(), 0)
        lines = [json.loads(line) for line in daemon.output().splitlines()]
        self.assertEqual({tuple(line) for line in lines}, {("time", "level", "message")})
        self.assertLessEqual({"debug", "info", "error"}, {line["level"] for line in lines})
        self.assertNotIn("forged", {line["level"] for line in lines})
        self.assertNotIn("unheard", daemon.output())

    def test_a_draining_server_refuses_joins_and_exits_once_its_players_have_left(self):
        daemon = Daemon(self)
        client = daemon.join()
        curl = self.open_socket(daemon.admin_port)
        curl.sendall(b"POST /api/drain HTTP/1.1\r\nHost: localhost\r\n\r\n")
        self.assertEqual(curl.recv(12), b"HTTP/1.1 202")
        self.assertEqual([daemon.http("GET", path).status for path in ("/healthz", "/readyz")], [200, 503])
        self.assertEqual(daemon.connect().event("disconnected")["reason"], "draining")
        client.type("execute Wave")
        client.event("ability_accepted")
        self.assertEqual((client.finish(), daemon.finish()), (0, 0))
        self.assertIn("drained, with 0 clients left", daemon.output())

    def test_SIGTERM_can_drain_and_the_wait_has_a_limit(self):
        daemon = Daemon(self, "Server.DrainOnSigterm=true", "Server.DrainSeconds=1")
        client = daemon.join()
        self.assertEqual(daemon.stop(), 0)
        self.assertEqual(client.event("disconnected")["reason"], "shutdown")
        self.assertIn("drained, with 1 clients left", daemon.output())

    def test_an_admin_port_that_is_taken_stops_the_daemon_and_names_the_key(self):
        first = Daemon(self)
        error = run(BIN / "throngd", f"--set=Game.Path={ARENA}", "--set=Server.Port=0", f"--set=Admin.Port={first.admin_port}", status=1)
        self.assertIn("Address already in use (see Admin.Address and Admin.Port)", error)
