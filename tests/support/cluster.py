"""A real broker, world and edges, on loopback."""

import shutil

from support import Daemon, Process


class Broker(Process):
    def __init__(self, case, config="", port=-1, scheme="nats", host="127.0.0.1", prefix=()):
        file = case.write(f"{next(case.numbers)}.conf", config)
        super().__init__(case, [*prefix, shutil.which("nats-server", path="/usr/sbin:/usr/bin"), "-c", file, "-a", host, "-p", port])
        self.port = int(self.expect(r"client connections on [\d.]+:(\d+)")[1])
        self.expect("Server is ready")
        self.url = f"{scheme}://{host}:{self.port}"


def start_world(case, broker, *settings, **options):
    return Daemon(case, "Cluster.Role=World", f"Cluster.Url={broker.url}", *settings, **options)


def start_edge(case, broker, *settings, **options):
    return Daemon(case, "Cluster.Role=Edge", f"Cluster.Url={broker.url}", "Server.Shards=1", *settings, **options)


class WorldWithEdge(Daemon):
    """It stands in for a whole server, so that the same tests run through an edge. The admin port is the world's."""

    def __init__(self, case, *settings, **options):
        broker = Broker(case)
        super().__init__(case, "Cluster.Role=World", f"Cluster.Url={broker.url}", *settings, **options)
        self.edge = start_edge(case, broker, *settings, **options)
        self.port, self.address, self.urls, self.web_port = self.edge.port, self.edge.address, self.edge.urls, self.edge.web_port
