"""A real Kubernetes API server and etcd on loopback. It admits and stores objects; nothing runs pods."""

import contextlib
import secrets
import subprocess
from dataclasses import dataclass
from pathlib import Path

import yaml

from tests.deploy.programs import output_of, program
from tests.servers import free_port, wait_until


@dataclass
class Cluster:
    folder: Path
    port: int

    @property
    def certificate(self):
        return self.folder / "apiserver.crt"

    @property
    def command(self):
        files = [f"--kubeconfig={self.folder / 'kubeconfig'}", f"--cache-dir={self.folder / 'cache'}"]
        return [program("kubectl"), *files]

    def kubectl(self, *arguments, objects=None):
        return output_of(*self.command, *arguments, input=objects and yaml.safe_dump_all(objects))

    def get(self, *what):
        return yaml.safe_load(self.kubectl("get", *what, "--output=json"))

    def is_ready(self):
        return subprocess.run([*self.command, "get", "--raw=/readyz"], capture_output=True).returncode == 0


@contextlib.contextmanager
def api_server(folder):
    cluster, store = Cluster(folder, free_port()), f"http://127.0.0.1:{free_port()}"
    etcd = [
        program("etcd"),
        f"--data-dir={folder / 'etcd'}",
        f"--listen-client-urls={store}",
        f"--advertise-client-urls={store}",
        f"--listen-peer-urls=http://127.0.0.1:{free_port()}",
    ]
    key = folder / "accounts.key"
    server = [
        program("kube-apiserver"),
        f"--etcd-servers={store}",
        f"--cert-dir={folder}",
        "--bind-address=127.0.0.1",
        "--advertise-address=127.0.0.1",
        f"--secure-port={cluster.port}",
        "--endpoint-reconciler-type=none",
        "--service-cluster-ip-range=10.0.0.0/24",
        "--authorization-mode=RBAC",
        f"--token-auth-file={folder / 'tokens'}",
        "--service-account-issuer=https://127.0.0.1",
        f"--service-account-key-file={key}",
        f"--service-account-signing-key-file={key}",
    ]
    output_of(program("openssl"), "genrsa", "-out", key, "2048")
    _write_admin_login(cluster)
    with contextlib.ExitStack() as stack, (folder / "log").open("w") as log:
        for command in (etcd, server):
            stack.callback(stack.enter_context(subprocess.Popen(command, stdout=log, stderr=log)).kill)
        wait_until(cluster.is_ready)
        yield cluster


def _write_admin_login(cluster):
    token = secrets.token_hex(16)
    (cluster.folder / "tokens").write_text(f"{token},admin,admin,system:masters\n")
    server = {
        "server": f"https://127.0.0.1:{cluster.port}",
        "certificate-authority": str(cluster.certificate),
    }
    config = {
        "apiVersion": "v1",
        "kind": "Config",
        "clusters": [{"name": "test", "cluster": server}],
        "users": [{"name": "test", "user": {"token": token}}],
        "contexts": [
            {"name": "test", "context": {"cluster": "test", "user": "test", "namespace": "breakbone"}}
        ],
        "current-context": "test",
    }
    (cluster.folder / "kubeconfig").write_text(yaml.safe_dump(config))


def stand_in_resource_type(kind):
    """The Prometheus Operator's name for `kind`, without its schema."""
    plural = f"{kind.lower()}s"
    schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": f"{plural}.monitoring.coreos.com"},
        "spec": {
            "group": "monitoring.coreos.com",
            "scope": "Namespaced",
            "names": {"kind": kind, "plural": plural},
            "versions": [{"name": "v1", "served": True, "storage": True, "schema": schema}],
        },
    }
