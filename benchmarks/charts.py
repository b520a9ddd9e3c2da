"""Draws the charts of docs/performance.md with gnuplot."""

import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path

STYLE = """
set terminal svg size 720,320 font "sans-serif,13" background "white"
set encoding utf8
set datafile separator tab
set termoption noenhanced
set border 3
set tics nomirror
set grid ytics
set key outside right top reverse Left
set linetype 1 linecolor "#d55e00" linewidth 2 pointtype 7
set linetype 2 linecolor "#e69f00" linewidth 2 pointtype 5
set linetype 3 linecolor "#0072b2" linewidth 2 pointtype 9
set linetype 4 linecolor "#999999"
"""

Rows = Mapping[str, Sequence[float]]


def draw(path: Path, rows: Rows, series: Sequence[str], commands: str, using: str) -> None:
    data = "\n".join("\t".join([label.replace('"', ""), *map(str, values)]) for label, values in rows.items())
    plots = ", ".join(f'$data using {using.format(column)} title "{name}"' for column, name in enumerate(series, 2))
    script = f"{STYLE}$data << END\n{data}\nEND\n{commands}\nplot {plots}\n"
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(subprocess.run(["gnuplot"], input=script.encode(), check=True, stdout=subprocess.PIPE).stdout)


def stacked_bars(path: Path, rows: Rows, series: Sequence[str], unit: str) -> None:
    commands = "set style data histograms; set style histogram rowstacked; set style fill solid; set boxwidth 0.6"
    draw(path, rows, series, f'{commands}; set key invert; set xtics rotate by -30; set ylabel "{unit}"; set yrange [0:]', "{}:xtic(1)")


def lines(path: Path, rows: Rows, series: Sequence[str], across: str, unit: str) -> None:
    commands = f'set style data linespoints; set xlabel "{across}"; set ylabel "{unit}"; set xrange [0:]; set yrange [0:]'
    draw(path, rows, series, f"{commands}; set key inside bottom right", "1:{}")
