"""What is installed, used from outside the checkout."""

import json
import os
import re
import shlex
import shutil

from support import BIN, BUILD, SOURCE, Case, Daemon, run

QUICK_BUILD = ["-DCMAKE_BUILD_TYPE=None", "-DCMAKE_UNITY_BUILD_BATCH_SIZE=24"]


class Tests(Case):
    def check_installed(self, prefix, unit_prefix):
        self.assertEqual({path.name for path in (prefix / "include").iterdir()}, {"throng.h", "throng.hpp"})
        library, = prefix.glob("lib*/**/libthrong.so.1")
        exported = set(re.findall(r" [^A] (\w+)", run("nm", "--dynamic", "--defined-only", library)))
        self.assertEqual(exported, set(re.findall(r"(?m)^\w.* (throng_\w+)\(", (prefix / "include/throng.h").read_text())))

        unit = (prefix / "lib/systemd/system/throngd.service").read_text()
        command = re.search("ExecStart=(.*)", unit)[1].replace("${CONFIG}", re.search("Environment=CONFIG=(.*)", unit)[1]).split()
        self.assertEqual(command[0], f"{unit_prefix}/bin/throngd")
        daemon = Daemon(self, command=[re.sub(f"^{re.escape(str(unit_prefix))}", str(prefix), word) for word in command])
        self.assertIn("ability_accepted", run(prefix / "bin/throng", "client", "--server", daemon.address, input="execute Wave\n"))

        flags = run("pkg-config", "--cflags", "--libs", "throng", env={**os.environ, "PKG_CONFIG_PATH": str(library.parent / "pkgconfig")})
        run("cc", "-std=c99", prefix / "share/throng/examples/minimal.c", *shlex.split(flags), "-o", self.folder / "minimal")
        self.assertIn("Wave: accepted", run(self.folder / "minimal", daemon.address, env={"LD_LIBRARY_PATH": str(library.parent)}))
        self.check_outside_project(daemon, f"-DCMAKE_PREFIX_PATH={prefix}")

    def check_outside_project(self, daemon, *flags):
        project = shutil.copytree(SOURCE / "tests/cmake/outside", self.folder / f"outside{next(self.numbers)}")
        run("cmake", "-S", project, "-B", project / "build", "-G", "Ninja", *flags)
        run("cmake", "--build", project / "build")
        self.assertEqual(run(project / "build/outside", daemon.address), "Said: from outside\n")

    def test_the_Debian_package_runs_outside_the_checkout_and_projects_link_it(self):
        run("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", self.folder, cwd=self.folder)
        package, = self.folder.glob("throng_*.deb")
        needs = {name.removesuffix("t64") for name in re.findall(r"[\w.+-]+", run("dpkg-deb", "--field", package, "Depends"))}
        self.assertLessEqual({"libenet7", "libsodium23", "libcurl4"}, needs)
        run("dpkg-deb", "--extract", package, self.folder / "root")
        self.check_installed(self.folder / "root/usr", "/usr")

    def test_a_build_from_a_git_URL_installs_and_a_project_can_fetch_the_library_alone(self):
        # A repository of the files as they are now, committed or not.
        origin = self.folder / "origin.git"
        git = ["git", f"--git-dir={origin}", f"--work-tree={SOURCE}", "-c", "user.name=Test", "-c", "user.email=test@localhost", "-c",
               "commit.gpgsign=false"]
        run("git", "init", "--bare", "--initial-branch=main", origin)
        run(*git, "add", "--all", cwd=SOURCE)
        run(*git, "commit", "--message=All", cwd=SOURCE)

        clone, prefix = self.folder / "clone", self.folder / "prefix"
        run("git", "clone", origin.as_uri(), clone)
        run("cmake", "-S", clone, "-B", clone / "build", "-G", "Ninja", *QUICK_BUILD)
        # Other tests run meanwhile, on real time.
        run("nice", "-19", "cmake", "--build", clone / "build")
        run("cmake", "--install", clone / "build", "--prefix", prefix)
        shutil.rmtree(clone)
        self.check_installed(prefix, prefix)
        self.check_outside_project(Daemon(self), f"-DTHRONG_URL={origin.as_uri()}", *QUICK_BUILD)

    def test_init_starts_a_game_that_can_be_played_and_overwrites_nothing(self):
        folder = self.folder / "new game"
        run(BIN / "throng", "init", folder)
        self.assertIn('The game "My game" is valid', run(BIN / "throng", "check", folder / "throng.toml"))
        client = Daemon(self, command=[BIN / "throngd", "--config", folder / "throng.toml"]).join()
        client.type("execute Wave", "rpc self Say " + json.dumps(["hello"]))
        self.assertEqual(client.event("rpc")["args"], ["hello"])
        client.type("get self")
        self.assertEqual(client.event("actor")["properties"], {"Name": "Player 1"})

        (folder / "game/game.lua").write_text("mine")
        (folder / "throng.toml").unlink()
        self.assertIn("is there already, so nothing was written", run(BIN / "throng", "init", folder, status=1))
        self.assertEqual(((folder / "game/game.lua").read_text(), (folder / "throng.toml").exists()), ("mine", False))
        self.assertIn("cannot make the folder", run(BIN / "throng", "init", folder / "game/game.lua/inside", status=1))
