"""Checkpoint files, from which an interrupted run resumes with a bit-identical result."""

import time
from collections.abc import Callable, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np

from wordkin.common.errors import WordkinError, format_option, warn
from wordkin.common.options import CheckpointConfig
from wordkin.common.tensor_file import read_tensors, write_tensors
from wordkin.compute.process_group import ProcessGroup

# Increment this whenever the same settings produce different vectors, or the layout of the saved state changes.
_ALGORITHM_VERSION = 4


class RunFingerprint(NamedTuple):
    """Everything that must be unchanged for a run to resume."""

    settings: Mapping[str, object]
    rank_count: int
    warm_start_sha256: str | None
    corpus_sha256: str | None

    def to_json(self) -> dict[str, Any]:
        return {
            "settings": self.settings,
            "ranks": self.rank_count,
            "start": self.warm_start_sha256,
            "corpus": self.corpus_sha256,
        }

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        return cls(
            settings=data["settings"],
            rank_count=data["ranks"],
            warm_start_sha256=data["start"],
            corpus_sha256=data["corpus"],
        )

    def describe_changes(self, previous: Self) -> list[str]:
        """Return one phrase for each difference from the `previous` run."""
        changes = [
            f"{format_option(name)} (it was {value})"
            for name, value in previous.settings.items()
            if self.settings.get(name) != value
        ]
        if previous.rank_count != self.rank_count:
            changes.append("the number of ranks")
        if previous.warm_start_sha256 != self.warm_start_sha256:
            changes.append(f"the {format_option('start_from')} model")
        if previous.corpus_sha256 != self.corpus_sha256:
            changes.append("the corpus or the options for reading it")
        return changes


class Checkpoint(NamedTuple):
    arrays: Mapping[str, np.ndarray]  # the trainer's state
    state: Mapping[str, Any]  # the epoch loop's state, as JSON


def get_checkpoint_path(output: Path) -> Path:
    return output.with_name(output.name + ".checkpoint")


def check_checkpoint_path(output: Path | None, config: CheckpointConfig) -> None:
    """Raise an error if the run would resume from a missing checkpoint, or overwrite an existing one."""
    if output is None:
        if config.resume:
            raise WordkinError(
                "A checkpoint is stored next to the model file. To resume, pass the same `output` as before."
            )
        return
    path = get_checkpoint_path(output)
    resume_option = format_option("resume", True)
    if config.resume and not path.is_file():
        raise WordkinError(f"There is no checkpoint {path} to resume. Run again without {resume_option}.")
    if not config.resume and path.exists():
        raise WordkinError(
            f"An unfinished run left the checkpoint {path}. Pass {resume_option} to continue, or delete it to restart."
        )


class CheckpointStore:
    """Reads and writes the checkpoint of one run. Only rank 0 accesses the file, but all ranks must make each call.

    Args:
        output: The path of the model file, or None to disable checkpoints.
        config: Whether to resume, and how often to save.
        compute_fingerprint: Called at most once, on first use, because it may hash a large model.
        process_group: The ranks that share the run.
    """

    def __init__(
        self,
        output: Path | None,
        config: CheckpointConfig,
        compute_fingerprint: Callable[[], RunFingerprint],
        process_group: ProcessGroup,
    ) -> None:
        self.path = None if output is None else get_checkpoint_path(output)
        self.owns_file = False  # whether this run wrote the file or resumed from it
        self._config = config
        self._compute_fingerprint = compute_fingerprint
        self._process_group = process_group
        self._last_save_time = time.monotonic()

    @cached_property
    def _fingerprint(self) -> RunFingerprint:
        return self._compute_fingerprint()

    def is_due(self) -> bool:
        """Return whether `checkpoint_every` seconds have elapsed on any rank since the last save."""
        interval = self._config.checkpoint_every
        if self.path is None or not interval:
            return False
        elapsed = time.monotonic() - self._last_save_time
        (due_rank_count,) = self._process_group.all_reduce_sum(elapsed >= interval)
        return bool(due_rank_count)

    def save(self, arrays: Mapping[str, np.ndarray], state: Mapping[str, Any]) -> None:
        """Write a checkpoint. A failure is only a warning, because a full disk or a locked file may be temporary."""
        if self.path is not None and self._process_group.rank == 0:
            metadata = {
                "kind": "checkpoint",
                "algorithm": _ALGORITHM_VERSION,
                "identity": self._fingerprint.to_json(),
                "state": state,
            }
            try:
                write_tensors(self.path, arrays, metadata)
                self.owns_file = True
            except WordkinError as error:
                warn(f"{error} Training goes on, and will retry at the next checkpoint.")
        self._last_save_time = time.monotonic()

    def load(self) -> Checkpoint | None:
        """Return the saved checkpoint, or None if this run does not resume.

        Raises:
            WordkinError: If the file is corrupt, or was written by a run with a different fingerprint.
        """
        if self.path is None or not self._config.resume:
            return None
        content = np.fromfile(self.path, np.uint8) if self._process_group.rank == 0 else np.zeros(0, np.uint8)
        arrays, metadata = read_tensors(self._process_group.broadcast(content), str(self.path))
        if metadata.get("algorithm") == _ALGORITHM_VERSION:
            changes = self._fingerprint.describe_changes(RunFingerprint.from_json(metadata["identity"]))
        else:
            changes = ["the version of wordkin"]
        if changes:
            raise WordkinError(
                f"Cannot resume from {self.path}, because the following changed: {'; '.join(changes)}. "
                "Repeat the original run, or delete the checkpoint to restart."
            )
        self.owns_file = True
        return Checkpoint(arrays, metadata["state"])

    def delete_checkpoint(self) -> None:
        """Delete the file, unless it belongs to another run. Call this after the model is saved."""
        if self.path is None or not self.owns_file or self._process_group.rank != 0:
            return
        try:
            self.path.unlink(missing_ok=True)
        except OSError as error:  # on Windows, a backup program may have it open
            warn(f"Cannot remove {self.path}: {error.strerror}. The model is saved, so you may delete it.")
