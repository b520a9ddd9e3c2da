"""The Godot addon and its example. scripts/platforms/godot builds the one, and finds the engine."""

import os
import re
import shutil

from scenario import HERE, PlatformCase, code_of
from support import BUILD, Daemon, SOURCE, run

# Beside those that are on by default, all of which are errors here.
STRICT_WARNINGS = ["untyped_declaration", "unsafe_property_access", "unsafe_method_access", "unsafe_cast", "unsafe_call_argument"]
USUAL_WARNINGS = ["unused_variable", "unused_parameter", "unused_signal", "unused_private_class_variable", "shadowed_variable",
                  "shadowed_variable_base_class", "shadowed_global_identifier", "unreachable_code", "integer_division", "narrowing_conversion",
                  "incompatible_ternary", "standalone_expression", "redundant_await", "int_as_enum_without_cast"]
QUICK_START = '[gd_scene format=3]\n[ext_resource type="Script" path="res://start.gd" id="1"]\n' \
              '[node name="Start" type="Node"]\nscript = ExtResource("1")\n'


class Tests(PlatformCase):
    def setUp(self):
        super().setUp()
        self.project = shutil.copytree(SOURCE / "client/examples/godot", self.folder / "project", ignore=shutil.ignore_patterns(".godot", "addons"))
        shutil.copytree(BUILD / "godot/addons", self.project / "addons")
        shutil.copytree(HERE / "godot", self.project, dirs_exist_ok=True)
        # Without a window, Godot crashes as it exits from the import in which it first finds an extension's classes.
        self.write("project/.godot/extension_list.cfg", "res://addons/throng/throng.gdextension\n")
        self.godot = ["godot", "--no-header", "--path", self.project]
        self.run_cleanly(*self.godot, "--headless", "--import")

    def run_cleanly(self, *command):
        """Godot goes on after a script's error, and exits with 0."""
        program = self.start(*command)
        status = program.finish()
        self.assertEqual((status, re.findall(r"(?m)^.*ERROR.*\n.*", program.output())), (0, []), program.output())
        return program.output()

    def play_example(self, *command):
        server = Daemon(self, "LoadTest.Crowd=10000", "Game.Seed=3")
        printed = self.run_cleanly(*command, "--script", "play_example.gd", "--", server.address)
        scenes, instances = map(int, re.search(r"LightAttack accepted; (\d+) scenes, (\d+) instances, 2 colliders", printed).groups())
        self.assertIn(scenes, range(40, 80))
        self.assertIn(instances, range(9930, 9970))

    def test_its_scripts_pass_the_analyser_with_warnings_as_errors(self):
        levels = "".join(f"gdscript/warnings/{warning}=2\n" for warning in STRICT_WARNINGS + USUAL_WARNINGS)
        self.write("project/override.cfg", f"[debug]\ngdscript/warnings/directory_rules={{}}\n{levels}")
        for script in self.project.rglob("*.gd"):
            self.run_cleanly(*self.godot, "--headless", "--check-only", "--script", script)
        untyped = self.write("project/addons/throng/untyped.gd", "extends Node\nvar count = 1\n")
        self.assertIn("no static type", run(*self.godot, "--headless", "--check-only", "--script", untyped, status=1))

    def test_it_plays_the_scenario(self):
        self.play_scenario(*self.godot, "--headless", "--script", "scenario.gd", "--")

    def test_the_quick_start_runs(self):
        self.write("project/start.gd", code_of("godot.md", "gdscript")[0].replace("127.0.0.1:7777", Daemon(self).address))
        self.write("project/start.tscn", QUICK_START)
        self.assertIn("Magpie says: Hello", self.run_cleanly(*self.godot, "--headless", "start.tscn"))

    def test_the_example_plays_arena_without_a_window(self):
        self.play_example(*self.godot, "--headless")

    def test_the_example_draws_arena_under_xvfb(self):
        self.play_example("xvfb-run", "--auto-servernum", "--server-args=-screen 0 1280x640x24", *self.godot, "--audio-driver", "Dummy")
        shutil.copy(self.project / "picture.png", BUILD / "godot/example.png")
        self.assertGreater(os.path.getsize(self.project / "picture.png"), 100_000)
