"""What the inspector shows when things change or go wrong, and what an operator can do from it."""

import re
import signal

from browser import PageCase
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.actions.wheel_input import ScrollOrigin
from selenium.webdriver.support.select import Select
from support import BIN, BUILD, Daemon, Process, eventually, free_port

# The middle of the map's pixels that have an actor's colour, in the page's pixels from the map's corner.
FIND_ACTOR = """
const canvas = document.getElementById("map");
const pixels = new Uint32Array(canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data.buffer);
const found = [...pixels.keys()].filter((index) => (pixels[index] & 0xffffff) === 0xc78f4a);
const mean = (part) => found.reduce((sum, index) => sum + part(index), 0) / found.length;
return found.length ? [mean((index) => index % canvas.width), mean((index) => index / canvas.width)] : null;
"""

# Keeps all that is written on a canvas, and all that the caption of the bandwidth chart says.
SPY = """
const { fillText } = CanvasRenderingContext2D.prototype;
Object.assign(window, { drawn: new Set(), captions: [] });
CanvasRenderingContext2D.prototype.fillText = function (text, ...place) { drawn.add(text); fillText.call(this, text, ...place); };
const caption = document.getElementById("bandwidth-caption");
new MutationObserver(() => captions.push(caption.innerText)).observe(caption, { childList: true });
"""

BROKEN = """local function share(among)
  local each = 10 // among
  return each
end
function Game:OnMessage(name, body)
  if name == "Work" then for _ = 1, 20000 do share(2) end end
  print(name, share(body))
end"""


class Tests(PageCase):
    def inspect(self, daemon, width=1280, height=900):
        self.browse(f"http://127.0.0.1:{daemon.admin_port}/", width, height)

    def chosen(self):
        return self.browser.execute_script("return document.getElementById('client').value")

    def choose(self, client):
        self.await_text("#client", f"({client})")
        Select(self.find("#client")).select_by_value(client)

    def await_drawn(self, text):
        eventually(lambda: self.browser.execute_script("return drawn.has(arguments[0])", text), text)

    def test_the_inspector_says_that_the_chosen_player_has_left_and_shows_no_other(self):
        daemon = Daemon(self, self.with_tokens())
        daemon.join("stays")
        leaver = daemon.join("leaves")
        self.inspect(daemon)
        self.choose(leaver.id)
        self.await_text("#foreground", "foreground")
        leaver.finish()
        self.await_text("#client-note", "leaves has left")
        eventually(lambda: not self.find("#legend").is_displayed(), "the view to go")
        self.assertEqual((self.chosen(), self.find("#kick").is_enabled()), (leaver.id, False))

    def test_the_inspector_drops_its_selection_when_the_server_restarts(self):
        settings = [self.with_tokens(), f"Admin.Port={free_port()}"]
        daemon = Daemon(self, *settings, game=self.game(""))
        before = daemon.join("before")
        self.inspect(daemon)
        self.await_text("#foreground", "foreground")
        eventually(lambda: self.find("#map").click() or "Player" in self.text("#actor"), "the pick")
        self.find("#kick").click()
        run = daemon.http("GET", "/api/status").headers["Throng-Run"]
        daemon.end()

        daemon = Daemon(self, *settings, game=self.game(""))
        after = daemon.join("after")
        self.assertEqual(after.pawn, before.pawn)
        self.await_text("#notice", "restarted")
        self.await_text("#client", "after")
        self.await_text("#actor", "Click one on the map")
        self.assertEqual((self.chosen(), self.find("#confirm").is_displayed()), ("", False))
        self.assertEqual(daemon.http("POST", f"/api/clients/{after.id}/kick", Throng_Run=run).status, 409)

    def test_the_inspector_shows_a_hung_server_and_its_charts_show_the_outage(self):
        daemon = Daemon(self)
        self.inspect(daemon)
        self.browser.execute_script(SPY)
        eventually(lambda: re.search(r"(?s)Average ms a frame.*simulate \d", self.text("#tick-caption")))
        self.await_drawn("30 s ago")
        daemon.child.send_signal(signal.SIGSTOP)
        self.await_text("#problem", "has not answered for")
        self.await_text("#tick-caption", "simulate –")
        self.await_drawn("no data")
        daemon.child.send_signal(signal.SIGCONT)
        eventually(lambda: self.text("#problem") == "", "the complaint to go")

        # Its admin port answers, but its tick has stopped.
        self.browser.execute_script("""
          const real = fetch;
          window.fetch = async (path, options) => {
            const response = await real(path, options);
            return path === "api/status" ? new Response(JSON.stringify({ ...(await response.json()), frames: 1 }), response) : response;
          };""")
        self.await_text("#problem", "tick hangs")

    def test_the_inspector_says_what_is_wrong_with_a_token(self):
        self.inspect(Daemon(self, f"Admin.TokenFile={self.write('admin.key', 'sesame')}"))
        for token, complaint in (("barley", "That token is wrong"), ("“sesame”", "has the character “"), ("sesame", "")):
            eventually(self.find("#token").is_displayed, "the form")
            self.find("#token").clear()
            self.find("#token").send_keys(token + "\n")
            self.await_text("#problem", complaint)
        self.await_text("#summary", "0 clients")

    def test_the_inspector_finds_any_of_250_players_and_their_leaving_makes_no_spike(self):
        daemon = Daemon(self, game=self.game("", "Movement = {}"))
        Process(self, [BIN / "throng", "bots", "--server", daemon.address, "--count", 250, "--seconds", 1000])
        eventually(lambda: daemon.get("/api/status")["clients"] == 250, "the bots")
        last = daemon.get("/api/clients?limit=1000")["clients"][-1]["id"]
        self.inspect(daemon)
        self.await_text("#client-note", "first 200 of 250")
        self.assertNotIn(f"({last})", self.text("#client"))
        self.find("#search").send_keys(last)
        self.choose(last)
        self.find("#search").send_keys("x")
        self.await_text("#client-note", "No client matches")
        self.assertEqual(self.chosen(), last)

        def totals():
            captions = self.browser.execute_script("return captions.splice(0)")
            return [sum(map(int, re.findall(r"\d+", caption))) for caption in captions]
        self.browser.execute_script(SPY)
        daemon.await_frames(180)
        usual = eventually(lambda: max(totals(), default=0), "a reading")
        for client in daemon.get("/api/clients?limit=1000")["clients"]:
            daemon.http("POST", f"/api/clients/{client['id']}/kick")
        self.await_text("#summary", "· 0 clients")
        daemon.await_frames(120)
        self.assertLess(max(totals()), 3 * usual)

    def test_the_inspector_finds_part_of_an_account_and_marks_a_value_that_it_cuts(self):
        game = self.game("function Game:OnJoin(client) client:GetPawn().Story = { ('é'):rep(500), ('x'):rep(1000), ('é'):rep(500) } end",
                         "Properties.Story = { Type = 'array', MaxLength = 3, Of = { Type = 'string', MaxBytes = 1000 } }")
        daemon = Daemon(self, self.with_tokens(), game=game)
        daemon.join("first")
        second = daemon.join("The-Magpie-7")
        self.inspect(daemon)
        self.await_text("#client", "first")
        self.find("#search").send_keys("magp")
        self.choose(second.id)
        eventually(lambda: "first" not in self.text("#client"), "the search")
        eventually(lambda: self.find("#map").click() or "é… (10 more characters)" in self.text("#actor"), "the mark")

    def test_the_inspectors_map_zooms_about_the_pointer_and_takes_pinches_and_keys(self):
        self.inspect(Daemon(self, game=self.game("function Game:OnStart() Throng.Spawn('Player') end")))
        canvas = self.find("#map")

        def await_actor(x, y):
            eventually(lambda: (at := self.browser.execute_script(FIND_ACTOR)) and abs(at[0] - x) + abs(at[1] - y) < 8,
                       lambda: f"the actor to be at {x}, {y}, not {self.browser.execute_script(FIND_ACTOR)}")
        x, y = canvas.size["width"] / 2, canvas.size["height"] / 2
        await_actor(x, y)
        for turn, growth in ((-347, 2), (174, 2 ** 0.5), (173, 1)):
            ActionChains(self.browser).scroll_from_origin(ScrollOrigin.from_element(canvas, 100, 0), 0, turn).perform()
            await_actor(x + 100 - 100 * growth, y)
        canvas.send_keys(Keys.ARROW_LEFT, Keys.ARROW_DOWN, "+")
        await_actor(x + 78, y - 78)
        canvas.send_keys("0", Keys.ENTER)
        self.await_text("#actor", "Player")

        for kind, spread in (("touchStart", 40), ("touchMove", 60), ("touchMove", 80), ("touchEnd", 0)):
            fingers = [{"x": canvas.rect["x"] + x + side * spread, "y": canvas.rect["y"] + y + 50} for side in (-1, 1) if spread]
            self.browser.execute_cdp_cmd("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})
        await_actor(x, y - 50)

    def test_the_inspector_fits_a_small_window_and_a_phone(self):
        daemon = Daemon(self, self.with_tokens(), "LoadTest.Crowd=2000")
        daemon.join("w" * 120)
        self.inspect(daemon)
        self.await_text("#foreground", "foreground")
        for width, height in ((1024, 700), (390, 800)):
            self.resize(width, height)
            eventually(lambda: self.find("#follow").click() or self.find("#map").click() or "Health" in self.text("#actor"), "the pick")
            self.await_text("#functions", ".")
            self.assertEqual(self.overflow(), [])
            self.assertGreater(min(self.find("#map").size.values()), 350)
            self.browser.save_screenshot(str(BUILD / f"inspector-{width}.png"))

    def test_the_inspector_asks_before_it_sends_kicks_or_drains(self):
        daemon = Daemon(self, game=self.game("function Game:OnMessage(name, body) print('heard', name, body.n) end"))
        player, _ = daemon.join(), daemon.join()
        self.inspect(daemon)
        self.choose(player.id)
        self.find("#message-name").send_keys("Start show")
        self.find("#message-body").send_keys("{n: 7}\n")
        self.await_text("#notice", "not JSON")
        self.find("#message-body").clear()
        self.find("#message-body").send_keys('{"n": 7}')

        def outcomes():
            daemon.await_frames(10)
            status = daemon.get("/api/status")
            return [len(re.findall(r"heard\sStart show\s7", daemon.output())), 2 - status["clients"], status["draining"]]
        for done, (button, notice) in enumerate((("#message button", "Sent"), ("#kick", "Kicked"), ("#drain", "draining"))):
            self.find(button).click()
            self.find("#no").click()
            self.assertEqual(sum(outcomes()), done)
            self.find(button).click()
            self.find("#yes").click()
            self.await_text("#notice", notice)
            eventually(lambda done=done: outcomes() == [index <= done for index in range(3)], notice)
        self.assertEqual(player.event("disconnected")["reason"], "kicked")

    def test_the_admin_port_and_the_inspector_show_script_errors_and_the_time_in_each_function(self):
        daemon = Daemon(self, game=self.game(BROKEN))
        self.inspect(daemon)
        self.await_text("#errors", "None")
        for _ in range(2):
            daemon.tell("Share", 0)
        daemon.expect(r"game.lua:3: attempt to divide by zero.*traceback: .*share.*game.lua:8")
        self.await_text("#errors", "2 times")
        self.assertRegex(self.text("#errors"), r"(?s)game.lua:3: attempt.*share.*game.lua:8")

        eventually(lambda: daemon.tell("Work", 1) or "OnMessage, game.lua:6" in self.text("#functions"), "the profile")
        scripts = daemon.get("/api/scripts")
        self.assertEqual([(error["count"], len(error["traceback"])) for error in scripts["errors"]], [(2, 2)])
        self.assertGreater(next(one for one in scripts["functions"] if one["line"] == 6)["seconds"], 0)
