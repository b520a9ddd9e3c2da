"""`throng timeline --edit`, in Chromium and through the requests that its page makes."""

import copy
import json
import tomllib
import urllib.error
import urllib.request

from browser import PageCase
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.select import Select
from support import BIN, BUILD, Daemon, Process, StandIn, eventually

GAME = """Abilities = ["Cut"]
Movement = {}
[Abilities.Cut]
Attack = "Cut"
[Attacks.Cut]
Kind = "Light"
Montage = "Cut"
Damage = {}
Shape = { Reach = 2, Arc = 90 }
"""

MONTAGE = """# The épée's cut.
[Montages.Cut]
Length = 1.0   # as animated
Moves = [{ Forward = 2, Turn = 60 }]
Sections = [{ Name = "Raise" }, { Name = "Strike", Start = 0.5 }]
Actions = [
  { Start = 0.50, Kind = "Hit", End = 0.7 },  # the blade
  { Kind = "Event", Name = "Swish", Start = 0.25 },
]

[Montages.Wave]   # untouched
Length = 2
"""

AS_TABLES = """[Montages.Cut]
Length = 1

# The blade.
[[Montages.Cut.Actions]]
kind = "hit"
start = 0.5  # early
end = 0.7

[[Montages.Cut.Actions]]
Kind = "Event"
Name = "Swish"
Start = 0.25

# The end.
"""


class Tests(PageCase):
    def edit(self, content=MONTAGE.encode()):
        game = self.game("", GAME)
        self.file = game / "moves.toml"
        self.file.write_bytes(content)
        self.url, self.token = Process(self, [BIN / "throng", "timeline", game, "Cut", "--edit"]).expect(r"Edit at (\S+)#(\S+) ").groups()

    def open_page(self):
        self.edit()
        self.browse(f"{self.url}#{self.token}", 1100, 750)
        self.await_text("#rows", "Swish")

    def ask(self, path, body=None, **headers):
        request = urllib.request.Request(self.url + path, body and json.dumps(body).encode(), {"Authorization": f"Bearer {self.token}", **headers})
        try:
            with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as response:
                return response.status, json.load(response)
        except urllib.error.HTTPError as error:
            return error.code, json.load(error)

    def drag(self, selector, steps):
        pixels = round((steps + 0.3) * self.find("#tracks").size["width"] / 60)
        mouse = ActionChains(self.browser).click_and_hold(self.find(selector))
        mouse.move_by_offset(pixels // 2, 0).move_by_offset(pixels - pixels // 2, 0).release().perform()

    def scrub(self, step):
        ruler = self.find("#ruler")
        ActionChains(self.browser).move_to_element_with_offset(ruler, round((step - 30) * ruler.size["width"] / 60), 0).click().perform()
        self.await_text("#time", f"step {step}")

    def save(self):
        self.find("#save").click()
        self.await_text("#state", "Saved")
        return self.file.read_text()

    def test_the_timeline_is_scrubbed_and_played_with_the_root_and_the_hit_shape(self):
        self.open_page()

        def count_lit():
            return self.browser.execute_script("""const stage = document.getElementById("stage");
              const { data } = stage.getContext("2d").getImageData(0, 0, stage.width, stage.height);
              return data.filter((red, at) => at % 4 === 0 && red > 200 && data[at + 2] < 99 && data[at + 3] > 120).length""")
        self.scrub(14)
        self.assertRegex(self.text("#stage-caption"), r"root is 0.49 m forward.*no hit on this step")
        unlit = count_lit()
        self.scrub(35)
        self.assertRegex(self.text("#stage-caption"), r"root is 1.1. m forward.*Cut: hits on this step")
        self.assertGreater(count_lit(), unlit + 1000)
        self.find(".track:nth-child(2) .bar").click()
        self.browser.save_screenshot(str(BUILD / "timeline.png"))
        self.find("#play").click()
        eventually(lambda: "step 35" not in self.text("#time"), "it to play")
        self.resize(390, 800)
        self.assertEqual((self.overflow(), self.browser.get_log("browser")), ([], []))

    def test_dragged_bars_snap_to_steps_and_only_their_values_are_saved_to_a_running_game(self):
        self.open_page()
        daemon = Daemon(self, game=self.file.parent)
        self.drag(".track:nth-child(2) .bar", 6)
        self.drag(".track:nth-child(2) i.end", 3)
        self.drag(".track:nth-child(3) .bar", 9)
        self.find("#undo").click()
        self.drag(".section:nth-child(2) i.start", -6)
        self.assertEqual(self.save(), MONTAGE.replace("0.50,", "0.6,").replace("0.7 }", "0.85 }").replace("0.5 }", "0.4 }"))
        daemon.expect("tuning the game: Montages.Cut.Actions, Montages.Cut.Sections")

    def test_sections_and_actions_are_added_and_deleted_and_that_is_undone_after_a_save(self):
        self.open_page()
        daemon = Daemon(self, game=self.file.parent)
        self.find(".track:nth-child(3) .bar").click()
        self.find("#delete").click()
        self.scrub(48)
        Select(self.find("#kind")).select_by_visible_text("Combo")
        self.find("#add-action").click()
        self.find("#add-section").click()
        self.find("#fields [name=Name]").send_keys(Keys.CONTROL, "a", Keys.NULL, "Recover", Keys.TAB)
        text = self.save()
        saved = tomllib.loads(text)["Montages"]["Cut"]
        self.assertEqual(saved["Actions"][1:], [{"Kind": "Combo", "Start": 0.8, "End": 0.9}])
        self.assertEqual(saved["Sections"][2:], [{"Name": "Recover", "Start": 0.8}])
        for line in MONTAGE.splitlines():
            self.assertEqual(line not in text, "Swish" in line or "Raise" in line, line)
        daemon.expect("the game has its new numbers")

        while self.find("#undo").is_enabled():
            self.find("#undo").click()
        self.assertEqual(tomllib.loads(self.save()), tomllib.loads(MONTAGE))

    def test_an_invalid_montage_and_a_file_that_has_changed_are_not_saved_and_the_page_says_why(self):
        self.open_page()
        self.find(".section").click()
        self.find("#fields [name=Next]").send_keys("Nowhere", Keys.TAB)
        self.find("#save").click()
        eventually(lambda: "Not saved" in self.text("#problem"), "the refusal")
        self.assertIn("Nowhere", self.text("#problem"))
        self.assertEqual(self.file.read_text(), MONTAGE)

        self.find("#undo").click()
        self.drag(".track:nth-child(2) .bar", 6)
        self.file.write_text(MONTAGE + "# by a colleague\n")
        self.find("#save").click()
        self.await_text("#problem", "Not saved: the file has been changed elsewhere")
        self.assertEqual(self.file.read_text(), MONTAGE + "# by a colleague\n")

    def test_a_montage_is_saved_in_its_files_own_style_encoding_and_line_ends(self):
        inline = "[Montages]\nCut = { Length = 1, Actions = [{ Kind = 'Hit', End = 0.7 }, { Kind = 'Event', Name = 'Swish', Start = 0.25 }] }"
        dotted = "Montages.Cut.Length = 1\nMontages.Cut.Actions = [{Kind='Hit',Start=0.5,End=0.7},{Kind='Event',Name='Swish',Start=0.25}] # é, ] }\n"
        for text in (MONTAGE, AS_TABLES, inline, dotted):
            for encoding, line_end in (("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")):
                with self.subTest(text=text, encoding=encoding):
                    self.edit(text.replace("\n", line_end).encode(encoding))
                    montage = self.ask("montage")[1]
                    montage["timeline"]["Actions"][0]["End"] = 0.75
                    status, montage = self.ask("save", montage)
                    self.assertEqual((status, self.file.read_bytes()), (200, text.replace("0.7", "0.75").replace("\n", line_end).encode(encoding)))

                    wanted = copy.deepcopy(montage)
                    wanted["timeline"]["Actions"][1] = {"Kind": "Window", "Tags": ["A.B"], "Start": 0.1}
                    wanted["timeline"]["Sections"].append({"Name": "Last", "Start": 0.9 if montage["timeline"]["Sections"] else 0, "Next": False})
                    status, montage = self.ask("save", wanted)
                    self.assertEqual(status, 200, montage)
                    saved = self.file.read_bytes().decode(encoding)
                    cut = tomllib.loads(saved)["Montages"]["Cut"]
                    self.assertEqual((cut["Actions"][1:], cut["Sections"][-1]["Next"]), (wanted["timeline"]["Actions"][1:], False))
                    self.assertEqual((saved.count("#"), saved.count("\n")), (text.count("#"), saved.count(line_end)))

    def test_a_list_of_a_montage_keeps_the_comments_in_it(self):
        self.edit(b"[Montages.Cut]\nLength = 1\n[[Montages.Cut.Actions]]\nKind = 'Hit'\nTags = [\n  'A',  # why\n  # 'B',\n]\n")
        montage = self.ask("montage")[1]
        montage["timeline"]["Actions"][0]["Tags"].append("C")
        self.assertEqual(self.ask("save", montage)[1]["timeline"]["Actions"][0]["Tags"], ["A", "C"])
        self.assertRegex(self.file.read_text(), "# why\n *# 'B',\n")

    def test_no_other_page_can_read_or_drive_the_timeline_editor(self):
        self.edit()
        montage = self.ask("montage")[1]
        montage["timeline"]["Length"] = 5
        for headers, status in (({"Authorization": ""}, 401), ({"Origin": "http://127.0.0.1:1"}, 403), ({"Host": "other.test"}, 403)):
            self.assertEqual(self.ask("save", montage, **headers)[0], status)
        for broken in ({"name": 1}, {**montage, "timeline": []}, {**montage, "timeline": {"Actions": [{"origin": 9}, 3]}}):
            self.assertIn(self.ask("save", broken)[0], (400, 422), broken)

        self.browse(StandIn(self, lambda heard: (200, b"<p>Another page", ("Content-Type", "text/html"))).start().url)
        outcomes = self.browser.execute_async_script("""
          const [base, token, body, done] = arguments;
          const attempt = (options) => fetch(`${base}save`, { method: "POST", body, ...options }).then((response) => response.status, () => 0);
          Promise.all([attempt({ mode: "no-cors" }), attempt({ headers: { Authorization: `Bearer ${token}` } })]).then(done);
        """, self.url, self.token, json.dumps(montage))
        self.assertEqual((outcomes, self.file.read_text()), ([0, 0], MONTAGE))
