"""Who may use the admin port."""

import contextlib
import os
import select

from support import Case, Daemon, eventually

CLOSED = [("GET", "/"), ("GET", "/api/status"), ("GET", "/api/config"), ("GET", "/api/clients"), ("GET", "/api/actors"), ("GET", "/inspector/map"),
          ("GET", "/nothing"), ("POST", "/api/drain"), ("POST", "/api/messages/Announce"), ("POST", "/api/clients/0.0.1/kick")]
OPEN = ["/healthz", "/readyz", "/metrics"]
TOKEN = "c2VjcmV0LWFkbWluLXRva2VuLTAxMjM0NTY3ODk"


class Tests(Case):
    def check_closed(self, daemon, **headers):
        self.assertEqual({daemon.http(method, path, **headers).status for method, path in CLOSED}, {401})
        self.assertEqual({daemon.http("GET", path, **headers).status for path in OPEN}, {200})

    def test_beyond_loopback_all_but_health_and_metrics_needs_a_token(self):
        self.check_closed(Daemon(self, "Admin.Address=0.0.0.0"), Authorization="Bearer ")
        file = self.write("admin.key", f"\ufeffan-older-token\r\n{TOKEN}\r\n")
        for address in ("0.0.0.0", "127.0.0.1"):
            daemon = Daemon(self, f"Admin.Address={address}", f"Admin.TokenFile={file}")
            for wrong in ("", "Bearer", f"Bearer {TOKEN[:-1]}", f"Bearer {TOKEN}0", f"Basic {TOKEN}", TOKEN):
                self.check_closed(daemon, Authorization=wrong)
            daemon.headers = {"Authorization": f"bearer {TOKEN}", "Host": "game.example"}
            self.assertFalse(daemon.get("/api/status")["draining"])
            self.assertNotIn(TOKEN, daemon.http("GET", "/api/config").body + daemon.output())

    def test_what_another_page_could_make_a_browser_send_is_refused(self):
        daemon = Daemon(self)
        own = f"127.0.0.1:{daemon.admin_port}"
        for headers in ({"Host": "rebound.example:7778"}, {"Host": "127.0.0.1.example"}, {"Origin": "http://127.0.0.1:1"}, {"Origin": "null"},
                        {"Sec-Fetch-Site": "cross-site"}, {"Sec-Fetch-Site": "same-site", "Sec-Fetch-Dest": "iframe"}):
            answers = [daemon.http(method, path, **headers) for method, path in [*CLOSED, ("GET", "/metrics"), ("OPTIONS", "/api/drain")]]
            self.assertEqual({answer.status for answer in answers}, {403}, headers)
            self.assertFalse([name for answer in answers for name in answer.headers if name.lower().startswith("access-control")])

        # A body that is itself a request.
        inner = f"POST /api/drain HTTP/1.1\r\nHost: {own}\r\nContent-Length: 0\r\n\r\n"
        page = self.open_socket(daemon.admin_port)
        page.sendall(f"POST /x HTTP/1.1\r\nHost: {own}\r\nOrigin: http://a.example\r\nContent-Length: {len(inner)}\r\n\r\n{inner}{inner}".encode())
        self.assertEqual(page.makefile("rb").read().count(b"HTTP/1.1"), 1)

        self.assertEqual(daemon.http("GET", "/", Sec_Fetch_Site="cross-site", Sec_Fetch_Dest="document").status, 200)
        self.assertEqual(daemon.http("GET", "/api/status", Origin=f"http://{own}", Sec_Fetch_Site="same-origin").status, 200)
        self.assertFalse(daemon.get("/api/status")["draining"])

    def test_a_request_without_end_is_cut_off(self):
        daemon = Daemon(self)
        chunk = b"1000\r\n" + 4096 * b"1" + b"\r\n"
        for start, more in [(b"GET /", 4096 * b"a"), (b"GET / HTTP/1.1\r\n", 500 * b"A: b\r\n"),
                            (b"POST /api/messages/A HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n", chunk)]:
            caller = self.open_socket(daemon.admin_port)
            with contextlib.suppress(ConnectionError):
                caller.sendall(start + 400 * more + b"0\r\n\r\n")
                self.assertRegex(caller.recv(12), rb"^(HTTP/1.1 4\d\d)?$")
        self.assertEqual(daemon.http("GET", "/healthz", Range="bytes=0-0,0-0", Accept_Encoding="br").body, "ok\n")

    def test_idle_connections_take_only_so_many_of_the_files_of_the_daemon(self):
        daemon = Daemon(self)

        def files():
            return len(os.listdir(f"/proc/{daemon.child.pid}/fd"))
        before = files()
        idle = [self.open_socket(daemon.admin_port) for _ in range(120)]

        # A connection that waits to be accepted takes no file yet, so only its own end can tell that it is over.
        def are_all_cut_off():
            self.assertLessEqual(files(), before + 85)
            return len(select.select(idle, [], [], 0)[0]) == len(idle)
        eventually(are_all_cut_off, "every idle connection to be cut off")
        eventually(lambda: files() <= before)
        self.assertEqual(daemon.http("GET", "/healthz").status, 200)
