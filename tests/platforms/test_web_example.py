"""The browser example, in Chromium with software rendering. It leaves its pictures in build/web."""

import base64
import functools
import http.server
import math
import re
import threading

from browser import PageCase, open_browser
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By
from support import ARENA, BIN, BUILD, Daemon, PATIENCE, SOURCE, eventually, run

HOSTILE = "<img src=x onerror=document.title=1>é"

# How many colours the middle of the canvas has, to four bits each. It is read straight after a frame is drawn.
COUNT_COLOURS = """
requestAnimationFrame(() => {
  const [view, copy] = [document.getElementById("view"), new OffscreenCanvas(400, 200).getContext("2d")];
  copy.drawImage(view, 0, view.height / 3, view.width, view.height / 3, 0, 0, 400, 200);
  arguments[0](new Set(new Uint32Array(copy.getImageData(0, 0, 400, 200).data.buffer).map((pixel) => pixel & 0xf0f0f0)).size);
});"""


class Files(http.server.SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


class Tests(PageCase):
    def open_example(self, crowd, width, height, has_touch=False, game=ARENA):
        self.server = Daemon(self, "Server.WebSocketPort=0", f"LoadTest.Crowd={crowd}", "Game.Seed=3", game=game)
        pages = self.enterContext(http.server.ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(Files, directory=BUILD / "web/example")))
        threading.Thread(target=pages.serve_forever, daemon=True).start()
        self.addCleanup(pages.shutdown)
        self.browser = open_browser(self, "use-angle=swiftshader", "enable-unsafe-swiftshader")
        self.resize(width, height, has_touch)
        self.browser.execute_cdp_cmd("Emulation.setTouchEmulationEnabled", {"enabled": has_touch})
        self.browser.set_script_timeout(PATIENCE)
        self.browser.get(f"http://127.0.0.1:{pages.server_port}/?server={self.server.urls[0]}")
        eventually(lambda: not self.find("#curtain").is_displayed(), lambda: f"the join, at {self.text('#curtain')}")
        self.assertEqual(self.find("progress").get_property("value"), 1)
        self.pawn = self.server.get("/api/clients")["clients"][0]["pawn"]

    def text(self, selector):
        return self.find(selector).get_property("textContent")

    def actor(self):
        return self.server.get(f"/api/actors/{self.pawn}")

    def await_walk(self, metres):
        start = self.actor()["position"]
        eventually(lambda: sum((a - b) ** 2 for a, b in zip(self.actor()["position"], start)) > metres ** 2, "the pawn to walk")

    def await_cooldown(self, button):
        read_share = "return parseInt(arguments[0].style.getPropertyValue('--share'))"
        eventually(lambda: self.browser.execute_script(read_share, self.find(button)), "the cooldown")

    def touch(self, kind, *points):
        self.browser.execute_cdp_cmd("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y} for x, y in points]})

    def save_picture(self, name):
        """It stops the drawing first, or a slow machine would never get round to the picture."""
        self.browser.execute_script("window.requestAnimationFrame = () => 0")
        (BUILD / "web" / name).write_bytes(base64.b64decode(self.browser.execute_cdp_cmd("Page.captureScreenshot", {})["data"]))

    def open_template(self, name, width=1100, height=650):
        run(BIN / "throng", "init", self.folder / name, "--template", name)
        self.open_example(0, width, height, game=self.folder / name / "game")

    def place(self, actor):
        return self.server.get(f"/api/actors/{actor}")["position"]

    def click_towards(self, actor):
        x, y, _ = (there - here for there, here in zip(self.place(actor), self.place(self.pawn)))
        way = math.atan2(-y, x)
        offset = round(200 * math.cos(way)), round(200 * math.sin(way))
        ActionChains(self.browser).move_to_element_with_offset(self.find("#view"), *offset).click().perform()

    def submit(self, form, text=""):
        eventually(lambda: self.browser.find_elements(By.NAME, form), form)
        if text:
            self.find(f"form[name='{form}'] :is(input, select)").send_keys(text)
        self.find(f"form[name='{form}'] button").click()

    def tearDown(self):
        self.assertEqual(self.browser.get_log("browser"), [])

    def test_it_draws_a_crowd_of_10000_in_many_colours(self):
        self.open_example(10_000, 1400, 700)
        self.await_text("#count", "10,0")
        self.assertGreater(self.browser.execute_async_script(COUNT_COLOURS), 400)
        self.find("#say input").send_keys("/name Magpie\n")
        self.await_text("#tags", "Magpie")
        self.find("#say input").send_keys("Meet me at the keep!\n")
        self.await_text("#lines", "Magpie Meet me at the keep!")
        self.save_picture("example.png")

    def test_it_is_played_by_keyboard_and_mouse_and_shows_what_players_write_as_text(self):
        self.open_example(50, 640, 400)
        ActionChains(self.browser).key_down("w").key_down(Keys.LEFT_SHIFT).perform()
        eventually(lambda: "State.Sprinting" in str(self.actor()), "the sprint")
        self.await_walk(3)
        ActionChains(self.browser).key_up(Keys.LEFT_SHIFT).key_up("w").send_keys("q").perform()
        self.await_cooldown("#push")
        ActionChains(self.browser).move_to_element(self.find("#view")).click().perform()
        eventually(lambda: self.browser.execute_script("return !!document.pointerLockElement"), "the pointer to be locked")
        eventually(lambda: ActionChains(self.browser).click().perform() or "Slash" in str(self.actor()), "the swing")

        ActionChains(self.browser).send_keys(Keys.ENTER, f"/name {HOSTILE}", Keys.ENTER).perform()
        self.await_text("#tags", HOSTILE)
        ActionChains(self.browser).send_keys(Keys.ENTER, HOSTILE, Keys.ENTER).perform()
        self.await_text("#lines", f"{HOSTILE} {HOSTILE}")
        self.assertEqual(self.browser.title, "Throng")
        self.server.stop()
        self.await_text("#curtain", "Disconnected: shutdown")

    def test_it_is_played_by_touch(self):
        self.open_example(50, 740, 360, has_touch=True)
        self.touch("touchStart", (120, 250))
        self.touch("touchMove", (120, 190))
        self.await_walk(3)
        self.touch("touchEnd")
        button = self.find("#push").rect
        self.touch("touchStart", (button["x"] + 20, button["y"] + 20))
        self.touch("touchEnd")
        self.await_cooldown("#push")

    def test_the_concert_is_played_in_the_basic_view(self):
        self.open_template("concert")
        self.await_text("aside", "Song: Sunrise")
        self.submit("Post", HOSTILE)
        self.await_text("#lines", f"Fan 1, {HOSTILE}")
        self.submit("Vote", "Thunder")
        self.await_text("aside", "Thunder: 1")
        self.save_picture("concert.png")

    def test_the_shooter_is_played_in_the_basic_view(self):
        self.open_template("shooter")
        foe = self.server.join()
        self.await_text("aside", "Soldier 2")

        # The foe comes to this end of the yard, along the side that has no wall.
        for axis, goal, move in ((1, 13, "0 1"), (0, -22, "-1 0")):
            foe.type(f"move {move}")
            eventually(lambda axis=axis, goal=goal: self.place(foe.pawn)[axis] / goal > 1, "the foe to walk")
        foe.type("move 0 0")
        eventually(lambda: self.click_towards(foe.pawn) or "Killed Soldier 1, Soldier 2" in self.text("#lines"), "the kill")
        self.await_text("aside", "Red: 1")
        self.save_picture("shooter.png")

    def test_the_coop_is_played_in_the_basic_view(self):
        self.open_template("coop")
        self.await_text("aside", "Gold: 0")
        boss = self.server.get("/api/actors?type=Boss")["actors"][0]["id"]

        # The door is on the X axis. A hero who falls comes back in the camp, and walks on from there.
        def fight():
            x, y, _ = self.place(self.pawn)
            keys = ActionChains(self.browser)
            for key, is_held in (("d", x < 9), ("w", x < 0 and y < -1), ("s", x < 0 and y > 1)):
                (keys.key_down if is_held else keys.key_up)(key)
            keys.perform()
            self.click_towards(boss)
            return self.server.get(f"/api/actors/{boss}")["attributes"]["Health"] < 300
        eventually(fight, "a hit")
        self.save_picture("coop.png")

    def test_the_tutorials_game_is_tested_tuned_and_played(self):
        tutorial = (SOURCE / "docs/tutorial.md").read_text()
        for name, text in re.findall(r"(?s)`(hunt/\S+)`:\n\n```\w+\n(.*?)```", tutorial):
            self.write(name, text)
        self.assertIn("1 passed", run(BIN / "throng", "test", self.folder / "hunt/throng.toml"))
        self.open_example(0, 390, 700, game=self.folder / "hunt/game")
        self.submit("Set Nick", "Magpie")
        self.await_text("aside", "Nick: Magpie")
        self.submit("Sniff")
        self.await_text("#lines", "Scent")

        game = self.folder / "hunt/game/game.toml"
        game.write_text(game.read_text().replace(*re.search(r"Change `(.*)` to `(.*)` in `game.toml`", tutorial).groups()))
        self.server.expect(re.search(r"`(tuning the game.*?)`", tutorial)[1])
        self.await_text("#lines", "The game has been tuned")
        ActionChains(self.browser).key_down("d").perform()
        self.await_text("aside", "Score: 6")
        self.save_picture("tutorial.png")
