"""The record of how a model was trained, and its JSON form, which model files store and `info` prints."""

import dataclasses
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

from wordkin.corpus.encoded import CorpusSummary, VocabularyConfig
from wordkin.training.base import EpochMetrics, MethodSettings
from wordkin.training.registry import METHODS


@dataclass(frozen=True, kw_only=True)
class RunRecord:
    """The settings, corpus and metrics of one training run."""

    method: str
    settings: MethodSettings
    corpus: CorpusSummary
    vocabulary_config: VocabularyConfig | None  # None for the previous runs in a file of format version 1
    history: tuple[EpochMetrics, ...]
    rank_count: int
    version: str | None  # of wordkin; None in a file of format version 1
    earlier: tuple[RunRecord, ...] = ()  # the runs that this one started from, oldest first

    def get_lineage(self) -> tuple[RunRecord, ...]:
        """Return the previous runs and this one as a flat sequence, oldest first."""
        return (*self.earlier, dataclasses.replace(self, earlier=()))

    def to_json(self) -> dict[str, Any]:
        """Return the record as JSON values, omitting empty sections."""
        settings = {"method": self.method, **vars(self.settings)}
        if self.rank_count > 1:
            settings["ranks"] = self.rank_count
        sections = {
            "version": self.version,
            "settings": settings,
            "reading": dataclasses.asdict(self.vocabulary_config) if self.vocabulary_config else None,
            "corpus": _summary_to_json(self.corpus),
            "history": [metrics.to_dict() for metrics in self.history],
            "earlier": [run.to_json() for run in self.earlier],
        }
        return {key: section for key, section in sections.items() if section}

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        settings = dict(data["settings"])
        method_name = settings.pop("method")
        rank_count = settings.pop("ranks", 1)
        return cls(
            method=method_name,
            settings=METHODS[method_name].settings_type(**settings),
            corpus=_summary_from_json(data["corpus"]),
            vocabulary_config=_vocabulary_config_from_json(data.get("reading")),
            history=tuple(EpochMetrics(**metrics) for metrics in data.get("history", ())),
            rank_count=rank_count,
            version=data.get("version"),
            earlier=tuple(cls.from_json(run) for run in data.get("earlier", ())),
        )


def _vocabulary_config_from_json(data: Mapping[str, Any] | None) -> VocabularyConfig | None:
    """Parse the "reading" section, ignoring the tokenizer's options in it."""
    if not data:
        return None
    return VocabularyConfig(**{field.name: data[field.name] for field in dataclasses.fields(VocabularyConfig)})


def _summary_to_json(summary: CorpusSummary) -> dict[str, Any]:
    """Return the summary as JSON values. `unit` is stored as the key of the count: "documents" or "sentences"."""
    data = {}
    for name, value in vars(summary).items():
        if name == "unit":
            continue
        key = f"{summary.unit}s" if name == "documents" else name
        data[key] = list(value) if isinstance(value, tuple) else value
    return data


def _summary_from_json(data: Mapping[str, Any]) -> CorpusSummary:
    fields: dict[str, Any] = {key: tuple(value) if isinstance(value, list) else value for key, value in data.items()}
    if "sentences" in fields:
        sentence_count = fields.pop("sentences")
        return CorpusSummary(unit="sentence", documents=sentence_count, **fields)
    return CorpusSummary(unit="document", **fields)
