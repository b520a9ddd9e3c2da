"""The JSON Schemas, judged by another implementation against what the loaders take."""

import json
import subprocess
import tomllib

import jsonschema
from support import BIN, Case, SOURCE, run

# The kind of file, what is right, and what is wrong.
MISTAKES = (
    ("game", "[Abilities.A]\nCooldown = 1", "[Abilities.A]\nColdown = 1"),
    ("game", "[Abilities.A]\nCooldown = 0", "[Abilities.A]\nCooldown = -1"),
    ("game", "[Abilities.A]\nTargeting = 'Point'", "[Abilities.A]\nTargeting = 'Place'"),
    ("game", "Properties.A = { Type = 'bool' }", "Properties.A = { Type = 'flag' }"),
    ("game", "Movement.RunSpeed = 3", "Movement.RunSpeed = true"),
    ("game", "[Montages.A]\nLength = 1\nActions = [{ Kind = 'Hit' }]", "[Montages.A]\nLength = 1\nActions = [{ Knd = 'Hit' }]"),
    ("settings", "[Server]\nPort = 65535", "[Server]\nPort = 65536"),
    ("settings", "[PlayerClient.Networking]\nNumInForeground = 5", "[PlayerClient.Networking]\nNumInForeground = 'all'"),
    ("settings", "[Admin]\nPort = 1", "[Admn]\nPort = 1"),
)


def problems_of(kind):
    schema = json.loads(run(BIN / "throng", "schema", kind))
    validator = jsonschema.validators.validator_for(schema)
    validator.check_schema(schema)
    return lambda text: [f"{error.json_path}: {error.message}" for error in validator(schema).iter_errors(tomllib.loads(text))]


class Tests(Case):
    def test_the_schemas_take_every_game_and_settings_file_of_the_project(self):
        game, settings = problems_of("game"), problems_of("settings")
        folders = [file.parent for root in ("config", "tests", "tools/templates") for file in (SOURCE / root).rglob("game.toml")]
        self.assertGreater(len(folders), 8)
        for file in (file for folder in folders for file in folder.rglob("*.toml")):
            self.assertEqual(game(file.read_text()), [], file)
        for file in (file for root in ("config", "docker", "tools/templates") for file in (SOURCE / root).rglob("throng.toml")):
            self.assertEqual(settings(file.read_text()), [], file)

    def test_the_schemas_and_the_loaders_refuse_the_same_mistakes(self):
        problems = {"game": problems_of("game"), "settings": problems_of("settings")}
        for kind, right, wrong in MISTAKES:
            for text in (right, wrong):
                toml = (self.game("", text if kind == "game" else "") / "game.toml").read_text()
                config = self.write("throng.toml", "[Game]\nPath = 'game'\n" + (text if kind == "settings" else ""))
                loads = subprocess.run([BIN / "throng", "check", config], capture_output=True).returncode == 0
                is_valid = not problems[kind](toml if kind == "game" else config.read_text())
                self.assertEqual((loads, is_valid), (text == right, text == right), text)

    def test_a_new_game_points_editors_at_its_schemas(self):
        run(BIN / "throng", "init", self.folder, "--template", "coop")
        for file in self.folder.rglob("*.toml"):
            mark, path = file.read_text().splitlines()[0].split()
            self.assertEqual(mark, "#:schema")
            self.assertEqual((file.parent / path).read_text(), run(BIN / "throng", "schema", "settings" if file.name == "throng.toml" else "game"))
