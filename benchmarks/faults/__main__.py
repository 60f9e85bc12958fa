"""Break the services on loopback and report how they hold: `python -m benchmarks.faults [FAULT]...`."""

import resource
import sys

import click

from benchmarks.common import print_table
from benchmarks.faults import bundles, endurance, overload, restarts
from tests.deploy.traffic import SERVICES

FAULTS = {
    "restart": restarts.rolling_restart,
    "worker": restarts.killed_worker,
    "overload": overload.five_times_capacity,
    "bodies": overload.slow_and_oversized_bodies,
    "memory": overload.largest_requests,
    "bundles": bundles.bad_bundles,
    "training": bundles.interrupted_training,
    "soak": endurance.soak,
    "schemathesis": endurance.generated_requests,
}


@click.command(help=__doc__)
@click.argument("faults", nargs=-1, type=click.Choice(list(FAULTS)))
@click.option("--service", "services", multiple=True, default=SERVICES, type=click.Choice(SERVICES))
def main(faults, services):
    most_files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(most_files, 16384), most_files))
    held = True
    for fault in faults or FAULTS:
        rows = [
            {"fault": fault, "service": service, **row}
            for service in services
            for row in FAULTS[fault](service)
        ]
        print_table(rows, digits=1)
        held &= all(row["holds"] for row in rows)
    sys.exit(not held)


if __name__ == "__main__":
    main()
