"""The Helm chart and the cluster's Compose file. scripts/check-chart installs the tools."""

import json
import os
import re
import subprocess

import yaml
from cluster import Broker
from support import ARENA, BIN, SOURCE, Case, Daemon, Process, eventually, free_port, make_certificate, run

CHART = SOURCE / "docker/chart"
VARIANTS = ([], ["--set=edges.webSocketPort=7779,edges.publicUrl=wss://play.example.com,edges.publicAddress=play.example.com:7777",
                 "--set=broker.url=tls://nats.example.com:4443,edges.serviceType=ClusterIP", '--set-json=world.egress=[{"ports":[{"port":443}]}]'])


def render(*flags):
    return run("helm", "template", "event", CHART, *flags)


class Tests(Case):
    def start_api_server(self):
        """Returns the command that speaks to it."""
        store, peers, port = (free_port() for _ in range(3))
        key, chain = self.folder / "api.key", self.folder / "api.pem"
        make_certificate(key, chain)
        Process(self, ["etcd", f"--listen-client-urls=http://127.0.0.1:{store}", f"--advertise-client-urls=http://127.0.0.1:{store}",
                       f"--listen-peer-urls=http://127.0.0.1:{peers}"])
        Process(self, ["kube-apiserver", f"--etcd-servers=http://127.0.0.1:{store}", "--bind-address=127.0.0.1", f"--secure-port={port}",
                       "--advertise-address=127.0.0.1", "--endpoint-reconciler-type=none", "--service-cluster-ip-range=10.96.0.0/16",
                       f"--tls-cert-file={chain}", f"--tls-private-key-file={key}", f"--service-account-key-file={chain}",
                       f"--service-account-signing-key-file={key}", "--service-account-issuer=https://localhost",
                       f"--token-auth-file={self.write('tokens.csv', 'secret,test,test,system:masters')}"])
        kubectl = ["kubectl", f"--server=https://127.0.0.1:{port}", f"--certificate-authority={chain}", "--token=secret",
                   f"--cache-dir={self.folder / 'cache'}", f"--kubeconfig={self.write('kubeconfig', '')}"]
        eventually(lambda: subprocess.run([*kubectl, "get", "namespace", "default"], capture_output=True).returncode == 0, "the API server")
        return kubectl

    def test_an_API_server_accepts_the_chart_and_refuses_a_wrong_value(self):
        run("helm", "lint", "--strict", CHART)
        apply = [*self.start_api_server(), "apply", "--dry-run=server", "--validate=strict", "--warnings-as-errors", "--filename=-"]
        self.assertEqual([run(*apply, input=render(*flags)).count("created") for flags in VARIANTS], [13, 9])
        self.assertIn("must be between", run(*apply, input=render("--set=edges.port=77777"), status=1))

    def test_the_settings_of_the_chart_run_a_world_and_an_edge_as_processes(self):
        files = {name: text.replace("/etc/throng/arena", str(ARENA)).replace("/etc/", f"{self.folder}/")
                 for thing in yaml.safe_load_all(render()) if thing and thing["kind"] == "ConfigMap" for name, text in thing["data"].items()}
        secret = self.write("throng-broker/password", "hunter2").parent
        make_certificate(secret / "tls.key", secret / "tls.crt")
        self.write("throng-broker/ca.crt", (secret / "tls.crt").read_text())
        keys = self.write("throng-keys/admin.key", "a-token-for-the-admin").parent
        run(BIN / "throng", "token", "key", keys / "token.key")
        run(BIN / "throng", "token", "server-key", keys / "server.key")
        os.link(keys / "token.key", self.folder / "token.key")

        broker = Broker(self, files["nats.conf"] + "authorization { user: throng, password: hunter2 }")
        on_loopback = [f"Cluster.Url=tls://localhost:{broker.port}", "Server.Address=127.0.0.1", "Admin.Address=127.0.0.1"]
        world, edge = (Daemon(self, *on_loopback, text=files[f"{role}.toml"]) for role in ("world", "edge"))
        world.headers = {"Authorization": "Bearer a-token-for-the-admin"}
        self.assertEqual(world.get(f"/api/clients/{world.join('player', edge.address).id}")["account"], "player")

    def test_compose_accepts_the_cluster_and_it_publishes_on_loopback_only(self):
        services = json.loads(run("docker-compose", "--file", SOURCE / "docker/compose.cluster.yaml", "config", "--format=json"))["services"]
        self.assertEqual([port["host_ip"] for service in services.values() for port in service.get("ports", [])], 2 * ["127.0.0.1"])
        keys = set(re.findall(r"(?m)^\| `([\w.]+)` \|", (SOURCE / "docs/configuration.md").read_text()))
        variables = {name for service in services.values() for name in service.get("environment", {})}
        self.assertLessEqual(variables, {"THRONG_" + key.upper().replace(".", "_") for key in keys})
