"""What a backend learns from sample prints, and the papers' descriptors."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ._control import Control
from ._convert import Path, decoded, file_name
from ._handle import Handle, Pointer, call, create, table
from ._library import lib
from .constants import Feature
from .context import Context, chosen
from .options import TrainOptions, native
from .prints import Print, Prints, checked, listed

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Cylinders(NamedTuple):
    """A row for each valid cylinder of a print."""

    codes: NDArray[np.uint8]  # 160 bytes
    masks: NDArray[np.uint8]  # the bits of the code that are valid
    minutiae: NDArray[np.uint32]  # the number of its minutia


class Centroids(Handle):
    """A backend's settings and what it learnt. Any number of threads may share one."""

    @classmethod
    def train(
        cls,
        sample: Iterable[Print],
        *,
        context: Context | None = None,
        **options: Unpack[TrainOptions],
    ) -> Centroids:
        control = Control(options, TrainOptions)
        with listed(sample)._reading() as prints:
            arguments = (lib.centroids_train, chosen(context), prints, control.options)
            return cls._around(create(lib.centroids_release, *arguments, run=control.run))

    @classmethod
    def load(cls, path: Path, *, context: Context | None = None) -> Centroids:
        return cls._around(
            create(lib.centroids_release, lib.centroids_load, chosen(context), file_name(path))
        )

    def save(self, path: Path, *, replace: bool = False) -> None:
        call(lib.centroids_save, self._held(), file_name(path), native({"replace": replace}))

    @property
    def backend(self) -> str:
        return self._text(lib.centroids_backend)

    @property
    def profile(self) -> str:
        return self._text(lib.centroids_profile)

    @property
    def settings(self) -> dict[str, str]:
        pairs = (pair.partition("=") for pair in self._text(lib.centroids_settings).split())
        return {name: value for name, _, value in pairs}

    def cylinders(self, print: Print) -> Cylinders:
        """For `mcc-cluster` with the `paper` profile."""
        return Cylinders(
            self._features(Feature.CYLINDER_CODES, print),
            self._features(Feature.CYLINDER_MASKS, print),
            self._features(Feature.CYLINDER_MINUTIAE, print).ravel(),
        )

    def cluster_centres(self) -> NDArray[np.float32]:
        """For `mcc-cluster` with the `paper` profile: a row of 1280 for each cluster."""
        none = Prints()._held()
        return table(lib.centroids_features, self._held(), Feature.CLUSTER_CENTRES, none, 0)

    def triplets(self, print: Print) -> NDArray[np.uint32]:
        """For `triplet-hash` with the `paper` profile: rows of three minutiae and two keys."""
        return self._features(Feature.TRIPLETS, print)

    def _features(self, feature: Feature, print: Print) -> NDArray[Any]:
        with checked(print)._prints._reading() as prints:
            return table(lib.centroids_features, self._held(), feature, prints, print._number)

    def _text(self, function: Any) -> str:
        return decoded(function(self._held()))


def optional(centroids: Centroids | None) -> Pointer | None:
    return None if centroids is None else Centroids._checked(centroids)._held()
