"""The Containerfile built by buildah, and a pod's containers run in its images."""

import contextlib
import fcntl
import json
import os
import re
import socket
import struct
from dataclasses import dataclass
from pathlib import Path

from benchmarks.common import ROOT
from tests.deploy.base_image import make_root
from tests.deploy.programs import output_of, program

SIOCSIFFLAGS, IFF_UP = 0x8914, 1
# Without a container runtime or the right to raise limits, which a CI job often lacks.
ISOLATION = ["--isolation=chroot", "--network=host"]
LIMITS = ["--ulimit=nofile=4096:4096", "--ulimit=nproc=4096:4096"]
CERTIFICATES = ("SSL_CERT_FILE", "PIP_CERT")


class Buildah:
    """Everything that it stores is in `folder`."""

    def __init__(self, folder):
        self.folder, path = folder, Path(program("buildah"))
        helpers = json.dumps([str(path.parents[1] / "lib/podman"), "/usr/lib/podman"])
        (folder / "containers.conf").write_text(f"[engine]\nhelper_binaries_dir = {helpers}\n")
        (folder / "policy.json").write_text('{"default": [{"type": "insecureAcceptAnything"}]}')
        self.policy = f"--signature-policy={folder / 'policy.json'}"
        settings = [f"CONTAINERS_CONF={folder / 'containers.conf'}", f"TMPDIR={folder}"]
        storage = [f"--root={folder / 'store'}", f"--runroot={folder / 'run'}", "--storage-driver=vfs"]
        self.command = ["env", *settings, path, *storage]

    def __call__(self, *arguments):
        return output_of(*self.command, *arguments).strip()

    def make_base(self):
        (name,) = set(re.findall(r"^FROM (\S+)", (ROOT / "Containerfile").read_text(), re.MULTILINE))
        container = self("from", self.policy, "scratch")
        environment = make_root(Path(self("mount", container)))
        self("config", *(f"--env={name}={value}" for name, value in environment.items()), container)
        self("commit", self.policy, "--rm", container, name)

    def build(self, name, *options):
        """This machine's package settings, certificates and uv's cache are lent to the build alone."""
        lent = {name: value for name, value in os.environ.items() if re.match("(?i)pip_|uv_|.*_proxy$", name)}
        lent |= {name: os.environ[name] for name in CERTIFICATES if name in os.environ}
        lent["UV_CACHE_DIR"] = output_of(program("uv"), "cache", "dir").strip()
        files = {"/etc/ssl/certs", "/etc/pip.conf", *(lent.get(each, "") for each in CERTIFICATES)}
        volumes = [f"{each}:{each}:ro" for each in sorted(files) if each and Path(each).exists()]
        volumes.append(f"{lent['UV_CACHE_DIR']}:{lent['UV_CACHE_DIR']}")
        lending = [f"--volume={each}" for each in volumes]
        lending += [
            part for key, value in lent.items() for part in (f"--env={key}={value}", f"--unsetenv={key}")
        ]
        build = [
            "build",
            self.policy,
            "--pull=never",
            *ISOLATION,
            *LIMITS,
            f"--tag={name}",
            *lending,
            *options,
        ]
        self(*build, f"--file={ROOT / 'Containerfile'}", ROOT)
        config = json.loads(self("inspect", "--type=image", name))["OCIv1"]["config"]
        container = self("from", self.policy, "--pull=never", *LIMITS, name)
        return Image(self, container, Path(self("mount", container)), config)


@dataclass
class Image:
    buildah: Buildah
    container: str
    root: Path
    config: dict
    lent_packages: str | None = None

    def command(self, pod, container, volumes):
        """What the kubelet would run. `volumes` has a folder for each of the pod's volumes."""
        user = "{runAsUser}:{runAsGroup}".format_map(pod["securityContext"])
        assert self.config["User"] == user
        options = [f"--env={each['name']}={each['value']}" for each in container.get("env", [])]
        if self.lent_packages:
            options += [f"--volume={self.lent_packages}:/lent:ro", "--env=PYTHONPATH=/lent"]
        for mount in container["volumeMounts"]:
            source = volumes[mount["name"]] / mount.get("subPath", "")
            options.append(
                f"--volume={source}:{mount['mountPath']}:{'ro' if mount.get('readOnly') else 'rw'}"
            )
        start = [*container.get("command", self.config["Entrypoint"]), *container.get("args", [])]
        return [
            *self.buildah.command,
            "run",
            *ISOLATION,
            "--cap-drop=all",
            *options,
            self.container,
            "--",
            *start,
        ]


@contextlib.contextmanager
def private_network():
    """Move this thread, and what it starts, to a network with nothing but loopback and every port free."""
    with Path("/proc/thread-self/ns/net").open() as original:
        os.unshare(os.CLONE_NEWNET)
        try:
            with socket.socket() as any_socket:
                fcntl.ioctl(any_socket, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))
            yield
        finally:
            os.setns(original, os.CLONE_NEWNET)
