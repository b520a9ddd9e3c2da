"""The C# library, from its NuGet package. scripts/platforms/csharp builds it."""

import re

from scenario import PlatformCase, code_of
from support import BUILD, Daemon, run

PROGRAM = ["dotnet", BUILD / "csharp/bin/Scenario/release/Scenario.dll"]


class Tests(PlatformCase):
    def test_it_plays_the_scenario(self):
        self.play_scenario(*PROGRAM, "scenario")

    def test_a_steady_frame_makes_no_garbage(self):
        server = Daemon(self, "LoadTest.Crowd=2000")
        garbage, events, players = map(int, re.findall(r"\d+", run(*PROGRAM, "garbage", server.address)))
        self.assertEqual((garbage, players), (0, 2001))
        self.assertGreater(events, 10)

    def test_misuse_throws_and_never_reads_freed_memory(self):
        self.assertEqual(run(*PROGRAM, "misuse", Daemon(self).address).splitlines(), [
            'Invalid: "nowhere:0" is not HOST:PORT, with an IPv4 host and a port from 1 to 65535', "InvalidOperationException", "True",
            "InvalidCastException", "Invalid: Hat must be a whole number from 0 to 15", "None", "InvalidOperationException",
            "InvalidOperationException", "ObjectDisposedException"])

    def test_the_quick_start_runs_in_a_new_project(self):
        server = Daemon(self)
        self.write("Program.cs", code_of("csharp.md", "csharp")[0].replace("127.0.0.1:7777", server.address))
        run("dotnet", "new", "console", "--no-restore", "--output", self.folder / "Game")
        (self.folder / "Program.cs").rename(self.folder / "Game/Program.cs")
        self.write("Game/nuget.config", f"""<configuration>
          <packageSources><clear/><add key="built" value="{BUILD}/csharp/package/release"/></packageSources>
          <config><add key="globalPackagesFolder" value="{self.folder}/packages"/></config></configuration>""")
        run("dotnet", "add", self.folder / "Game", "package", "Throng")
        printed = run("dotnet", "run", "--project", self.folder / "Game")
        self.assertRegex(printed, r"Magpie says: Hello\n")
