"""`throng test` and `throng init`, as a designer uses them."""

from xml.etree import ElementTree

from support import BIN, Case, SOURCE, run

SCRIPT = """local function divide(a, b)
  local quotient = a // b
  return quotient
end
function Game:OnMessage(_, body)
  self.share = divide(10, body)
end
function Game:OnJoin(client)
  client:GetPawn().Luck = math.random(1000000)
end"""
TOML = "Movement = {}\nProperties.Luck = { Type = 'int', OwnerOnly = true }\n"


class Tests(Case):
    def run_tests(self, text, *flags, status=0, toml=TOML):
        self.game(SCRIPT, toml)
        self.write("tests/rules_test.lua", text)
        return run(BIN / "throng", "test", self.write("throng.toml", "[Game]\nPath = 'game'\n"), *flags, status=status)

    def test_each_template_passes_its_own_tests(self):
        for template in ("starter", "concert", "shooter", "coop"):
            run(BIN / "throng", "init", self.folder / template, "--template", template)
            self.assertRegex(run(BIN / "throng", "test", self.folder / template / "throng.toml"), r"(?m)^[2-9] passed, 0 failed$")

    def test_arena_passes_its_own_tests(self):
        self.assertRegex(run(BIN / "throng", "test", SOURCE / "config/throng.toml"), r"(?m)^[5-9] passed, 0 failed$")

    def test_a_failed_game_test_gives_its_file_and_line_both_values_and_the_seed(self):
        output = self.run_tests("""Test("fine", function() end)
          Test("wrong", function()
            ExpectEqual({ hats = 1 + 1 }, { hats = 3 })
          end)
          Test("never", function() WaitUntil(function() return false end, 2) end)
          Test("also fine", function() Expect(Join():IsPlaying()) end)""", "--seed", 77, status=1)
        self.assertRegex(output, r"(?s)rules_test.lua: wrong.*tests/rules_test.lua:3:.*expected.*hats = 3.*got.*hats = 2.*seed 77")
        self.assertRegex(output, r"(?s)never.*tests/rules_test.lua:5:")
        self.assertIn("2 passed, 2 failed", output)

    def test_an_error_in_a_script_fails_the_game_test_with_a_traceback(self):
        output = self.run_tests("Test('share', function() SendMessage('Share', 0) Wait(1) end)", status=1)
        self.assertRegex(output, r"(?s)game.lua:3: attempt to divide by zero.*game.lua:3.*divide.*game.lua:7")
        self.run_tests("Test('share', function() SendMessage('Share', 2) Wait(1) ExpectEqual(Throng.GetGame().share, 5) end)")

    def test_an_error_in_a_coroutine_has_the_traceback_of_that_too(self):
        output = self.run_tests("""local function inner() error("boom") end
          Test("wrapped", function()
            pcall(coroutine.wrap(function() error("caught") end))
            local wrapped = coroutine.wrap(function()
              inner()
            end)
            wrapped()
          end)""", status=1)
        self.assertIn("traceback: tests/rules_test.lua:1 in inner, from tests/rules_test.lua:5, from tests/rules_test.lua:7\n", output)

    def test_a_failed_game_test_shows_values_that_look_alike_apart(self):
        output = self.run_tests("""Test("sum", function() ExpectEqual(0.1 + 0.2, 0.3) end)
          Test("list", function() ExpectEqual({ ("a"):rep(40):byte(1, 40) }, { (("a"):rep(39) .. "b"):byte(1, 40) }) end)""", status=1)
        self.assertRegex(output, r"(?s)expected 0.3, got 0.30000000000000004.*expected 98 at \[40\], got 97")

    def test_a_stand_ins_replies_overtake_one_another_unless_they_have_one_order(self):
        self.run_tests("""Test("order", { Services = { "Shop" } }, function()
          StandIn("Shop", function(request) return 200, nil, request.Path == "/slow" and 2 or 0 end)
          local replies = {}
          for _, request in ipairs({ { Path = "/slow", Order = "a" }, { Path = "/after", Order = "a" }, { Path = "/free" } }) do
            Throng.Request("Shop", request, function() table.insert(replies, request.Path) end)
          end
          Wait(3)
          ExpectEqual(replies, { "/free", "/slow", "/after" })
        end)""")

    def test_a_test_player_stands_still_where_it_has_walked_to(self):
        for movement in ("RunSpeed = 6", "RunSpeed = 6, Acceleration = 5", "RunSpeed = 30, Acceleration = 10"):
            self.run_tests("""Test("walk", function()
              local player = Join({ Link = { RoundTrip = 0.5, Loss = 0.2, Jitter = 0.1 } })
              player:WalkTo(Vector(20, 3, 0))
              Wait(2)
              ExpectNear(player:GetPawn():GetPosition(), Vector(20, 3, 0), 0.2)
            end)""", toml=TOML.replace("{}", f"{{ {movement} }}"))

    def test_a_seed_repeats_a_game_test_over_a_bad_link(self):
        test = """Test("luck", function()
          local player = Join({ Link = { RoundTrip = 0.2, Jitter = 0.05, Loss = 0.2 } })
          player:Move(1, 0)
          Wait(1)
          error(("<%d %.3f %.3f>"):format(player:GetPawn().Luck, Throng.GetTime(), player:GetPawn():GetPosition().X))
        end)"""
        first, again, other = (self.run_tests(test, "--seed", seed, status=1).split("<")[1].split(">")[0] for seed in (5, 5, 6))
        self.assertEqual(first, again)
        self.assertNotEqual(first, other)

    def test_a_game_test_sees_only_what_its_client_was_sent_and_when(self):
        self.assertIn("1 passed", self.run_tests("""Test("views", function()
          local near, far = Join(), Join({ Link = { RoundTrip = 0.6 } })
          local pawn = near:GetPawn()
          Wait(1)
          ExpectEqual(near:See(pawn).Properties.Luck, pawn.Luck)
          ExpectEqual(far:See(pawn).Properties.Luck, nil)
          pawn:Teleport(Vector(40, 0, 0))
          Wait(0.2)
          Expect(far:See(pawn).Position.X < 30)
          Wait(1)
          ExpectNear(far:See(pawn).Position.X, 40, 0.1)
        end)"""))

    def test_game_tests_are_filtered_by_name_and_reported_as_junit(self):
        tests = """Test("doors <open> & shut", function() end)
          Test("doors jam", function() error("a \\1 \\255 ]]> é") end)
          Test("windows", function() error("not chosen") end)"""
        self.run_tests(tests, "--filter", "doors", "--junit", self.folder / "report.xml", status=1)
        cases = list(ElementTree.parse(self.folder / "report.xml").iter("testcase"))
        self.assertEqual([(case.get("name"), case.find("failure") is None) for case in cases], [("doors <open> & shut", True), ("doors jam", False)])
        self.assertIn("]]> é", cases[1].find("failure").text)
        self.assertIn("roofs", self.run_tests(tests, "--filter", "roofs", status=1))

    def test_game_tests_that_cannot_run_fail_and_say_why(self):
        for text, complaint in (("Test('a', function(", "rules_test.lua:1:"), ("", "no test"),
                                ("Test('a', function() while true do end end)", "rules_test.lua:1:"),
                                ("Test('a', function() return ExpectEqual(1, 2) end)", "rules_test.lua:1: expected 2"),
                                ("Test('a', function() ExpectNear({}, {}, 1) end)", "rules_test.lua:1: expected {} within 1"),
                                ("Test('a', function() Wait(4000) end)", "hour"),
                                ("Test('a', function() Join({ Acount = 'x' }) end)", "Acount"),
                                ("Test('a', function() Join():Cast('Fly') end)", "Fly"),
                                ("Test('a', { Settings = { Size = 1 } }, function() end)", "Size")):
            with self.subTest(text):
                self.assertIn(complaint, self.run_tests(text, status=1))
