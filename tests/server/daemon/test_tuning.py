"""A designer saves a game's TOML while it runs."""

from support import BIN, Case, Daemon, eventually, run

TOML = """Abilities = ["Zap"]
Attributes = ["Mana"]
[Attributes]
Mana = { Max = 1000, Default = 1000 }
[Abilities.Zap]
Cost.Mana = 1
"""


class Tests(Case):
    def save(self, old, new, encoding="utf-8"):
        self.toml = self.toml.replace(old, new)
        (self.folder / "game/game.toml").write_bytes(self.toml.encode(encoding))

    def start(self, *settings):
        game = self.game("", TOML)
        self.toml = (game / "game.toml").read_text()
        self.daemon = Daemon(self, *settings, game=game)
        self.player = self.daemon.join()

    def zap(self, mana_left):
        self.player.type("execute Zap")
        eventually(lambda: self.daemon.get(f"/api/actors/{self.player.pawn}")["attributes"]["Mana"] == mana_left, f"{mana_left} mana")

    def test_a_saved_number_reaches_the_server_and_its_client_and_is_replayed(self):
        self.start(f"Recording.Folder={self.folder / 'recordings'}")
        self.zap(999)
        self.save("Cost.Mana = 1", "Cost.Mana = 100")
        self.daemon.expect("tuning the game: Abilities.Zap.Cost.Mana")
        self.player.event("tuned")
        self.daemon.expect("the game has its new numbers from frame")
        self.zap(899)
        self.daemon.await_frames(120)
        self.assertEqual(self.daemon.stop(), 0)
        self.assertIn("matches", run(BIN / "throng", "replay", *(self.folder / "recordings").iterdir()))

    def test_every_save_of_the_game_is_answered_in_the_log_and_a_bad_one_applies_nothing(self):
        self.start()
        self.save("Cost.Mana = 1", "Cost.Mana = 50\n[Types.Player.Properties]\nHat = { Type = 'int' }")
        self.daemon.expect(r"keeping the running game: \S*game.toml:11: Types.Player.Properties is new, which needs a restart")
        self.save("[Types.Player.Properties]\nHat = { Type = 'int' }", "Cooldown = ")
        self.daemon.expect(r"keeping the running game: \S*game.toml:11")
        self.save("Cooldown = ", "Cooldown = -1")
        self.daemon.expect(r"keeping the running game: \S*game.toml:11: Abilities.Zap.Cooldown: must be")
        self.daemon.await_frames(60)
        self.zap(999)

        self.save("Cost.Mana = 50\nCooldown = -1", "cost = { Mana = 1 }  # as it was")
        self.daemon.expect("nothing in it has changed")
        self.toml = self.toml.replace("\n", "\r\n")
        self.save("Mana = 1 }", "Mana = 9 }", "utf-16")
        self.player.event("tuned")
        self.daemon.expect("the game has its new numbers from frame")
        self.zap(990)

    def test_a_save_that_names_a_missing_script_is_judged_again_when_that_is_saved(self):
        self.start()
        self.save("Cost.Mana = 1", "Cost.Mana = 1\n[Types.Hunter]\nScript = 'hunter.lua'")
        self.daemon.expect("keeping the running game: .*has no script")
        (self.folder / "game/hunter.lua").write_text("return {}")
        self.daemon.expect("keeping the running game: .*Types.Hunter is new, which needs a restart")
