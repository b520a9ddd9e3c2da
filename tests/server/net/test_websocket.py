"""The daemon's WebSocket port, through the terminal client and through sockets that write what they like."""

import json
import socket
import ssl
import struct
import time

from relays import TcpRelay
from support import BIN, Case, Daemon, PATIENCE, eventually, make_certificate, run

ON = "Server.WebSocketPort=0"
BAD_MESSAGE, FLOODING = 4005, 4006


def frame(payload, opcode=2):
    size = bytes([0x80 | len(payload)]) if len(payload) < 126 else struct.pack(">BH", 0xfe, len(payload))
    return bytes([0x80 | opcode]) + size + bytes(4) + payload


class Tests(Case):
    def upgrade(self, server, host="127.0.0.1", tls=None, **headers):
        """The status of the answer, and the socket."""
        opened = self.enterContext(socket.create_connection((host, server.web_port), PATIENCE))
        if tls:
            opened = self.enterContext(tls.wrap_socket(opened, server_hostname=host))
        headers = {"Host": "game", "Upgrade": "websocket", "Connection": "Upgrade", "Sec-WebSocket-Version": 13,
                   "Sec-WebSocket-Key": "AAAAAAAAAAAAAAAAAAAAAA==", **headers}
        head = b""
        try:
            fields = "".join(f"{name.replace('_', '-')}: {value}\r\n" for name, value in headers.items())
            opened.sendall(f"GET / HTTP/1.1\r\n{fields}\r\n".encode())
            while not head.endswith(b"\r\n\r\n") and (byte := opened.recv(1)):
                head += byte
        except ConnectionError:
            pass
        return int(head.split()[1]) if head else None, opened

    def close_code(self, opened):
        reader = opened.makefile("rb")
        while True:
            opcode, size = reader.read(2)
            payload = reader.read(size)
            if opcode == 0x88:
                return struct.unpack(">H", payload[:2])[0]

    def make_certificate(self, name):
        key, chain = self.folder / f"{name}.key", self.folder / f"{name}.pem"
        make_certificate(key, chain, name)
        return chain.read_text(), key.read_text()

    def test_there_is_no_WebSocket_port_by_default(self):
        self.assertEqual(Daemon(self).urls, [])

    def test_players_over_UDP_and_over_WebSockets_on_IPv4_and_IPv6_meet_in_one_world(self):
        server = Daemon(self, ON, "Server.Shards=2")
        self.assertEqual(server.urls[0], f"ws://127.0.0.1:{server.web_port}")
        players = [server.join(address=address) for address in [server.address, *server.urls]]
        for speaker in players:
            # A newcomer hears only those who have reached its foreground.
            said = f'"args":["from {speaker.pawn}"]'
            eventually(lambda: speaker.type(f'rpc self Say ["from {speaker.pawn}"]') or all(said in other.output() for other in players))
        for player in players:
            self.assertEqual(player.finish(), 0)
        eventually(lambda: server.metric('disconnects_total{reason="left"}') == len(players))

    def test_tokens_seats_and_a_shutdown_reach_a_WebSocket_with_their_reasons(self):
        server = Daemon(self, ON, self.with_tokens(), "Server.MaxClients=1")
        url = server.urls[0]
        self.assertEqual(server.connect(address=url).event("disconnected")["reason"], "bad_token")
        first = server.join("ann")
        self.assertEqual(server.connect("bo", url).event("disconnected")["reason"], "server_full")
        second = server.join("ann", url)
        self.assertEqual(first.event("disconnected")["reason"], "replaced")
        self.assertEqual(server.stop(), 0)
        self.assertEqual(second.event("disconnected")["reason"], "shutdown")

    def test_a_player_whose_WebSocket_breaks_resumes_with_its_pawn(self):
        server = Daemon(self, ON, "Server.Shards=2")
        relay = TcpRelay(self, server.web_port)
        player = server.join(address=relay.address)
        for _ in range(3):
            relay.cut()
            player.event("resumed")
        self.assertEqual(server.get(f"/api/actors/{player.pawn}")["owner"], player.id)

    def test_only_pages_from_loopback_or_from_listed_origins_may_connect(self):
        server = Daemon(self, ON, text='WebSocket.Origins = ["HTTPS://Play.Example.com:443/", "http://other.example:8080"]')
        allowed = ["http://localhost:5173", "https://127.0.0.1", "http://[::1]:80", "https://play.example.com", "http://other.example:8080"]
        refused = ["null", "", "http://play.example.com", "https://play.example.com:444", "https://play.example.com.evil.example",
                   "http://localhost.evil.example", "http://127.0.0.1.evil.example", "http://localhost:80@evil.example", "file://",
                   "http://localhost\r\nOrigin: https://evil.example"]
        self.assertEqual({origin: self.upgrade(server, Origin=origin)[0] for origin in allowed + refused},
                         {**dict.fromkeys(allowed, 101), **dict.fromkeys(refused, 403)})
        self.assertEqual(self.upgrade(server)[0], 101)
        self.assertEqual(self.upgrade(server, Upgrade="none")[0], 426)
        server.expect('origin "null" is not in WebSocket.Origins')

    def test_a_forwarded_address_is_believed_only_from_a_proxy_that_the_settings_name(self):
        def fill(server, forwarded):
            """Opens sockets that never say hello, until one is refused. Returns that status, or 101."""
            for number in range(600):
                if (status := self.upgrade(server, X_Forwarded_For=forwarded(number))[0]) != 101:
                    break
            return status

        def many(number):
            return f"10.0.{number // 200}.{number % 200}"
        self.assertIsNone(fill(Daemon(self, ON, "Server.Shards=1"), many))
        self.doCleanups()
        self.setUp()
        server = Daemon(self, ON, "Server.Shards=1", "WebSocket.Proxies=127.0.0.0/8, 192.0.2.9", "Auth.AllowAnonymous=true")
        self.assertEqual(fill(server, lambda number: f"{many(number)}, [2001:db8::{number}]:80, 192.0.2.9"), 429)
        self.assertEqual(self.upgrade(server, X_Forwarded_For="2001:db8:0:1::1")[0], 101)

    def test_a_WebSocket_that_breaks_the_rules_is_closed_with_the_reason_and_others_play_on(self):
        server = Daemon(self, ON)
        player = server.join(address=server.urls[0])
        for sent, code in [(frame(b"text", 1), BAD_MESSAGE), (frame(b"\0"), BAD_MESSAGE), (frame(b"\7\0"), BAD_MESSAGE),
                           (frame(b"\0\0\6\0\0"), BAD_MESSAGE), (frame(b"\0\0\1\5\0abc"), BAD_MESSAGE), (frame(b"\0\0\0\3\0abc"), BAD_MESSAGE),
                           (frame(bytes(40_000)), 1009), (frame(b"\0\0" + b"\1\0\0" * 10_000) * 4, FLOODING)]:
            opened = self.upgrade(server)[1]
            opened.sendall(sent)
            self.assertEqual(self.close_code(opened), code, sent[:20])
        self.assertEqual(self.open_socket(server.web_port).recv(1), b"")
        player.type('rpc self Say ["still here"]')
        self.assertEqual(player.event("rpc")["args"], ["still here"])

    def test_a_WebSocket_that_is_not_admitted_is_read_slowly_even_if_its_frames_are_empty(self):
        opened = self.upgrade(Daemon(self, ON))[1]
        start = time.monotonic()
        opened.sendall(b"\x02\x80\0\0\0\0" + b"\x00\x80\0\0\0\0" * 25_000 + frame(b"", 0))
        self.close_code(opened)
        self.assertGreater(time.monotonic() - start, 2)

    def test_a_certificate_is_renewed_without_a_restart_and_a_broken_one_is_not_taken(self):
        first, second = self.make_certificate("first"), self.make_certificate("second")
        chain, key = self.write("chain.pem", first[0].replace("\n", "\r\n")), self.write("key.pem", "\ufeff" + first[1])
        server = Daemon(self, ON, f"WebSocket.CertificateFile={chain}", f"WebSocket.KeyFile={key}")
        trust = ssl.create_default_context(cadata=first[0] + second[0])

        def name():
            status, opened = self.upgrade(server, tls=trust)
            self.assertEqual(status, 101)
            return opened.getpeercert()["subject"][0][0][1]
        self.assertTrue(server.urls[0].startswith("wss://"))
        self.assertEqual(name(), "first")
        self.assertIsNone(self.upgrade(server)[0])
        chain.write_text(second[0])
        server.expect("keeping the running certificate: .*the key is not the certificate's")
        self.assertEqual(name(), "first")
        key.write_text(second[1])
        server.expect("reloaded WebSocket.CertificateFile")
        self.assertEqual(name(), "second")

    def test_WebSocket_settings_that_are_wrong_or_unsafe_stop_the_start_with_the_cause(self):
        text = self.write("text.pem", "no certificate")
        taken = self.enterContext(socket.create_server(("127.0.0.1", 0))).getsockname()[1]
        for settings, cause in [
                (["WebSocket.Addresses=::"], "anyone who can reach :: could play"),
                (["WebSocket.Proxies=127.0.0.1"], "anyone who can reach the proxy could play"),
                (["WebSocket.Addresses=example.com"], "is not an address"),
                (["WebSocket.Origins=*"], "is not an origin"),
                (["WebSocket.Origins=https://example.com/game"], "is not an origin"),
                (["WebSocket.Proxies=10.0.0.0/33"], "is not an address, or a network"),
                ([f"WebSocket.CertificateFile={text}"], "it needs WebSocket.KeyFile"),
                ([f"WebSocket.CertificateFile={text}", f"WebSocket.KeyFile={text}"], "the certificate is not PEM"),
                ([f"Server.WebSocketPort={taken}"], "Address already in use (see WebSocket.Addresses and Server.WebSocketPort)")]:
            flags = [f"--set={setting}" for setting in [f"Game.Path={self.game('')}", "Server.Port=0", "Admin.Port=0", ON, *settings]]
            self.assertIn(cause, run(BIN / "throngd", *flags, status=1))

    def test_bots_play_over_WebSockets(self):
        server = Daemon(self, ON, "Server.Shards=2")
        report = json.loads(run(BIN / "throng", "bots", "--server", server.urls[0], "--count", 60, "--seconds", 2, "--json"))
        self.assertEqual((report["connected"], report["dropped"]), (60, 0))
        self.assertGreater(report["messages_hz"]["foreground"], 0)
