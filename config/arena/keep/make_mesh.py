"""Writes keep.obj, beside this file: a hall with a gate, stairs and a gallery."""

import math
from pathlib import Path

Outline = list[tuple[float, float]]

WALL = 0.5
TOP = 7
GALLERY = 4
STEPS = 16

lines = ["# Made by make_mesh.py."]


def prism(name: str, outline: Outline, bottom: float, top: float) -> None:
    """The outline runs anticlockwise. The file has Y up."""
    count = len(outline)
    lines.append(f"o {name}")
    lines.extend(f"v {x:.3f} {z:.3f} {-y:.3f}" for z in (bottom, top) for x, y in outline)
    low, high = range(-2 * count, -count), range(-count, 0)
    sides = [(low[i - 1], low[i], high[i], high[i - 1]) for i in range(count)]
    lines.extend("f " + " ".join(map(str, face)) for face in [tuple(reversed(low)), tuple(high), *sides])


def box(name: str, west: float, east: float, south: float, north: float, bottom: float, top: float) -> None:
    prism(name, [(west, south), (east, south), (east, north), (west, north)], bottom, top)


box("NorthWall", -12, 12, 8, 8 + WALL, 0, TOP)
box("WestWall", -12 - WALL, -12, -9 - WALL, 8 + WALL, 0, TOP)
box("EastWall", 12, 12 + WALL, -9 - WALL, 8 + WALL, 0, TOP)
box("SouthWall", -12, -1.5, -9 - WALL, -9, 0, TOP)
box("SouthWall", 1.5, 12, -9 - WALL, -9, 0, TOP)
box("Lintel", -1.5, 1.5, -9 - WALL, -9, 3, TOP)
box("Screen", -5, 5, -3 - WALL, -3, 0, 3)
box("Gallery", -12, 12, 2, 8, GALLERY - 0.3, GALLERY)
box("Parapet", -9, 9, 2, 2.2, GALLERY, GALLERY + 1)
for step in range(STEPS):
    box("Step", -12, -9, -6 + step / 2, -5.5 + step / 2, 0, GALLERY * (step + 1) / STEPS)
for x in (-4, 4):
    prism("Pillar", [(x + 0.5 * math.cos(i * math.pi / 4), 3 + 0.5 * math.sin(i * math.pi / 4)) for i in range(8)], 0, GALLERY - 0.3)

Path(__file__).with_name("keep.obj").write_text("\n".join(lines) + "\n")
