import pytest

from benchmarks.common import ROOT
from tests.deploy.cluster import api_server, stand_in_resource_type


@pytest.fixture(scope="session")
def cluster(tmp_path_factory):
    """An API server that has been given the base and then the production overlay, without a warning."""
    with api_server(tmp_path_factory.mktemp("cluster")) as cluster:
        types = [stand_in_resource_type(kind) for kind in ("ServiceMonitor", "PrometheusRule")]
        cluster.kubectl("create", "--filename=-", objects=types)
        cluster.kubectl("wait", "--for=condition=Established", "crd", "--all")
        for folder in ("base", "overlays/production"):
            cluster.kubectl(
                "apply", "--warnings-as-errors", "--validate=strict", "-k", ROOT / "deploy/k8s" / folder
            )
        # A cluster's controllers would make this.
        cluster.kubectl("create", "serviceaccount", "default")
        yield cluster
