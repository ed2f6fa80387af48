"""Starting Ray, or joining it."""

from __future__ import annotations

import atexit
import logging
import os
import tempfile
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any
from unittest import mock

import ray

from ..errors import ArgumentError, ClosedError

LOOPBACK = ("127.0.0.1", "localhost", "[::1]")

_lock = threading.Lock()
_open: set[object] = set()
_started = ExitStack()  # undoes what this module did, and nothing of the program's own
_addresses: set[str] = set()


class Session:
    """Keeps Ray at hand until closed. Each cluster and each build has one.

    With no address it starts a private Ray on loopback, unless this process already uses one.
    With an address it joins that Ray. The last session to close stops only what the first started.
    """

    def __init__(self, address: str | None = None) -> None:
        with _lock:
            if not ray.is_initialized():
                _start(address)
            elif address not in (None, "auto", *_addresses):
                current = ray.get_runtime_context().gcs_address
                if address != current:
                    raise ArgumentError(f"cannot join {address}: this process uses {current}")
            _open.add(self)

    def close(self) -> None:
        _leave(self)

    @contextmanager
    def _using(self) -> Iterator[None]:
        """Surrounds every use of Ray. One that found it stopped would start it, wide open."""
        user = object()
        try:
            with _lock:
                if self not in _open or not ray.is_initialized():
                    raise ClosedError("this Cluster is closed, or its Ray has been shut down")
                _open.add(user)
            yield
        finally:
            _leave(user)

    def __enter__(self) -> Session:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def _leave(user: object) -> None:
    with _lock:
        _open.discard(user)
        if not _open:
            _started.close()


def _start(address: str | None) -> None:
    with ExitStack() as undo, ExitStack() as starting:
        settings: dict[str, Any] = {"address": address, "logging_level": logging.WARNING}
        if address is None or address == "local" or address.rpartition(":")[0] in LOOPBACK:
            # Otherwise Ray swaps a loopback address for the machine's public one.
            starting.enter_context(
                mock.patch("ray._private.ray_constants.ENABLE_RAY_CLUSTER", False)
            )
        if address is None or address == "local":
            settings.update(_private_settings(starting, undo))
        undo.callback(_addresses.clear)
        undo.callback(ray.shutdown)
        ray.init(**settings)
        _addresses.add(address or "local")
        _started.push(undo.pop_all())


def _private_settings(starting: ExitStack, undo: ExitStack) -> dict[str, Any]:
    variables = {"RAY_USAGE_STATS_ENABLED": "0", "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}
    starting.enter_context(mock.patch.dict(os.environ, variables))
    # With the dashboard and reporting off, Ray still starts their process, which asks three
    # clouds' metadata services where it is running. No setting prevents that.
    starting.enter_context(
        mock.patch("ray._private.services.start_api_server", return_value=("", None))
    )
    # Mode 0700, as Ray may spill prints there. TMPDIR can be too long for a socket's name.
    scratch = tempfile.TemporaryDirectory(prefix="ray-", dir=os.environ.get("RAY_TMPDIR", "/tmp"))
    return {
        "address": "local",
        "include_dashboard": False,
        "num_gpus": 0,
        "resources": {"TPU": 0},  # finding one would also ask a metadata service
        "_temp_dir": undo.enter_context(scratch),
    }


def threads_for(shards: int) -> int:
    """An even share of Ray's cores, and no more than its smallest node has."""
    nodes = ray.nodes()  # type: ignore[no-untyped-call]
    cores = [int(node["Resources"].get("CPU", 0)) for node in nodes if node["Alive"]]
    return max(1, min(sum(cores) // shards, min(filter(None, cores), default=1)))


atexit.register(_started.close)
