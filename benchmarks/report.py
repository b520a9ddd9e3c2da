"""Rewrites the tables and charts of docs/performance.md from the kept runs. Each table follows a comment with its name."""

import contextlib
import json
import math
import os
import re
import statistics
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

import charts
from cluster import WEATHERS
from measure import CROWD_SIZES, PLAYER_COUNTS, daemon_us, times_floor
from programs import RESULTS, ROOT, WORLD, Figures

LEVELS = ("foreground", "midground", "background")
FULL_HZ = {"foreground": 60, "midground": 30, "background": 6}
PUBLISHED_KILOBYTES = {"sine-y": 26, "sine-xyz": 81, "wander": 96}
CPU = "replication_us_per_client_second"
ARENA = f"arena-{WORLD}"
BUSY_CORES_OF_EDGE = 4

Table = list[Sequence[object]]


def verdict(is_met: bool) -> str:
    return "met" if is_met else "**missed**"


def run(name: str) -> Figures:
    return dict(json.loads((RESULTS / f"{name}.json").read_text()))


def by_level(figures: dict[str, float], decimals: int = 0) -> str:
    return " / ".join(f"{figures[level]:.{decimals}f}" for level in LEVELS)


def workloads() -> dict[str, Figures]:
    names = ["plaza", "festival", "huddle", "erratic", *sorted(path.stem for path in RESULTS.glob("trace-*.json"))]
    return {"arena": run(ARENA), **{name.removeprefix("trace-"): run(name) for name in names}}


def targets() -> Table:
    table: Table = [("Measure", "Target", "Measured", "")]

    def row(measure: str, value: float, target: float, unit: str, decimals: int = 0, at_least: bool = False) -> None:
        met = value >= target if at_least else value <= target
        wanted = f"{'at least' if at_least else 'at most'} {target:,g}{unit}"
        table.append((measure, wanted, f"{value:,.{decimals}f}{unit}", verdict(met)))

    plaza, udp, players, threads = run(f"plaza-{WORLD}"), run("udp-1000"), run(ARENA), run("two-threads")
    row("Download in arena, 10,000 players", players["kbit_per_client"], 420, " kbit/s")
    row("Upload in arena", players["upload_kbit_per_client"], 45, " kbit/s")
    row("Download in the plaza, 10,000 clients", plaza["kbit_per_client"], 245, " kbit/s")
    row("Download in the festival", run("festival")["kbit_per_client"], 450, " kbit/s")
    for name, kilobytes in PUBLISHED_KILOBYTES.items():
        row(f"Download in {name}", run(name)["kbit_per_client"] / 8, kilobytes / 2, " kB/s", 1)
    peer = run("colyseus")["cpu_us_per_client_second"] / statistics.median(threads["one_thread_us"])
    row("Colyseus's CPU a client, over Throng's: median of three, over that of five", peer, 200, "×", at_least=True)
    row("CPU a client at 10,000, over that at 1,000", plaza[CPU] / run("plaza-1000")[CPU], 2, "×", 2)
    row("CPU a client in the huddle, over the plaza's", run(f"huddle-{WORLD}")[CPU] / plaza[CPU], 3, "×", 2)
    speed_up = statistics.median(threads["speed_ups"])
    row("The benchmark's speed on two threads, over one: median of five pairs", speed_up, 1.7, "×", 2, at_least=True)
    row("A wake with 10,000 casting players, mean", players["wake_ms"]["mean"], 8.3, " ms", 1)
    row("The same, 99th percentile", players["wake_ms"]["p99"], 16.7, " ms", 1)
    row("The same with 30,000, on two threads", run(f"arena-{PLAYER_COUNTS[-1]}")["wake_ms"]["p99"], 16.7, " ms", 1)
    row("Memory a client, 10,000 in-process", plaza["server_kb_per_client"], 100, " kB")
    row("One client decoding 10,000 actors: median of three", run("one-client")["decoding_percent_of_core"], 1, "% of a core", 2)
    slowest = min(udp["hz"][level] / FULL_HZ[level] for level in LEVELS)
    row("1,000 real bots: the slowest level's rate", 100 * slowest, 95, "%", at_least=True)
    row("The same: frames that overran", 100 * udp["overrun_share"], 1, "%", 1)
    row("The same: daemon CPU, over the floor's: median of three", times_floor(udp), 1.5, "×", 2)
    many = run("connections")
    row(f"Real connections to one daemon, at a foreground rate of {many['hz']['foreground']:.1f} Hz",
        min(many["connected"], WORLD - many["dropped"]), WORLD, "", at_least=True)
    return table


def bandwidth() -> Table:
    table: Table = [("10,000 actors", "Total, kbit/s", "By level", "Rates, Hz", "Mean age, ms", "99th percentile")]
    for name, result in workloads().items():
        table.append((name, f"{result['kbit_per_client']:.0f}", by_level(result["message_kbit_by_level"]), by_level(result["hz"], 1),
                      by_level(result["update_age_ms_mean"]), by_level(result["update_age_ms_p99"])))
    peer = run("colyseus")
    return [*table, ("plaza with Colyseus, payload only", f"{peer['kbit_per_client']:,}", by_level(peer), "", "", "")]


def uses() -> Table:
    runs = {"arena, 10,000 players": run(ARENA), "plaza, 10,000 clients": run(f"plaza-{WORLD}")}
    names = list(run(ARENA)["kbit_by_use"])
    return [("kbit/s", "Download", *(name.capitalize() for name in names), "Upload"),
            *((label, f"{result['kbit_per_client']:.0f}", *(f"{result['kbit_by_use'][name]:.0f}" for name in names),
               f"{result['upload_kbit_per_client']:.0f}") for label, result in runs.items())]


def tick() -> Table:
    table: Table = [("World", "Threads", "Mean wake, ms", "99th percentile", "Within 16.7 ms")]
    named = {f"arena, {count:,} players": f"arena-{count}" for count in PLAYER_COUNTS} | {"10,000 scripted actors": "scripts"}
    for label, name in named.items():
        wake = run(name)["wake_ms"]
        table.append((label, run(name)["threads"], f"{wake['mean']:.1f}", f"{wake['p99']:.1f}", verdict(wake["p99"] <= 16.7)))
    return table


def cpu() -> Table:
    table: Table = [("Clients and actors", "CPU a client, µs a second", "Replication of a frame, ms", "Server memory a client, kB",
                     "One client's decoding, % of a core")]
    named = {f"plaza, {size:,}": f"plaza-{size}" for size in CROWD_SIZES}
    named |= {"plaza, 10,000, two threads": "two-threads", "huddle, 10,000": f"huddle-{WORLD}", "arena, 10,000, two threads": ARENA}
    for label, name in named.items():
        result = run(name)
        table.append((label, f"{result[CPU]:.0f}", f"{result['elapsed_ms_per_frame']['replication']:.1f}",
                      f"{result['server_kb_per_client']:.0f}", f"{result['decoding_percent_of_core']:.1f}"))
    return [*table, ("plaza with Colyseus, 200 of 10,000", f"{run('colyseus')['cpu_us_per_client_second']:,}", "", "", "")]


def udp() -> Table:
    table: Table = [("Bots", "Rates, Hz", "Download, kbit/s", "Daemon", "CPU a client, µs a second", "Floor", "Join, 99th percentile")]
    for name in ("udp-500", "udp-1000", "connections"):
        result = run(name)
        costs = (f"{daemon_us(result):.0f}", f"{result['floor_us']:.0f}") if "floor_us" in result else ("", "")
        table.append((f"{result['connected']:,}", by_level(result["hz"], 1), f"{result['kbit_per_client']:.0f}",
                      f"{result['cores']:.2f} cores, {result['megabytes']:.0f} MB", *costs, f"{result['join_seconds_p99']:.1f} s"))
    return table


def sizing() -> Table:
    sizes = (1000, 5000, WORLD)
    few, many, at_full_rate = run("udp-1000"), run("connections"), run("udp-500")
    between = few["megabytes"] + (many["megabytes"] - few["megabytes"]) * (sizes[1] - sizes[0]) / (sizes[2] - sizes[0])
    plazas = [run(f"plaza-{size}") for size in sizes]

    def network(figure: str) -> list[str]:
        return [f"{plaza[figure] * plaza['clients'] / 1e6:.2f}" for plaza in plazas]

    return [("Players", "", *(f"{size:,}" for size in sizes)),
            ("Network out, Gbit/s: players who only move", "measured, in-process", *network("kbit_per_client")),
            ("Network out, Gbit/s: players who fight", "measured, in-process", "", "", f"{run(ARENA)['kbit_per_client'] * WORLD / 1e6:.2f}"),
            ("Network in, Gbit/s", "measured, in-process", *network("upload_kbit_per_client")),
            ("Memory, MB", "measured, real UDP", f"{few['megabytes']:.0f}", "", f"{many['megabytes']:.0f}"),
            ("Memory, MB", "interpolated", "", f"{between:.0f}", ""),
            ("Cores kept busy", "extrapolated", *(f"{at_full_rate['idle_cores'] + size * daemon_us(at_full_rate) / 1e6:.1f}" for size in sizes))]


def edges() -> Table:
    arenas, costs = ([run(f"{name}-{count}") for count in PLAYER_COUNTS] for name in ("arena", "edge"))
    per_edge = [(BUSY_CORES_OF_EDGE - cost["idle_cores"]) * 1e6 / daemon_us(cost) for cost in costs]
    return [("Players", "", *(f"{count:,}" for count in PLAYER_COUNTS)),
            ("Download of one who fights, kbit/s", "measured, in-process", *(f"{arena['kbit_per_client']:.0f}" for arena in arenas)),
            ("Out of all edges, Gbit/s", "measured, in-process", *(f"{arena['kbit_per_client'] * arena['clients'] / 1e6:.1f}" for arena in arenas)),
            ("From the broker to each edge, Mbit/s", "measured, real edge", *(f"{cost['bytes_per_frame'] * 480 / 1e6:.0f}" for cost in costs)),
            ("An edge with no clients, cores", "measured, real edge", *(f"{cost['idle_cores']:.2f}" for cost in costs)),
            ("An edge's CPU for a client, µs a second", "measured, real edge", *(f"{daemon_us(cost):.0f}" for cost in costs)),
            ("The rates of those clients, Hz", "measured, real edge", *(by_level(cost["hz"]) for cost in costs)),
            (f"Edges that each keep {BUSY_CORES_OF_EDGE} cores busy", "extrapolated",
             *(math.ceil(count / clients) for count, clients in zip(PLAYER_COUNTS, per_edge)))]


def levels() -> Table:
    level = run("level")
    walkers, rays, chasers = level["walkers"], level["rays"], level["chasers"]
    walking, casting = walkers["level_ms"] / walkers["flat_ms"], rays["large"]["us"] / rays["small"]["us"]
    rows = [
        ("A frame with 10,000 walkers, over one on flat ground", "at most 3×",
         f"{walking:.1f}×: {walkers['level_ms']:.1f} ms and {walkers['flat_ms']:.1f} ms", walking <= 3),
        (f"A ray in {rays['large']['triangles']:,} triangles, over one in {rays['small']['triangles']:,}", "at most 3×",
         f"{casting:.1f}×: {rays['large']['us']:.1f} µs and {rays['small']['us']:.1f} µs", casting <= 3),
        ("A frame with 1,000 chasers: mean, and longest", "at most 4.2 and 16.7 ms",
         f"{chasers['mean_ms']:.1f} and {chasers['longest_ms']:.1f} ms", chasers["mean_ms"] <= 4.2 and chasers["longest_ms"] <= 16.7)]
    return [(f"On {level['mesh']}", "Target", "Measured", ""), *((*row[:3], verdict(row[3])) for row in rows),
            ("A frame with 10,000 walkers, on two tick threads", "", f"{walkers['two_threads_ms']:.1f} ms", "")]


def websocket() -> Table:
    udp, web = (run("websocket")[name] for name in ("udp", "websocket"))
    rows = [(label, f"{udp[key]:.0f}", f"{web[key]:.0f}", f"{web[key] / udp[key]:.2f}×",
             "at most 1.15×: " + verdict(web[key] <= 1.15 * udp[key]))
            for label, key in (("Both ways, as the kernel counts, kbit/s", "loopback_kbit"),
                               ("Download, as the bots count, kbit/s", "kbit_per_client"))]
    return [("For each of 500 bots", "UDP", "WebSocket", "Ratio", "Target"), *rows,
            ("Rates, Hz", by_level(udp["hz"], 1), by_level(web["hz"], 1), "", ""),
            ("Bots dropped", udp["dropped"], web["dropped"], "", ""),
            ("The daemon's cores, with the world's", f"{udp['cores']:.2f}", f"{web['cores']:.2f}", f"{web['cores'] / udp['cores']:.2f}×", "")]


def cluster() -> Table:
    result = run("cluster")

    def ratio(measure: str, cores: Sequence[float], target: float) -> tuple[str, str, str, bool]:
        return measure, f"at most {target:g}×", f"{cores[0] / cores[1]:.2f}×: {cores[0]:.3f} and {cores[1]:.3f} cores", cores[0] <= target * cores[1]

    edge, whole, join = result["age_edge"]["median_ms"], result["age_whole"]["median_ms"], result["join"]
    rows = [("World to broker, a frame", "at most 64 kB", f"{result['bytes_per_frame'] / 1000:.1f} kB", result["bytes_per_frame"] <= 64_000),
            ratio("An edge with no clients, over a whole server with none", result["idle"], 2),
            ratio("The world with 8 edges, over that with 1", result["world_0"], 1.15),
            ratio("The same, with 80 bots among the edges", result["world_80"], 1.15),
            ("Age that an edge adds to a foreground update: median", "under 16.7 ms", f"{edge - whole:.1f} ms: {edge:.1f} and {whole:.1f} ms",
             edge - whole < 1000 / 60),
            ("From an edge's start until it serves", "a few seconds, and no overrun", f"{join['seconds']:.1f} s, {join['overruns']:.0f} overruns",
             join["seconds"] < 3 and join["overruns"] == 0)]
    return [("The plaza of 10,000, on loopback", "Target", "Measured", ""), *((*row[:3], verdict(row[3])) for row in rows)]


def cluster_faults() -> Table:
    table: Table = [("Each hop", "Rates, Hz", "Of full rates", "An edge is killed", "An edge is drained", "Bots lost")]
    for name, (delay, loss) in WEATHERS.items():
        result = run(name)
        steady, killed, drained = result["steady"], result["killed"], result["drained"]
        table.append((f"{delay * 1000:g} ms, {loss:.1%} loss", by_level(steady["hz"], 1),
                      f"{min(steady['hz'][level] / FULL_HZ[level] for level in LEVELS):.0%}",
                      f"{killed['clients']:.0f} resume in {killed['seconds']:.1f} s", f"{drained['clients']:.0f} move in {drained['seconds']:.1f} s",
                      f"{steady['dropped'] + result['faults']['dropped']} of {steady['connected'] + result['faults']['connected']:,}"))
    return table


def machine() -> Table:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return [("Processor", "Cores"), (model[1] if model else os.uname().machine, len(os.sched_getaffinity(0)))]


def as_markdown(table: Table) -> str:
    rows = [table[0], ["---"] * len(table[0]), *table[1:]]
    return "".join("| " + " | ".join(map(str, row)) + " |\n" for row in rows)


def draw_charts(folder: Path) -> None:
    bars = {}
    for name, result in workloads().items():
        levels = [result["message_kbit_by_level"][level] for level in LEVELS]
        bars[name] = [*levels, result["kbit_per_client"] - sum(levels)]
    charts.stacked_bars(folder / "bandwidth.svg", bars, [*LEVELS, "headers and events"], "kbit/s a client")
    limit = run("colyseus")["cpu_us_per_client_second"] / 100
    points = {str(size): [run(f"plaza-{size}")[CPU], limit] for size in CROWD_SIZES}
    charts.lines(folder / "cpu.svg", points, ["Throng", "a hundredth of Colyseus at 10,000"], "clients and actors", "µs a client and second")


def main() -> None:
    page = ROOT / "docs/performance.md"
    text = page.read_text()
    makers: list[Callable[[], Table]] = [targets, uses, bandwidth, tick, cpu, udp, websocket, sizing, edges, levels, cluster, cluster_faults]
    if (RESULTS / "plaza.json").exists():
        makers.append(machine)
    for make in makers:
        before, marker, after = text.partition(f"<!-- {make.__name__} -->\n")
        if not marker:
            sys.exit(f"{page} has no comment for the table {make.__name__}")
        try:
            table = as_markdown(make())
        except FileNotFoundError as missing:
            print(f"the table {make.__name__} stays as it is, for lack of {missing.filename}", file=sys.stderr)
            continue
        text = before + marker + table + re.sub(r"\A(\|.*\n)*", "", after)
        print(table)
    with contextlib.suppress(FileNotFoundError):
        draw_charts(page.parent / "charts")
    page.write_text(text)


if __name__ == "__main__":
    main()
