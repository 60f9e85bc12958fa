"""The Containerfile's steps and a pod's containers, run under bubblewrap in place of a container engine.

This machine's /usr, /etc and Python stand in for the base image.
"""

import contextlib
import ctypes
import fcntl
import json
import os
import shutil
import socket
import struct
import sys
from dataclasses import dataclass, field
from pathlib import Path
from string import Template

from benchmarks.common import ROOT
from tests.deploy.programs import output_of, program

BASE_PATH = f"{sys.base_prefix}/bin:/usr/bin"
CLONE_NEWNET, SIOCSIFFLAGS, IFF_UP = 0x40000000, 0x8914, 1


@dataclass
class Image:
    root: Path
    env: dict = field(default_factory=lambda: {"PATH": BASE_PATH})
    workdir: str = "/"
    user: str = "0:0"
    entrypoint: list = field(default_factory=list)

    def path(self, inside):
        return self.root / Path(self.workdir, inside).relative_to("/")

    def sandbox(self, *options):
        base = [
            path
            for path in ("/usr", "/etc", "/bin", "/lib", "/lib64", sys.base_prefix)
            if Path(path).exists()
        ]
        command = [program("bwrap"), "--bind", self.root, "/", "--dev", "/dev", "--proc", "/proc"]
        for path in base:
            self.path(path).mkdir(parents=True, exist_ok=True)
            command += ["--ro-bind", path, path]
        return [*command, "--unshare-pid", "--die-with-parent", "--chdir", self.workdir, *options]

    def command(self, pod, container, volumes):
        """What the kubelet would run. `volumes` has a folder for each of the pod's volumes."""
        assert container["securityContext"]["readOnlyRootFilesystem"]
        # Every container runtime provides /dev/shm.
        options = ["--as-pid-1", "--clearenv", "--chmod", "1777", "/dev/shm"]
        for mount in container["volumeMounts"]:
            source = volumes[mount["name"]] / mount.get("subPath", "")
            options += ["--dir", mount["mountPath"]]
            options += ["--ro-bind" if mount.get("readOnly") else "--bind", source, mount["mountPath"]]
        for name, value in (
            self.env | {each["name"]: each["value"] for each in container.get("env", [])}
        ).items():
            options += ["--setenv", name, value]
        user, group = pod["securityContext"]["runAsUser"], pod["securityContext"]["runAsGroup"]
        assert self.user == f"{user}:{group}"
        drop = ["setpriv", f"--reuid={user}", f"--regid={group}", "--clear-groups", "--bounding-set=-all"]
        start = [*container.get("command", self.entrypoint), *container.get("args", [])]
        return self.sandbox(*options, "--remount-ro", "/", *drop, *start)


def build_image(folder, **build_arguments):
    stages, variables = {}, {}
    for line in (ROOT / "Containerfile").read_text().splitlines():
        instruction, _, text = line.partition(" ")
        if instruction == "FROM":
            name = text.partition(" AS ")[2] or "final"
            image = stages[name] = Image(folder / name)
            image.path("/tmp").mkdir(parents=True)
        elif instruction == "ARG":
            name, _, default = text.partition("=")
            variables[name] = build_arguments.get(name, default)
        elif instruction not in ("", "#", "EXPOSE", "CMD"):
            _follow(image, instruction, Template(text).substitute(variables | image.env), stages)
    return image


def _follow(image, instruction, text, stages):
    match instruction, text.split():
        case "ENV", pairs:
            image.env |= dict(pair.split("=", 1) for pair in pairs)
        case "WORKDIR", [path]:
            image.workdir = path
            image.path(".").mkdir()
        case "USER", [user]:
            image.user = user
        case "ENTRYPOINT", _:
            image.entrypoint = json.loads(text)
        case "COPY", [stage, source, target] if stage.startswith("--from="):
            image.path(target).parent.mkdir()
            stages[stage.removeprefix("--from=")].path(source).rename(image.path(target))
        case "COPY", [*sources, target]:
            for source in sources:
                (shutil.copytree if (ROOT / source).is_dir() else shutil.copy)(
                    ROOT / source, image.path(target)
                )
        case "RUN", _:
            # The machine's package settings and uv's cache are lent to the build alone.
            cache = output_of(program("uv"), "cache", "dir").strip()
            command = image.sandbox("--bind", cache, "/var/cache/uv", "sh", "-c", text)
            output_of(*command, env=os.environ | image.env | {"UV_CACHE_DIR": "/var/cache/uv"})
        case _:
            raise NotImplementedError(f"{instruction} {text}")


@contextlib.contextmanager
def private_network():
    """Move this thread, and what it starts, to a network with nothing but loopback and every port free."""
    libc = ctypes.CDLL(None)
    with Path("/proc/thread-self/ns/net").open() as original:
        assert libc.unshare(CLONE_NEWNET) == 0
        try:
            with socket.socket() as any_socket:
                fcntl.ioctl(any_socket, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))
            yield
        finally:
            assert libc.setns(original.fileno(), CLONE_NEWNET) == 0
