"""The runs of a world and its edges."""

import contextlib
import json
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence

from namespaces import Network
from programs import BIN, WORLD, Daemon, Figures, daemon, output_of, program

# Between the broker and each other machine: the delay each way in seconds, and the share of packets that are lost.
WEATHERS = {"cluster-near": (0.005, 0.001), "cluster-far": (0.02, 0.005)}
SECONDS = 10
BYTES_SENT = 'cluster_bytes_total{direction="sent"}'
FRAMES = "tick_duration_seconds_count"


@contextlib.contextmanager
def broker(address: str = "127.0.0.1", prefix: Sequence[str] = ()) -> Iterator[str]:
    """Gives the setting that names it."""
    with program(*prefix, "/usr/sbin/nats-server", "--addr", address, "--port", -1) as started:
        yield "Cluster.Url=nats://" + started.expect(r"client connections on (\S+)")


@contextlib.contextmanager
def on_loopback(edges: int, crowd: int = WORLD) -> Iterator[tuple[Daemon, list[Daemon]]]:
    with broker() as url, daemon("Cluster.Role=World", url, f"LoadTest.Crowd={crowd}") as world, contextlib.ExitStack() as stack:
        yield world, [stack.enter_context(daemon("Cluster.Role=Edge", url)) for _ in range(edges)]


def start_bots(stack: contextlib.ExitStack, edges: list[Daemon], count: int, seconds: int, *flags: str) -> list["subprocess.Popen[str]"]:
    """Returns once all are playing."""
    command = [str(BIN / "throng"), "bots", "--json", f"--count={count // len(edges)}", f"--seconds={seconds}", *flags]
    groups = [stack.enter_context(subprocess.Popen([*command, f"--server={edge.address}", f"--seed={seed}"], stdout=subprocess.PIPE,
                                                   stderr=subprocess.PIPE, text=True)) for seed, edge in enumerate(edges, 1)]
    for group in groups:
        stack.callback(group.terminate)
        assert group.stderr is not None
        next((line for line in group.stderr if "playing," in line), None)
    return groups


def rest() -> None:
    time.sleep(SECONDS)


def cores_of_both(one: Daemon, other: Daemon) -> tuple[float, float]:
    before = other.cpu_seconds()
    return one.cores_until(rest), (other.cpu_seconds() - before) / SECONDS


def cores_of_worlds(bots: int) -> tuple[float, float]:
    """With 8 edges, and with 1."""
    with contextlib.ExitStack() as stack:
        (many, its_edges), (one, its_edge) = (stack.enter_context(on_loopback(edges, WORLD - bots)) for edges in (8, 1))
        for edges in (its_edges, its_edge) if bots else ():
            start_bots(stack, edges, bots, SECONDS + 20)
        cores = cores_of_both(many, one)
    return cores


def age_at(server: Daemon) -> Figures:
    return dict(json.loads(output_of(BIN / "throng_age", server.address, SECONDS)))


def targets() -> Figures:
    """A shared machine's speed drifts, so each ratio is of two processes that run side by side, and the median of three is kept."""
    figures: Figures = {"idle": []}
    for _ in range(3):
        with daemon(f"LoadTest.Crowd={WORLD}") as whole, on_loopback(1) as (world, (edge,)):
            sent, frames = (world.metric(name) for name in (BYTES_SENT, FRAMES))
            figures["idle"].append(cores_of_both(edge, whole))
            figures["bytes_per_frame"] = (world.metric(BYTES_SENT) - sent) / (world.metric(FRAMES) - frames)
    for bots in (0, 80):
        figures[f"world_{bots}"] = [cores_of_worlds(bots) for _ in range(3)]
    for name in ("idle", "world_0", "world_80"):
        figures[name] = sorted(figures[name], key=lambda pair: float(pair[0] / pair[1]))[1]

    with daemon(f"LoadTest.Crowd={WORLD}") as whole:
        figures["age_whole"] = age_at(whole)
    with broker() as url, daemon("Cluster.Role=World", url, f"LoadTest.Crowd={WORLD}") as world:
        overruns, start = world.metric("tick_overruns_total"), time.monotonic()
        with daemon("Cluster.Role=Edge", url) as edge:
            figures["join"] = {"seconds": time.monotonic() - start, "overruns": world.metric("tick_overruns_total") - overruns}
            figures["age_edge"] = age_at(edge)
    return figures


def costs_of_edge(crowd: int, bots: int = 400) -> Figures:
    """In a world of that many actors: with no clients, and with so many."""
    with on_loopback(1, crowd - bots) as (world, (edge,)), contextlib.ExitStack() as stack:
        idle_cores = edge.cores_until(lambda: time.sleep(SECONDS / 2))
        groups = start_bots(stack, [edge], bots, SECONDS + 3)
        sent, frames = (world.metric(name) for name in (BYTES_SENT, FRAMES))
        cores = edge.cores_until(rest)
        bytes_per_frame = (world.metric(BYTES_SENT) - sent) / (world.metric(FRAMES) - frames)
        figures = {**summarise(groups), "cores": cores, "idle_cores": idle_cores, "bytes_per_frame": bytes_per_frame}
    return figures


def summarise(groups: list["subprocess.Popen[str]"]) -> Figures:
    results = [json.loads(group.communicate()[0]) for group in groups]
    return {"connected": sum(result["connected"] for result in results), "dropped": sum(result["dropped"] for result in results),
            "drop_reasons": [result["drop_reasons"] for result in results],
            "hz": {level: statistics.mean(result["hz"][level] for result in results) for level in results[0]["hz"]}}


def seconds_until(world: Daemon, resumes: float) -> float:
    start = time.monotonic()
    while world.metric("resumes_total") < resumes and time.monotonic() - start < 15:
        time.sleep(0.1)
    return time.monotonic() - start


def survive_faults(delay: float, loss: float, bots: int = 600) -> None:
    """Runs in a network namespace of its own. One swarm measures the rates, and a second lives through the loss of two edges."""
    with contextlib.ExitStack() as stack:
        network = Network(stack, 5, delay, loss)
        key = stack.enter_context(tempfile.TemporaryDirectory()) + "/server.key"
        output_of(BIN / "throng", "token", "server-key", key)
        shared = [stack.enter_context(broker("10.1.0.1", network.prefixes[1])), "Cluster.AllowInsecure=true", "Auth.AllowAnonymous=true",
                  f"Auth.ServerKeyFile={key}", f"LoadTest.Crowd={WORLD - bots}"]
        world, *edges = (stack.enter_context(daemon(f"Cluster.Role={'World' if number == 2 else 'Edge'}", f"Server.Address=10.2.{number}.2",
                                                    f"Admin.Address=10.2.{number}.2", "Server.DrainOnSigterm=true", *shared,
                                                    prefix=network.prefixes[number])) for number in range(2, 6))
        stack.callback(world.process.terminate)
        figures = {"steady": summarise(start_bots(stack, edges, bots, 20))}

        groups = start_bots(stack, edges, bots, 25)
        time.sleep(2)
        resumes, on_first = world.metric("resumes_total"), edges[0].metric("clients")
        edges[0].process.kill()
        killed = {"clients": on_first, "seconds": seconds_until(world, resumes + on_first)}
        time.sleep(4)
        on_second, start = edges[1].metric("clients"), time.monotonic()
        edges[1].process.terminate()
        drained = {"clients": on_second, "status": edges[1].process.wait(), "seconds": time.monotonic() - start}
        figures |= {"killed": killed, "drained": drained, "faults": summarise(groups),
                    "packets": {"carried": network.carried, "lost": network.lost}}
    print(json.dumps(figures))
