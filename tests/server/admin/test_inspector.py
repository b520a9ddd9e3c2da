"""The inspector page, in headless Chromium."""

import json

from browser import PageCase
from selenium.webdriver.common.by import By
from support import BUILD, Daemon, StandIn, eventually

HOSTILE = "<img src=x onerror=document.title=1><b>é"
CAPS = "[PlayerClient.Networking]\nNumInForeground = {}\n"

# How many pixels of the map have each level's colour, and how far from the middle most of the foreground's reach.
MEASURE_MAP = """
const canvas = document.getElementById("map");
const pixels = new Uint32Array(canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data.buffer);
const found = { foreground: 0, midground: 0, background: 0, sum: 0 };
const distances = [];
const levels = new Map([[0xff3d8aff, "foreground"], [0xff42e4f0, "midground"], [0xffc78f4a, "background"]]);
pixels.forEach((pixel, index) => {
  const level = levels.get(pixel);
  if (level) [found[level], found.sum] = [found[level] + 1, found.sum + index];
  const distance = Math.hypot((index % canvas.width) - canvas.width / 2, index / canvas.width - canvas.height / 2);
  if (level === "foreground") distances.push(distance);
});
return { ...found, reach: distances.sort((a, b) => a - b)[Math.floor(0.8 * distances.length)] ?? 0 };
"""

COUNT_COLOUR = """
const canvas = document.getElementById("map");
const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
return data.filter((_, at) => at % 4 === 0 && data[at + 3] > 99 && arguments[0].every((part, i) => Math.abs(data[at + i] - part) < 9)).length;
"""


class Tests(PageCase):
    def await_map(self, condition):
        return eventually(lambda: (found := self.browser.execute_script(MEASURE_MAP)) and condition(found) and found)

    def test_the_inspector_shows_10000_actors_by_level_and_its_ring_follows_the_settings_file(self):
        daemon = Daemon(self, "LoadTest.Crowd=10000", text=CAPS.format(50))
        daemon.join()
        self.browse(f"http://127.0.0.1:{daemon.admin_port}/")
        self.await_text("#summary", "1 client · 10,0")
        self.await_text("#foreground", "foreground: 5")
        before = self.await_map(lambda found: found["background"] > found["midground"] > found["foreground"] > 0 and found["reach"] < 70)
        self.await_map(lambda found: found["sum"] != before["sum"])
        self.await_text("#tick-caption", "simulate")
        self.await_text("#bandwidth-caption", "midground")

        daemon.config.write_text(CAPS.format(400))
        self.await_text("#foreground", "foreground: 40")
        self.await_map(lambda found: found["reach"] > 2 * before["reach"] and found["foreground"] > 3 * before["foreground"])
        self.find("#map").click()
        self.await_text("#why", "ProximityBased")
        self.await_text("#actor", "Health")
        self.browser.save_screenshot(str(BUILD / "inspector.png"))

        loaded = self.browser.execute_script("return performance.getEntriesByType('resource').map(entry => new URL(entry.name).host)")
        self.assertEqual(set(loaded), {f"127.0.0.1:{daemon.admin_port}"})
        self.assertEqual([line for line in self.browser.get_log("browser") if line["source"] != "network"], [])

    def test_the_inspector_draws_the_loaded_maps_and_the_colliders(self):
        game = self.game("""function Game:OnMessage(name)
          if name == "Load" then Throng.LoadMap("M") else Throng.Spawn("Door") end
        end""", "[Types.Door]\nCollider.Boxes = [{ Size = [4, 1, 2] }]\n[Maps.M]\nBoxes = [{ Size = [9, 9, 2] }]")
        daemon = Daemon(self, game=game)
        self.browse(f"http://127.0.0.1:{daemon.admin_port}/")
        self.await_text("#summary", "0 actors")
        for message, colour in (("Load", [0x88, 0x99, 0xaa]), ("Spawn", [0xd8, 0xa6, 0x57])):
            self.assertEqual(self.browser.execute_script(COUNT_COLOUR, colour), 0)
            daemon.tell(message)
            eventually(lambda colour=colour: self.browser.execute_script(COUNT_COLOUR, colour) > 100, message)

    def test_the_inspector_asks_for_its_token_and_shows_what_players_wrote_as_text(self):
        daemon = Daemon(self, self.with_tokens(), f"Admin.TokenFile={self.write('admin.key', 'sesame')}",
                        game=self.game("", "Properties.Name = { Type = 'string', MaxBytes = 99, Writer = 'Owner' }"))
        daemon.headers = {"Authorization": "Bearer sesame"}
        daemon.join(HOSTILE).type("set Name " + json.dumps(HOSTILE))
        self.browse(f"http://localhost:{daemon.admin_port}/")
        token = self.find("#token")
        eventually(token.is_displayed)
        self.await_text("#problem", "needs a bearer token")
        token.send_keys("sesame\n")
        self.await_text("#client", HOSTILE)
        self.await_map(lambda found: found["foreground"] > 0 and found["reach"] < 10)
        self.find("#map").click()
        self.await_text("#actor", HOSTILE)
        self.await_text("#why", "owned")
        self.assertEqual((self.browser.title, self.browser.find_elements(By.CSS_SELECTOR, "img, b")), ("Throng inspector", []))

    def test_another_page_in_the_browser_can_neither_read_nor_drive_the_admin_port(self):
        daemon = Daemon(self)
        self.browse(StandIn(self, lambda heard: (200, b"<p>Another page", ("Content-Type", "text/html"))).start().url)
        outcomes = self.browser.execute_async_script("""
          const [base, done] = arguments;
          const attempt = (path, options) => fetch(base + path, options).then((response) => response.status, () => 0);
          const frame = Object.assign(document.createElement("iframe"), { name: "target" });
          const form = Object.assign(document.createElement("form"), { method: "post", action: base + "/api/drain", target: "target" });
          document.body.append(frame, form);
          const submitted = new Promise((resolve) => (frame.onload = () => resolve(0)));
          form.submit();
          const posted = attempt("/api/drain", { method: "POST", mode: "no-cors" });
          Promise.all([attempt("/api/config"), attempt("/metrics"), posted, submitted]).then(done);
        """, f"http://127.0.0.1:{daemon.admin_port}")
        self.assertEqual(outcomes, [0, 0, 0, 0])
        self.assertFalse(daemon.get("/api/status")["draining"])
