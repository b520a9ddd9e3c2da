"""libthrong on other systems. scripts/platforms has a script for each class, which builds what it needs."""

import os
import re

from scenario import PlatformCase
from support import BUILD, SOURCE, run

FUNCTIONS = set(re.findall(r"THRONG_API [\w* ]+ (throng_\w+)\(", (SOURCE / "client/include/throng.h").read_text()))


class Windows(PlatformCase):
    programs = BUILD / "windows/bin"

    def test_the_fight_gives_the_pinned_hash(self):
        self.assertIn("hash 0x", run("wine", self.programs / "throng_fight.exe"))

    def test_the_dll_plays_the_scenario(self):
        run("wineboot")
        self.play_scenario("wine", self.programs / "throng_scenario.exe")

    def test_the_dll_exports_the_api_and_needs_only_what_windows_has(self):
        listing = run("x86_64-w64-mingw32-objdump", "-p", self.programs / "throng.dll")
        self.assertEqual(set(re.findall(r"(?m)^\t\[ *\d+\] (\w+)$", listing)), FUNCTIONS)
        needed = {name.lower() for name in re.findall(r"DLL Name: (\w+)", listing)}
        self.assertLessEqual(needed, {"advapi32", "kernel32", "msvcrt", "winmm", "ws2_32"})


class Arm64(PlatformCase):
    programs = BUILD / "arm64/bin"

    def test_the_fight_gives_the_pinned_hash(self):
        self.assertIn("hash 0x", run("qemu-aarch64", self.programs / "throng_fight"))

    def test_the_library_plays_the_scenario(self):
        self.play_scenario("qemu-aarch64", self.programs / "throng_scenario")

    def test_the_daemon_serves_the_scenario_to_another_processor(self):
        daemon = ["qemu-aarch64", "-L", os.environ["QEMU_LD_PREFIX"], self.programs / "throngd", f"--set=Game.Path={SOURCE}/tests/platforms/game"]
        self.play_scenario(self.build_for_this_machine(), command=daemon)

    def build_for_this_machine(self):
        libraries = BUILD / "lib"
        run("cc", SOURCE / "tests/platforms/scenario.c", f"-I{SOURCE}/client/include", f"-L{libraries}", "-lthrong", f"-Wl,-rpath,{libraries}",
            "-o", self.folder / "scenario")
        return self.folder / "scenario"


class MacOs(PlatformCase):
    def test_the_library_is_linked_for_apple_silicon_and_exports_the_api(self):
        library = BUILD / "macos/lib/libthrong.1.dylib"
        self.assertIn("Mach-O 64-bit arm64 dynamically linked shared library", run("file", "-L", library))
        symbols = run("llvm-nm-19", "--extern-only", "--defined-only", "--format=just-symbols", library).split()
        self.assertEqual({name[1:] for name in symbols if "throng" in name}, FUNCTIONS)
