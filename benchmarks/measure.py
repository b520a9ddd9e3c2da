"""Makes each run of the benchmark, and keeps its figures as a JSON file."""

import argparse
import functools
import json
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

import cluster
from programs import BIN, RESULTS, ROOT, WORLD, Daemon, Figures, daemon, in_own_network, output_of

CROWD_SIZES = (1000, 2000, 5000, 10000)
PLAYER_COUNTS = (WORLD, 20000, 30000)


def bench(*flags: object) -> Figures:
    return dict(json.loads(output_of(BIN / "throng", "bench", "--json", *flags)))


def crowd(size: int, *flags: object) -> Figures:
    return bench("--actors", size, "--clients", size, "--seconds", 2, *flags)


def two_threads() -> Figures:
    """A shared machine's speed drifts, so each run on two threads follows its own run on one."""
    pairs = [(crowd(WORLD), crowd(WORLD, "--threads", 2)) for _ in range(5)]
    speed_ups = [one["elapsed_ms_per_frame"]["all"] / two["elapsed_ms_per_frame"]["all"] for one, two in pairs]
    return {**pairs[-1][1], "speed_ups": speed_ups, "one_thread_us": [one["replication_us_per_client_second"] for one, _ in pairs]}


def middle_of_three(measure: Callable[[], Figures], key: Callable[[Figures], float]) -> Figures:
    return sorted((measure() for _ in range(3)), key=key)[1]


def daemon_us(udp: Figures) -> float:
    """For each client and second, beyond the same world with no clients."""
    return float((udp["cores"] - udp["idle_cores"]) * 1e6 / udp["connected"])


def times_floor(udp: Figures) -> float:
    """The floor sends every frame, so it is scaled to the frames that the daemon sent."""
    return daemon_us(udp) / float(udp["floor_us"] * udp["messages_hz"]["foreground"] / 60)


def colyseus() -> Figures:
    folder = RESULTS / "colyseus"
    folder.mkdir(exist_ok=True)
    shutil.copyfile(ROOT / "benchmarks/colyseus.mjs", folder / "colyseus.mjs")
    output_of("npm", "install", "--ignore-scripts", "--prefix", folder, "@colyseus/schema@5.0.34", folder=folder)
    return dict(json.loads(output_of("node", "colyseus.mjs", WORLD, 200, folder=folder)))


def play(server: Daemon, count: int, seconds: int, *flags: str) -> Figures:
    """The daemon is measured from the bots' first line of play until just before they leave."""
    command = [str(BIN / "throng"), "bots", "--json", f"--server={server.address}", f"--count={count}", f"--seconds={seconds}"]
    with subprocess.Popen([*command, *flags], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as bots:
        assert bots.stderr is not None
        for line in bots.stderr:
            print(line, end="", file=sys.stderr)
            if "playing," in line:
                break
        start, before = time.monotonic(), bytes_on_loopback()
        cores = server.cores_until(lambda: time.sleep(seconds - 3))
        kbit = (bytes_on_loopback() - before) * 8 / 1000 / (time.monotonic() - start) / count
        megabytes = server.megabytes()
        result = json.loads(bots.communicate()[0])
    return {**result, "cores": cores, "megabytes": megabytes, "overrun_share": server.overrun_share(), "loopback_kbit": kbit}


def real_udp(count: int) -> Figures:
    with daemon(f"LoadTest.Crowd={WORLD}") as empty:
        time.sleep(1)
        idle = {"idle_cores": empty.cores_until(lambda: time.sleep(6)), "idle_megabytes": empty.megabytes()}
    with daemon(f"LoadTest.Crowd={WORLD - count}") as server:
        result = play(server, count, 15)
    floor = float(output_of(BIN / "throng_floor", count, result["kbit_per_client"], 10))
    return {**result, **idle, "floor_us": floor}


def many_connections() -> Figures:
    with daemon("Server.ShedLoad=false", f"Game.Path={ROOT / 'benchmarks/bare'}") as server:
        return play(server, WORLD, 20, "--together", "--hz=1")


def bytes_on_loopback() -> int:
    line = next(line for line in Path("/proc/net/dev").read_text().splitlines() if line.strip().startswith("lo:"))
    return int(line.partition(":")[2].split()[0])


def compare_transports() -> None:
    """Runs in a network namespace of its own, where the kernel's count of bytes is that of the server and its bots."""
    output_of("ip", "link", "set", "lo", "up", "mtu", 1500, "gso_max_segs", 1)
    figures = {}
    for name in ("udp", "websocket"):
        with daemon(f"LoadTest.Crowd={WORLD - 500}", "Server.WebSocketPort=7779") as server:
            server.address = "ws://127.0.0.1:7779" if name == "websocket" else server.address
            figures[name] = play(server, 500, 20)
    print(json.dumps(figures))


def plan(traces: Path | None, level: Path) -> dict[str, Callable[[], Figures]]:
    runs: dict[str, Callable[[], Figures]] = {}
    for name in ("plaza", "festival", "huddle", "erratic"):
        runs[name] = functools.partial(bench, "--workload", name, "--seconds", 5)
    for trace in sorted(traces.resolve().glob("*.csv")) if traces else []:
        runs[f"trace-{trace.stem}"] = functools.partial(bench, "--trace", trace, "--seconds", 5)
    for name in ("sine-y", "sine-xyz", "wander"):
        runs[name] = functools.partial(bench, "--workload", name, "--seconds", 30)
    runs["one-client"] = lambda: middle_of_three(lambda: bench("--clients", 1), lambda run: float(run["decoding_percent_of_core"]))
    for size in CROWD_SIZES:
        runs[f"plaza-{size}"] = functools.partial(crowd, size)
    runs["colyseus"] = lambda: middle_of_three(colyseus, lambda run: float(run["cpu_us_per_client_second"]))
    runs["huddle-10000"] = functools.partial(crowd, WORLD, "--workload", "huddle")
    runs["two-threads"] = two_threads
    for count in PLAYER_COUNTS:
        runs[f"arena-{count}"] = functools.partial(crowd, count, "--game", ROOT / "config/arena", "--threads", 2)
        runs[f"edge-{count}"] = functools.partial(cluster.costs_of_edge, count)
    runs["scripts"] = functools.partial(bench, "--game", ROOT / "benchmarks/scripted", "--actors", 1, "--clients", 1, "--seconds", 5)
    runs["udp-500"] = functools.partial(real_udp, 500)
    runs["udp-1000"] = lambda: middle_of_three(lambda: real_udp(1000), times_floor)
    runs["websocket"] = functools.partial(in_own_network, "measure", "compare_transports()")
    runs["cluster"] = cluster.targets
    for name, (delay, loss) in cluster.WEATHERS.items():
        runs[name] = functools.partial(in_own_network, "cluster", f"survive_faults({delay}, {loss})")
    runs["level"] = lambda: dict(json.loads(output_of(BIN / "throng_levels", level.resolve())))
    runs["connections"] = many_connections
    return runs


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/benchmark", description=__doc__)
    parser.add_argument("--traces", type=Path, metavar="FOLDER", help="of recorded crowds, as CSV files")
    parser.add_argument("--level", type=Path, metavar="MESH", default=ROOT / "config/arena/keep/keep.obj", help="to walk and cast in")
    parser.add_argument("--only", action="append", metavar="RUN", help="repeat just this run")
    options = parser.parse_args()
    if options.traces and not any(options.traces.glob("*.csv")):
        parser.error(f"there is no .csv file in {options.traces}")
    runs = plan(options.traces, options.level)
    names = options.only or list(runs)
    if unknown := [name for name in names if name not in runs]:
        parser.error(f"there is no run {unknown[0]}; the runs are {', '.join(runs)}")

    RESULTS.mkdir(exist_ok=True)
    for stale in [] if options.only else list(RESULTS.glob("*.json")):
        stale.unlink()
    for number, name in enumerate(names, 1):
        print(f"[{number}/{len(names)}] {name}", file=sys.stderr, flush=True)
        try:
            figures = runs[name]()
        except (subprocess.CalledProcessError, RuntimeError, json.JSONDecodeError) as error:
            sys.exit(f"the run {name} failed: {error}")
        (RESULTS / f"{name}.json").write_text(json.dumps(figures, indent=2) + "\n")


if __name__ == "__main__":
    main()
