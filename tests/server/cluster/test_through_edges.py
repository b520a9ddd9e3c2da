"""Tests of a whole server, run once more on a world and an edge."""

import sys
from unittest import mock

from cluster import WorldWithEdge
from support import Case, SOURCE

sys.path += [str(SOURCE / "tests" / folder) for folder in ("server/admin", "server/backend", "server/net", "server/recording", "platforms")]


class Tests(Case):
    def repeat(self, module, beginning):
        tests = __import__(module).Tests
        name, = (name for name in dir(tests) if name.startswith(f"test_{beginning}"))
        for user in {module, "scenario"} & set(sys.modules):
            if hasattr(sys.modules[user], "Daemon"):
                self.enterContext(mock.patch.object(sys.modules[user], "Daemon", WorldWithEdge))
        case = tests(name)
        self.addCleanup(case.doCleanups)
        case.setUp()
        getattr(case, name)()

    def test_the_API_lists_and_kicks_clients_through_an_edge(self):
        self.repeat("test_admin", "the_API_lists")

    def test_one_query_says_why_a_client_on_an_edge_sees_an_actor_as_it_does(self):
        self.repeat("test_admin", "one_query_says_why")

    def test_a_draining_world_refuses_joins_through_an_edge(self):
        self.repeat("test_admin", "a_draining_server")

    def test_a_terminal_client_resumes_through_an_edge(self):
        self.repeat("test_resume", "a_terminal_client_resumes")

    def test_players_over_UDP_and_WebSockets_meet_through_an_edge(self):
        self.repeat("test_websocket", "players_over_UDP")

    def test_tokens_seats_and_a_shutdown_reach_a_WebSocket_through_an_edge(self):
        self.repeat("test_websocket", "tokens_seats")

    def test_a_run_with_reloads_through_an_edge_replays_to_the_same_hash(self):
        self.repeat("test_replay", "a_run_with_players")

    def test_a_world_that_shuts_down_waits_for_the_saves_of_its_edges_players(self):
        self.repeat("test_backend", "a_shutdown_waits")

    def test_the_C_API_plays_the_scenario_through_an_edge(self):
        self.repeat("test_c", "the_C_API_plays")
