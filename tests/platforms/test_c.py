"""The scenario in C, on this machine."""

from scenario import PlatformCase
from support import BIN


class Tests(PlatformCase):
    def test_the_C_API_plays_the_scenario_of_every_binding(self):
        self.play_scenario(BIN / "throng_scenario")
