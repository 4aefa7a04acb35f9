"""Whole nodes, on a real object store and a real Kubernetes API server. Run: `cargo xtask test-cluster`."""

from contextlib import ExitStack, closing

import pytest

pytest.register_assert_rewrite("nodes", "services")

from nodes import Cluster  # noqa: E402
from services import Kubernetes, Store, Tap  # noqa: E402


def pytest_addoption(parser):
    parser.addoption("--rounds", type=int, default=1, help="how often to go through the faults under load")


@pytest.fixture(scope="session")
def store(tmp_path_factory):
    store = Store(tmp_path_factory.mktemp("store"))
    yield store
    store.stop()


@pytest.fixture(scope="session")
def kubernetes(tmp_path_factory):
    with ExitStack() as stack:
        yield Kubernetes(tmp_path_factory.mktemp("kubernetes"), stack)


@pytest.fixture
def cluster(tmp_path, store, kubernetes):
    with closing(Cluster(tmp_path, store, kubernetes)) as cluster:
        yield cluster
    store.server.thaw()
    kubernetes.server.thaw()


@pytest.fixture(scope="module")
def pair(tmp_path_factory, store, kubernetes):
    """Two nodes that a file's tests share. Their Leases are long, since neither is meant to fail."""
    with closing(Cluster(tmp_path_factory.mktemp("pair"), store, kubernetes)) as cluster:
        cluster.start(1, "--metrics-port=0", lease=120)
        cluster.start(1, lease=120)
        yield cluster


@pytest.fixture
def tap(store):
    with Tap(store) as tap:
        yield tap
        tap.shutdown()
