"""A stand-in for the Containerfile's base image, made from this machine's Python: tests pull nothing."""

import os
import re
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

from tests.deploy.programs import program

# What the base image has and Breakbone's wheels expect, beyond the libraries that Python itself links.
LIBRARIES = ("stdc++.so.6", "gcc_s.so.1", "pthread.so.0", "dl.so.2", "rt.so.1", "util.so.1", "m.so.6")
UNNEEDED = shutil.ignore_patterns("site-packages", "test", "config-*", "idlelib", "*.opt-?.pyc")


def make_root(root):
    """Fill `root` with Python, pip, a shell and their libraries. Gives the image's environment."""
    python, library = Path(sys._base_executable).resolve(), Path(sysconfig.get_path("stdlib")).resolve()
    shutil.copytree(library, _inside(root, library), ignore=UNNEEDED)
    programs = [python, Path("/bin/sh"), Path(program("touch"))]
    modules = list(library.glob("lib-dynload/*.so"))
    listed = subprocess.run(["ldd", *programs, *modules], capture_output=True, text=True).stdout
    linked = {Path(os.path.normpath(path)) for path in re.findall(r"(/\S+) \(0x", listed)}
    libc = next(path for path in linked if path.name == "libc.so.6")
    for path in (*programs, *linked, *(libc.with_name(f"lib{name}") for name in LIBRARIES)):
        shutil.copy(path, _inside(root, path))
    _inside(root, "/usr/local/bin/python").symlink_to(python)
    pip = Path(sysconfig.get_path("purelib"), "pip")
    shutil.copytree(pip, _inside(root, "/usr/local/lib/pip/pip"))
    _inside(root, "/etc/passwd").write_text("root:x:0:0::/root:/bin/sh\n")
    _inside(root, "/tmp").mkdir()
    _inside(root, "/tmp").chmod(0o1777)
    return {"PATH": "/usr/local/bin:/usr/bin:/bin", "PYTHONPATH": "/usr/local/lib/pip"}


def _inside(root, path):
    inside = root / Path(path).relative_to("/")
    inside.parent.mkdir(parents=True, exist_ok=True)
    return inside
