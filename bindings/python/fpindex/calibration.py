"""False-alarm rates measured on the caller's own gallery."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from ._convert import Path, file_name
from ._handle import Handle, call, create
from ._library import lib
from .constants import CalibrationKey, Option
from .context import PLAIN


class Calibration(Handle):
    """How often strangers reach each score. `Index.calibrate` measures one."""

    @classmethod
    def load(cls, path: Path) -> Calibration:
        return cls._around(
            create(lib.calibration_release, lib.calibration_load, PLAIN, file_name(path))
        )

    def save(self, path: Path, *, replace: bool = False) -> None:
        options = create(lib.options_release, lib.options_create, PLAIN)
        call(lib.options_set, options, Option.REPLACE_FILE, bool(replace))
        call(lib.calibration_save, self._held(), file_name(path), options)

    @property
    def latent_pairs(self) -> int:
        """Pairs of strangers with a latent. With 0, the built-in rates stay."""
        return int(lib.calibration_get(self._held(), CalibrationKey.LATENT_PAIRS))

    @property
    def full_pairs(self) -> int:
        """Likewise, of two full prints."""
        return int(lib.calibration_get(self._held(), CalibrationKey.FULL_PAIRS))

    def __reduce__(self) -> tuple[Any, ...]:
        with _scratch_file() as path:
            self.save(path)
            with open(path, "rb") as file:
                return _restored, (file.read(),)


@contextmanager
def _scratch_file() -> Iterator[str]:
    import tempfile  # slow to import

    with tempfile.TemporaryDirectory() as folder:
        yield os.path.join(folder, "calibration")


def _restored(saved: bytes) -> Calibration:
    with _scratch_file() as path:
        with open(path, "wb") as file:
            file.write(saved)
        return Calibration.load(path)
