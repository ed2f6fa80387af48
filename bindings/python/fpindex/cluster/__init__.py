"""A gallery in shards, each held by a Ray actor. It needs the extra `cluster`."""

import importlib.util

if not importlib.util.find_spec("ray"):
    raise ModuleNotFoundError("fpindex.cluster needs Ray: install the extra `cluster`", name="ray")

from ._answers import ClusterResults
from ._building import build
from ._changes import UnfinishedError
from ._cluster import Cluster
from ._crew import UnreachableError
from ._numbering import owners
from ._session import Session

__all__ = [
    "Cluster",
    "ClusterResults",
    "Session",
    "UnfinishedError",
    "UnreachableError",
    "build",
    "owners",
]
