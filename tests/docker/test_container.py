"""The daemon as a container runs it: as the first process of a PID namespace, and from the files in docker/."""

import contextlib
import os
import re
import signal
import subprocess

import yaml
from support import ARENA, BIN, PATIENCE, SOURCE, Case

OWN_NAMESPACE = ["--pid", "--fork", "--kill-child"]


class Tests(Case):
    def start_as_pid_1(self):
        ways = [["unshare", *user, *OWN_NAMESPACE] for user in ([], ["--user", "--map-root-user"])]
        unshare = next((way for way in ways if subprocess.run([*way, "true"], capture_output=True).returncode == 0), None)
        if not unshare:
            self.skipTest("making a PID namespace needs root, or user namespaces")
        daemon = [BIN / "throngd", f"--set=Game.Path={ARENA}", "--set=Server.Port=0", "--set=Admin.Port=0"]
        child = self.enterContext(subprocess.Popen([*unshare, "sh", "-c", 'echo $$; exec "$0" "$@"', *daemon],
                                                   stdout=subprocess.PIPE, text=True, start_new_session=True))
        self.addCleanup(child.kill)
        self.assertEqual(child.stdout.readline(), "1\n")
        self.assertTrue(any("listening" in line for line in child.stdout))
        return child

    def stop(self, child):
        """unshare itself ignores the signal, and passes the exit status on."""
        os.killpg(child.pid, signal.SIGTERM)
        return child.wait(PATIENCE)

    def test_as_pid_1_the_daemon_exits_0_on_sigterm(self):
        self.assertEqual(self.stop(self.start_as_pid_1()), 0)

    def test_as_pid_1_a_shutdown_that_the_log_holds_up_is_ended_by_the_backstop(self):
        child = self.start_as_pid_1()
        # Another way into the log's pipe, which nobody reads from here on.
        filler = os.open(f"/proc/self/fd/{child.stdout.fileno()}", os.O_WRONLY | os.O_NONBLOCK)
        self.addCleanup(os.close, filler)
        with contextlib.suppress(BlockingIOError):
            while True:
                os.write(filler, b"x")
        self.assertEqual(self.stop(child), 128 + signal.SIGALRM)

    def test_compose_and_the_documented_commands_publish_on_loopback_only(self):
        service, = yaml.safe_load((SOURCE / "docker/compose.yaml").read_text())["services"].values()
        commands = (SOURCE / "docker/Dockerfile").read_text() + (SOURCE / "docs/deployment.md").read_text()
        self.assertEqual(service["ports"] + re.findall(r"docker run -p (\S+)", commands), 3 * ["127.0.0.1:7777:7777/udp"])
