"""The npm package, installed outside the checkout. scripts/platforms/web packs it."""

import os
import shutil
import time

from browser import open_browser
from scenario import HERE, PlatformCase, code_of
from support import BUILD, Daemon, SOURCE, eventually, make_certificate, run

VITE = SOURCE / "node_modules/.bin/vite"
PAGE = """<!doctype html><meta charset="utf-8"><link rel="icon" href="data:,"><script type="module">
import { connect } from "throng";
import { play } from "./scenario.ts";
Object.assign(window, { connect, play });
</script>"""

# A hidden tab's timers fire as seldom as once a minute, and its animation frames never.
STOP_TIMERS = "window.setInterval = window.setTimeout = window.requestAnimationFrame = () => 0;"
# The server stops sending state, and what it had sent comes all at once.
BE_BUSY = "for (const end = performance.now() + 600; performance.now() < end; );"
JOIN = """
window.heard = [];
connect(arguments[0]).then((client) => {
  for (const kind of ["reconnecting", "resumed", "disconnected"]) client.on(kind, () => heard.push(kind));
  window.client = client;
  arguments[1](client.pawn.id);
});"""


class Tests(PlatformCase):
    def setUp(self):
        super().setUp()
        self.write("package.json", '{ "type": "module" }')
        run("npm", "install", "--prefer-offline", "--no-audit", "--no-fund", *(BUILD / "web").glob("throng-*.tgz"), cwd=self.folder)
        for source in (HERE / "web").glob("*.ts"):
            shutil.copy(source, self.folder)

    def open_page(self, is_built=True):
        self.write("index.html", PAGE)
        if is_built:
            run(VITE, "build", cwd=self.folder)
        vite = self.start(VITE, "preview" if is_built else "dev", "--host=127.0.0.1", "--port=0")
        self.browser = open_browser(self, "disable-gpu")
        self.browser.get(vite.expect(r"http://127\.0\.0\.1:\S+/")[0])
        eventually(lambda: self.browser.execute_script("return 'play' in window"))

    def play_in_page(self):
        self.browser.execute_script("window.lines = []; play(arguments[0], (line) => lines.push(line))", self.serve_scenario(over_websocket=True))
        self.follow_scenario(lambda: self.browser.execute_script("return lines"))
        self.assertEqual(self.browser.get_log("browser"), [])

    def test_the_fight_gives_the_pinned_hash(self):
        self.assertIn("hash 0x", run("node", BUILD / "web/bin/throng_fight.cjs"))

    def test_it_plays_the_scenario_under_node(self):
        self.write("main.js", 'import { play } from "./scenario.ts"; await play(process.argv[2], console.log);')
        self.play_scenario("node", "main.js", over_websocket=True)

    def test_it_plays_the_scenario_in_a_page_that_vite_has_built(self):
        self.open_page()
        self.play_in_page()

    def test_it_plays_the_scenario_in_a_page_that_vite_serves_for_development(self):
        self.open_page(is_built=False)
        self.play_in_page()

    def test_the_rest_of_its_api_under_node(self):
        server = Daemon(self, "Server.WebSocketPort=0", "LoadTest.Crowd=3000")
        self.assertIn("pass 4", run("node", "--test", "package_test.ts", cwd=self.folder, env={**os.environ, "SERVER": server.urls[0]}))

    def test_the_quick_start_type_checks_and_runs_over_tls(self):
        key, chain = self.folder / "key.pem", self.folder / "chain.pem"
        make_certificate(key, chain)
        server = Daemon(self, "Server.WebSocketPort=0", f"WebSocket.CertificateFile={chain}", f"WebSocket.KeyFile={key}")
        self.write("start.ts", code_of("web.md", "ts")[0].replace("ws://127.0.0.1:7779", server.urls[0]))
        run(SOURCE / "node_modules/.bin/tsc", "--strict", "--noEmit", "--module", "nodenext", "start.ts", cwd=self.folder)
        printed = run("node", "start.ts", cwd=self.folder, env={**os.environ, "NODE_EXTRA_CA_CERTS": str(chain)})
        self.assertIn("Magpie says: Hello\n", printed)

    def test_a_hidden_tab_stays_in_the_game_and_a_frozen_one_resumes_and_a_closed_one_leaves(self):
        server = Daemon(self, "Server.WebSocketPort=0")
        self.open_page()
        self.browser.execute_async_script(STOP_TIMERS + JOIN, server.urls[0])
        for _ in range(3):
            self.browser.execute_script(BE_BUSY)
            time.sleep(4)
        self.assertEqual(server.metric('disconnects_total{reason="timeout"}'), 0)
        self.assertEqual(self.browser.execute_script("return [client.state, client.isReconnecting]"), ["ready", False])

        self.browser.refresh()
        eventually(lambda: server.metric('disconnects_total{reason="left"}') == 1, "the leave")
        eventually(lambda: self.browser.execute_script("return 'play' in window"))
        pawn = self.browser.execute_async_script(JOIN, server.urls[0])
        self.browser.execute_cdp_cmd("Page.setWebLifecycleState", {"state": "frozen"})
        eventually(lambda: server.metric('disconnects_total{reason="timeout"}') == 1, "the suspension")
        self.browser.execute_cdp_cmd("Page.setWebLifecycleState", {"state": "active"})
        eventually(lambda: self.browser.execute_script("return heard").count("resumed"), "the resume")
        self.assertEqual(self.browser.execute_script("return [client.state, client.pawn.id]"), ["ready", pawn])
