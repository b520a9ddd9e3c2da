"""A world and its edges around a real broker, and what befalls them."""

import json
import re
import signal
import time

from cluster import Broker, start_edge, start_world
from support import BIN, Case, Process, SOURCE, eventually, free_port, make_certificate, run

SCRIPT = """
function Game:OnJoin(client) client:GetPawn().Motto = "mine" end
function Game:OnLeave(_, reason) print("a player has gone:", reason) end
"""
PAWN = "local Pawn = {} function Pawn:Say(_, n) self:Told(n) end return Pawn"
TYPE = """
Script = "pawn.lua"
Movement = {}
Properties.Motto = { Type = "string", OwnerOnly = true }
Rpcs.Say = { Kind = "Server", CallsPerSecond = 1000, Arguments = [{ Name = "N", Type = "int" }] }
Rpcs.Told = { Kind = "Client", CallsPerSecond = 1000, Arguments = [{ Name = "N", Type = "int" }] }
"""


class Tests(Case):
    def start(self, edges=2, broker=None, *settings, **options):
        self.write("game/pawn.lua", PAWN)
        self.content = self.game(SCRIPT, TYPE)
        self.broker = broker or Broker(self)
        self.world = start_world(self, self.broker, *settings, game=self.content, **options)
        self.edges = [start_edge(self, self.broker, "Server.WebSocketPort=0", *settings, game="no-such-folder") for _ in range(edges)]

    def join(self, address):
        client = self.world.join(address=address)
        client.said = 0
        client.type("watch all")
        return client

    def say(self, client, count=20):
        for client.said in range(client.said + 1, client.said + count + 1):
            client.type(f"rpc self Say [{client.said}]")

    def check_heard_all(self, client):
        self.say(client, 1)

        def heard():
            return [json.loads(line)["args"][0] for line in re.findall(r'(?m)^.*"Told".*\n', client.output())]
        eventually(lambda: client.said in heard(), client.output)
        self.assertEqual(heard(), list(range(1, client.said + 1)))

    def edge_of(self, client):
        return self.world.get(f"/api/clients/{client.id}")["edge"]

    def refusal(self, *settings):
        flags = [f"--set={setting}" for setting in ("Server.Port=0", "Admin.Port=0", f"Game.Path={SOURCE / 'config/arena'}", *settings)]
        return run(BIN / "throngd", *flags, status=1)

    def test_the_players_of_a_killed_edge_resume_on_another_over_UDP_and_WebSockets(self):
        self.start()
        clients = [self.join(self.edges[0].address), self.join(self.edges[0].urls[0])]
        for client in clients:
            self.say(client)
        self.edges[0].child.kill()
        for client in clients:
            self.say(client)
            self.assertEqual(client.event("resumed")["missed_calls"], 0)
            self.check_heard_all(client)
            self.assertEqual((self.edge_of(client), self.world.get(f"/api/clients/{client.id}")["pawn"]), (1, client.pawn))
        self.assertNotIn("has gone", self.world.output())

    def test_an_edge_that_is_drained_or_stopped_hands_its_players_over_and_exits(self):
        self.start(1)
        client = self.join(self.edges[0].address)
        ways = [lambda edge: self.world.http("POST", "/api/edges/0/drain"), lambda edge: edge.http("POST", "/api/drain"),
                lambda edge: edge.child.send_signal(signal.SIGTERM)]
        for number, end in enumerate(ways):
            self.edges.append(start_edge(self, self.broker))
            self.world.await_frames(60)
            self.say(client)
            end(self.edges[number])
            self.assertEqual(self.edges[number].finish(), 0)
            eventually(lambda: self.edge_of(client) == number + 1, "the move")
            self.check_heard_all(client)
        eventually(lambda: [(edge["id"], edge["state"], edge["clients"]) for edge in self.world.get("/api/edges")["edges"]] == [(3, "serving", 1)])
        self.assertEqual(self.world.http("POST", "/api/edges/0/drain").status, 404)

    def test_a_paused_edge_holds_up_nobody_and_catches_up(self):
        self.start()
        troubled, other = (self.join(edge.address) for edge in self.edges)
        self.edges[0].child.send_signal(signal.SIGSTOP)
        for client in (troubled, other):
            self.say(client)
            self.check_heard_all(client)
        self.assertEqual(self.edge_of(troubled), 1)
        self.assertEqual(self.world.get("/api/edges")["edges"][0]["state"], "cut_off")
        self.edges[0].child.send_signal(signal.SIGCONT)
        eventually(lambda: [edge["state"] for edge in self.world.get("/api/edges")["edges"]] == ["serving"] * 2, "the edge's return")
        self.check_heard_all(self.join(self.edges[0].address))

    def test_play_goes_on_after_the_broker_restarts(self):
        self.start(1)
        edge = self.edges[0]
        client = self.join(edge.address)
        self.broker.end()
        self.say(client)
        eventually(lambda: edge.http("GET", "/readyz").body == "no broker\n", "the edge to notice")
        self.assertEqual([daemon.http("GET", "/healthz").status for daemon in (edge, self.world)], [200, 200])
        self.assertGreater(edge.metric("cluster_lag_seconds"), 0.5)
        Broker(self, port=self.broker.port)
        self.check_heard_all(client)
        self.assertGreater(min(edge.metric("cluster_gaps_total"), self.world.metric("cluster_resends_total")), 0)
        texts = [daemon.http("GET", "/metrics").body for daemon in (edge, self.world)]
        for text in texts:
            self.assertEqual(run(SOURCE / "scripts/promtool", "check", "metrics", input=text), "")
        page = (SOURCE / "docs/cluster.md").read_text()
        self.assertEqual(set(re.findall(r"# TYPE (throng_cluster\w+)", "".join(texts))), set(re.findall(r"`(throng_cluster\w+)`", page)))

    def test_play_goes_on_while_each_of_three_brokers_is_killed_in_turn(self):
        routes = [free_port() for _ in range(3)]
        others = ", ".join(f"nats://127.0.0.1:{port}" for port in routes)
        configs = [f"cluster {{ name: three, listen: 127.0.0.1:{port}, routes: [{others}] }}" for port in routes]
        brokers = [Broker(self, config) for config in configs]
        brokers[0].url = ",".join(broker.url for broker in brokers)
        self.start(2, brokers[0])
        clients = [self.join(edge.address) for edge in self.edges]
        for broker, config in zip(brokers, configs):
            broker.end()
            for client in clients:
                self.say(client)
                self.check_heard_all(client)
            again = Broker(self, config, broker.port)
            eventually(lambda: again.output().count("Route connection created") >= 2, "its routes")

    def test_an_edge_in_another_region_serves_through_a_leaf_node(self):
        port = free_port()
        self.start(1, Broker(self, f"leafnodes {{ listen: 127.0.0.1:{port} }}"))
        leaf = Broker(self, f"leafnodes {{ remotes: [{{ url: nats://127.0.0.1:{port} }}] }}")
        far = [start_edge(self, leaf, "Cluster.Region=far") for _ in range(2)]
        client = self.join(far[1].address)
        self.assertEqual(self.world.get("/api/edges?region=far")["total"], 2)
        far[1].child.kill()
        self.check_heard_all(client)
        self.assertEqual(self.edge_of(client), 1)

    def test_clients_are_told_that_the_world_was_killed_and_the_edge_serves_the_next(self):
        self.start(1)
        edge = self.edges[0]
        client = self.join(edge.address)
        self.world.end()
        self.assertEqual(client.event("disconnected")["reason"], "shutdown")
        self.assertEqual((edge.http("GET", "/readyz").body, edge.http("GET", "/healthz").status), ("no world\n", 200))
        self.world = start_world(self, self.broker)
        edge.expect('listening on .*game "Arena"')
        self.world.join(address=edge.address)

    def test_a_second_world_of_one_name_or_an_edge_with_another_key_refuses_to_start(self):
        self.start(1)
        url = f"Cluster.Url={self.broker.url}"
        self.assertIn('already named "throng"', self.refusal("Cluster.Role=World", url))
        run(BIN / "throng", "token", "server-key", self.folder / "server.key")
        self.assertIn("has another key", self.refusal("Cluster.Role=Edge", url, f"Auth.ServerKeyFile={self.folder / 'server.key'}"))
        start_world(self, self.broker, "Cluster.Name=second")
        self.assertIn("Arena", start_edge(self, self.broker, "Cluster.Name=second").get("/api/status")["game"])
        self.check_heard_all(self.join(self.edges[0].address))

    def test_nonsense_on_a_real_subject_is_counted_and_dropped(self):
        self.start(1)
        client = self.join(self.edges[0].address)
        stranger = self.open_socket(self.broker.port)
        stranger.sendall(b"CONNECT {}\r\n" + b"".join(b"PUB throng.throng.%s 3\r\nboo\r\n" % name for name in (b"world", b"frames")))
        for daemon in (self.world, self.edges[0]):
            eventually(lambda: daemon.metric("cluster_malformed_total") == 1, "the count")
        self.check_heard_all(client)

    def test_the_live_settings_of_the_world_reach_the_clients_of_an_edge(self):
        self.start(1, None, "LoadTest.Crowd=100")
        client = self.join(self.edges[0].address)
        for daemon, cap in ((self.edges[0], 9), (self.world, 7)):
            daemon.config.write_text(f"PlayerClient.Networking.NumInForeground = {cap}")
        self.edges[0].expect("an edge takes that from its world")
        eventually(lambda: self.world.get(f"/api/clients/{client.id}")["view"]["actors"]["foreground"] == 8, "the new cap")

    def test_a_broker_beyond_loopback_needs_TLS_and_credentials_in_so_many_words(self):
        password = f"Cluster.PasswordFile={self.write('password', 'hunter2')}"
        for settings in (["Cluster.Url=nats://192.0.2.1:4222", password], ["Cluster.Url=tls://192.0.2.1"],
                         ["Cluster.Url=nats://127.0.0.1,nats://192.0.2.1"]):
            self.assertIn("Cluster.AllowInsecure", self.refusal("Cluster.Role=World", *settings))
        self.assertIn("Auth.ServerKeyFile", self.refusal("Cluster.Role=Edge", "Cluster.Url=tls://192.0.2.1", password))
        for setting, cause in (("Url=nats://me:hunter2@127.0.0.1", "Cluster.PasswordFile"), ("Url=127.0.0.1:4222", "nats://HOST:PORT"),
                               ("Name=a.b", "letters, digits"), ("Role=Both", "Whole, World, Edge"), ("PublicUrl=http://a", "ws://"),
                               ("PublicAddress=a:b", "HOST:PORT"), ("User=me", "Cluster.PasswordFile"), ("CaFile=ca.pem", "tls://")):
            refusal = self.refusal(f"Cluster.{setting}")
            self.assertIn(cause, refusal)
            self.assertNotIn("hunter2", refusal)

    def test_a_cluster_runs_over_TLS_and_a_wrong_password_or_certificate_is_named(self):
        key, chain, other = (self.folder / name for name in ("key.pem", "chain.pem", "other.pem"))
        make_certificate(self.folder / "other.key", other)
        make_certificate(key, chain)
        broker = Broker(self, f"tls {{ cert_file: '{chain}', key_file: '{key}', timeout: 60 }}\n"
                        "authorization { user: game, password: hunter2, timeout: 60 }")
        broker.url = f"tls://localhost:{broker.port}"
        settings = [f"Cluster.CaFile={chain}", "Cluster.User=game", f"Cluster.PasswordFile={self.write('password', 'hunter2')}"]
        self.start(1, broker, *settings)
        self.check_heard_all(self.join(self.edges[0].address))
        self.assertNotIn("hunter2", self.world.output() + json.dumps(self.world.get("/api/config")))

        settings += ["Cluster.Role=Edge", f"Cluster.Url={broker.url}"]
        self.assertIn("Authorization", self.refusal(*settings, f"Cluster.PasswordFile={self.write('wrong', 'hunter3')}"))
        self.assertIn("SSL", self.refusal(*settings, f"Cluster.CaFile={other}"))

    def test_a_broker_whose_certificate_has_another_name_is_not_believed(self):
        key, chain = self.folder / "key.pem", self.folder / "chain.pem"
        make_certificate(key, chain)
        broker = Broker(self, f"tls {{ cert_file: '{chain}', key_file: '{key}', timeout: 60 }}", scheme="tls", host="127.0.0.2")
        self.assertIn("mismatch", self.refusal("Cluster.Role=Edge", f"Cluster.Url={broker.url}", f"Cluster.CaFile={chain}"))

    def test_the_cluster_script_starts_a_world_and_edges_and_stops_them_all(self):
        script = Process(self, [SOURCE / "scripts/cluster", 2, "--set=Admin.Port=0", "--set=Server.Port=0", "--set=Server.ShedLoad=false"],
                         {"THRONGD": str(BIN / "throngd")})
        self.addCleanup(script.stop)
        addresses = [script.expect(r"listening on (\S+)")[1] for _ in range(2)]
        client = Process(self, [BIN / "throng", "client", "--server", addresses[1]])
        client.event("ready")
        children = run("ps", "-o", "pid=", "--ppid", script.child.pid).split()
        self.assertGreaterEqual(len(children), 4)
        script.child.send_signal(signal.SIGINT)
        self.assertEqual(client.event("disconnected")["reason"], "shutdown")
        self.assertEqual(script.finish(), 0)
        time.sleep(0.2)
        self.assertEqual(run("ps", "-o", "pid=", "-p", ",".join(children), status=1), "")
