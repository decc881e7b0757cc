"""The results of aspect analysis. Their field names are the keys of the JSON output."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from wordkin.analysis.aspects.polarity import PolaritySource
from wordkin.corpus.readers.records import Document


@dataclass(frozen=True)
class Mention:
    """One clause that mentions an aspect.

    Attributes:
        document: The review's record number in the corpus, from 0.
        text: The clause. If it has no opinion word, then with the adjoining clauses that its polarity comes from.
            Contact details are not masked.
        polarity: From -1 for a complaint to 1 for praise, 0 if it is unclear, or None if there is no polarity.
    """

    document: int
    text: str
    polarity: float | None


@dataclass(frozen=True)
class GroupShare:
    """The share of one period's or group's reviews that complain of an aspect, with its 95% interval."""

    name: str
    documents: int
    share: float
    low: float
    high: float


@dataclass(frozen=True, kw_only=True)
class Aspect:
    """What the reviews say of one aspect. A figure is None if its column or the polarity is missing.

    Without polarity, `periods`, `trend`, `groups` and `groups_differ` describe mentions instead of complaints.

    Attributes:
        name: The name of the aspect.
        words: The words and phrases that count as a mention.
        share: The fraction of the reviews that mention it.
        low: The lower bound of the 95% interval of `share`.
        high: The upper bound.
        positive: The fraction of all reviews that praise it.
        negative: The fraction of all reviews that complain of it. A review can do both.
        rating: The mean rating of the reviews that complain of it, minus that of the others.
        rating_differs: Whether that difference is beyond chance.
        trend: "rising" or "falling" if complaints change over time beyond chance, and otherwise "none".
        periods: The complaints in consecutive periods, which have about equal numbers of reviews.
        groups_differ: Whether complaints differ between the groups beyond chance.
        groups: The complaints in each group.
        praise: Typical positive quotes.
        complaints: Typical negative quotes.
        mentions: Every mention, in the order of the corpus.
    """

    name: str
    words: list[str]
    share: float
    low: float
    high: float
    positive: float | None = None
    negative: float | None = None
    rating: float | None = None
    rating_differs: bool | None = None
    trend: Literal["rising", "falling", "none"] | None = None
    periods: list[GroupShare] = field(default_factory=list)
    groups_differ: bool | None = None
    groups: list[GroupShare] = field(default_factory=list)
    praise: list[str] = field(default_factory=list)
    complaints: list[str] = field(default_factory=list)
    mentions: list[Mention] = field(default_factory=list, repr=False)


class AspectColumns(NamedTuple):
    """The names of the columns that the user passed."""

    rating: str | None = None
    date: str | None = None
    by: str | None = None


@dataclass(frozen=True)
class AspectAnalysis:
    """The aspects, with what their output files need besides."""

    aspects: list[Aspect]
    documents: list[Document]
    columns: AspectColumns
    duplicate_count: int
    polarity_source: PolaritySource | None
    no_polarity_reason: str | None
