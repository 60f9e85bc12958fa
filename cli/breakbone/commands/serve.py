"""`breakbone serve`."""

import os
import pkgutil
import signal
import socket
import subprocess
import sys
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from breakbone_shared.serving.settings import ServingSettings

PORTS = {"classifier": 3000, "forecaster": 3001}
SETTINGS = {
    "classifier": "breakbone_classifier.api.settings:TriageSettings",
    "forecaster": "breakbone_forecaster.api.settings:ForecasterSettings",
}
# Longer than the 60 s for which proxies reuse a connection, so that it never closes under a request.
KEEP_ALIVE_SECONDS = 75


@click.command("serve")
@click.argument("service", type=click.Choice(list(PORTS)), required=False)
@click.option(
    "--port",
    type=click.IntRange(1, 65534),
    show_default="3000 for triage, 3001 for forecasts",
    help="With no service named, forecasts take the next port up.",
)
@click.option("--host", default="127.0.0.1", help="Any address but loopback needs API keys.")
@click.option("--workers", type=click.IntRange(1), show_default="1", help="Processes for each service.")
def command(service: str | None, port: int | None, host: str, workers: int | None) -> None:
    """Start both services, or the one named."""
    from breakbone_shared.serving.logs import configure_logging, log

    if workers:
        os.environ["BREAKBONE_WORKERS"] = str(workers)
    host = "127.0.0.1" if host == "localhost" else host
    names = [service] if service else list(PORTS)
    ports = {name: port + offset if port else PORTS[name] for offset, name in enumerate(names)}
    for name, number in ports.items():
        settings = _checked_settings(name, host)
        _check_free(host, number)
    configure_logging(settings.log_level)
    for name, number in ports.items():
        log.info("serving %s at http://%s:%d", name, f"[{host}]" if ":" in host else host, number)
    if not service:
        sys.exit(_run_together(host, ports))
    os.execv(sys.executable, _bentoml_serve(service, host, ports[service]))


def _bentoml_serve(name: str, host: str, port: int) -> list[str]:
    options = [f"--host={host}", f"--port={port}", f"--timeout-keep-alive={KEEP_ALIVE_SECONDS}"]
    return [sys.executable, "-m", "bentoml", "serve", f"breakbone_{name}.service", *options]


def _checked_settings(name: str, host: str) -> ServingSettings:
    """BentoML's supervisor would report a wrong one as a traceback."""
    from breakbone_shared.messages import say

    settings: ServingSettings = pkgutil.resolve_name(SETTINGS[name]).from_environment()
    if not settings.may_serve(host):
        raise click.ClickException(say("keys_needed"))
    return settings


def _check_free(host: str, port: int) -> None:
    """BentoML's supervisor would report a taken port as a traceback."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        socket.inet_pton(family, host)
        socket.create_server((host, port), family=family).close()
    except OSError as error:
        raise click.ClickException(f"cannot listen on {host} port {port}: {error}") from error


def _run_together(host: str, ports: dict[str, int]) -> int:
    """Run each service under its own supervisor; on a signal, or when one fails, end both."""
    children = [subprocess.Popen(_bentoml_serve(name, host, port)) for name, port in ports.items()]
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        os.wait()
        return 1
    except KeyboardInterrupt:
        return 0
    finally:
        for child in children:
            child.terminate()
        for child in children:
            child.wait()
