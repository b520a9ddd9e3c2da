"""Resuming and possession, with the real programs."""

import json
import signal

from support import BIN, Case, Daemon, eventually, run


class Tests(Case):
    def test_a_terminal_client_resumes_and_the_admin_port_and_the_recording_follow(self):
        daemon = Daemon(self, f"Recording.Folder={self.folder / 'runs'}")
        client = daemon.join()
        client.type("watch all", "execute Sprint", "move 1 0", "look 90 -30", "wait 0.5", "release Sprint", "get self")
        self.assertEqual(client.event("actor")["pitch"], -30)
        client.type("rpc self Mount")
        horse = client.event("possessed")["self"]
        self.assertEqual(daemon.get(f"/api/actors/{client.pawn}")["parent"], horse)

        client.child.send_signal(signal.SIGSTOP)
        eventually(lambda: daemon.metric("suspended_clients") == 1, "a suspension")
        self.assertEqual(daemon.get("/api/status")["suspended_clients"], 1)
        self.assertEqual([(entry["id"], entry["state"], entry["pawn"]) for entry in daemon.get("/api/clients")["clients"]],
                         [(client.id, "suspended", horse)])
        daemon.tell("Announce", "You missed this")
        client.child.send_signal(signal.SIGCONT)
        client.event("reconnecting")
        self.assertEqual(client.event("resumed")["missed_calls"], 0)
        client.type("rpc self Dismount")
        self.assertEqual(client.event("possessed")["self"], client.pawn)
        client.type("rpc self Spectate")
        self.assertIsNone(client.event("possessed")["self"])
        client.type("move 1 0")
        self.assertIn("no pawn", client.event("error")["message"])
        self.assertEqual(client.output().count("You missed this"), 1)
        self.assertEqual(client.output().count('"event":"attached"'), 2)
        self.assertEqual((daemon.metric("suspended_clients"), daemon.metric("resumes_total")), (0, 1))
        self.assertEqual(daemon.get(f"/api/clients/{client.id}")["state"], "playing")

        self.assertEqual(daemon.stop(), 0)
        file, = (self.folder / "runs").iterdir()
        self.assertTrue(json.loads(run(BIN / "throng", "replay", file, "--json"))["matches"])
