"""The scenario in C, on this machine."""

from scenario import PlatformCase, code_of
from support import BIN, BUILD, Daemon, SOURCE, eventually, run


class Tests(PlatformCase):
    def test_the_C_API_plays_the_scenario_of_every_binding(self):
        self.play_scenario(BIN / "throng_scenario")

    def test_the_first_client_of_the_guide_runs_its_pawn(self):
        server = Daemon(self)
        source = self.write("first.c", code_of("client-library.md", "c")[0].replace("127.0.0.1:7777", server.address))
        run("cc", source, f"-I{SOURCE}/client/include", f"-L{BUILD}/lib", "-lthrong", f"-Wl,-rpath,{BUILD}/lib", "-o", self.folder / "first")
        self.start(self.folder / "first")
        pawn = eventually(lambda: next((client["pawn"] for client in server.get("/api/clients")["clients"]), None))
        eventually(lambda: server.get(f"/api/actors/{pawn}")["position"][0] > 6, "the pawn to run")
