"""The records that `contrast` returns. Their field names are the keys of its JSON and CSV output."""

from dataclasses import dataclass, field

from wordkin.common import notebooks
from wordkin.common.errors import format_list, format_option
from wordkin.corpus.tokenization.redaction import redact_pii

FALSE_DISCOVERY_RATE = 0.05
_MAX_NOTEBOOK_WORDS = 10  # of each list


@dataclass(frozen=True)
class GroupSummary:
    """The size of one group.

    Attributes:
        name: The group's label, with e-mail addresses and phone numbers redacted.
        documents: The number of its documents.
        words: The number of its tokens.
    """

    name: str
    documents: int
    words: int


@dataclass(frozen=True, kw_only=True)
class GroupUsage:
    """The usage of one word in one group.

    Attributes:
        group: The group's name.
        count: The number of occurrences.
        documents: The number of documents that contain the word.
        rate: Occurrences per 10,000 words.
        rate_low: The lower bound of the rate's 95% interval.
        rate_high: Its upper bound.
        distance: The distance from the word's usage in the first group where it is frequent enough: 0 for the same
            usage, and about 1 for unrelated usage. None if the word is too rare in this group.
        distance_low: The lower bound of the distance's 95% interval.
        distance_high: Its upper bound.
        neighbours: The context words that best characterize the usage in this group.
        quote: An example sentence, if one was selected.
    """

    group: str
    count: int
    documents: int
    rate: float
    rate_low: float
    rate_high: float
    distance: float | None
    distance_low: float | None
    distance_high: float | None
    neighbours: list[str]
    quote: str | None = None


@dataclass(frozen=True)
class WordDifference:
    """The usage of one word across all groups.

    Attributes:
        word: The word, as the vocabulary spells it.
        change: The highest lower bound of the distance between any two groups. None if the word is too rare to test.
        q: The lowest false discovery rate at which the difference is significant. None if the word is too rare to test.
        groups: Its usage in each group.
    """

    word: str
    change: float | None
    q: float | None
    groups: list[GroupUsage]

    @property
    def is_significant(self) -> bool:
        """Whether the difference is significant at a false discovery rate of 5%."""
        return self.q is not None and self.q <= FALSE_DISCOVERY_RATE

    @property
    def verdict(self) -> str:
        """A short phrase that states the outcome of the test of usage. It says nothing about frequency."""
        if self.change is None:
            return "too rare to test its context"
        if not self.is_significant:
            return "no difference in context beyond chance"
        if round(self.change, 2) == 0:
            return "a change in context of unsure size"
        return f"change in context at least {self.change:.2f}"


@dataclass(frozen=True, kw_only=True)
class OverusedWord:
    """A word that is significantly more frequent in one group than in the others.

    Attributes:
        word: The word.
        count: The number of its occurrences in the group.
        rate: Its occurrences per 10,000 words of the group.
        rate_elsewhere: The same for all other groups together.
        q: The lowest false discovery rate at which the excess is significant.
    """

    word: str
    count: int
    rate: float
    rate_elsewhere: float
    q: float


@dataclass(frozen=True, kw_only=True)
class ContrastResult:
    """The result of `wordkin.contrast`.

    Attributes:
        groups: The groups that were compared.
        tested: The number of words that were frequent enough to test.
        changed: The words whose usage differs significantly, by descending change, with stop words last.
        asked: The words that were passed as `words`, whether their usage differs or not.
        overused: For each group's name, the words that it uses more than the other groups do.
        method: One citable sentence that describes the analysis.
        false_discovery_rate: The rate that holds for both lists. None if the groups are a few long runs of related
            documents, in which case no rate is claimed.
        duplicates: The number of documents that repeat another. They are in the counts and rates, but not in the tests.
        unlabeled: The number of texts that were skipped because they have no group.
        excluded_groups: The groups that were too small to compare.
        missing_words: Those of `words` that are absent or too rare.
    """

    groups: list[GroupSummary]
    tested: int
    changed: list[WordDifference]
    asked: list[WordDifference]
    overused: dict[str, list[OverusedWord]]
    method: str = ""
    false_discovery_rate: float | None = FALSE_DISCOVERY_RATE
    duplicates: int = 0
    unlabeled: int = 0
    excluded_groups: list[str] = field(default_factory=list)
    missing_words: list[str] = field(default_factory=list)

    def _repr_html_(self) -> str:
        parts = [_render_group_table(self)]
        parts += map(notebooks.render_paragraph, [*format_notes(self), format_changed_summary(self)])
        if self.changed:
            omitted_count = len(self.changed) - _MAX_NOTEBOOK_WORDS
            parts.append(_render_difference_table("Word", self.changed[:_MAX_NOTEBOOK_WORDS], omitted_count))
        if self.asked:
            parts.append(_render_difference_table("Asked for", self.asked))
        parts.append(notebooks.render_paragraph(f"Method: {self.method}"))
        return "".join(parts)


def format_changed_summary(result: ContrastResult) -> str:
    """Return the sentence that says how many of the tested words are used differently."""
    rate = result.false_discovery_rate
    qualifier = "with no error rate claimed" if rate is None else f"at a false discovery rate of {rate:.0%}"
    return (
        f"Used differently, {qualifier}: "
        f"{len(result.changed):,} of the {result.tested:,} words that were frequent enough to test."
    )


def format_notes(result: ContrastResult) -> list[str]:
    """Return a sentence for each thing that limits the result, or that it leaves out."""
    notes = []
    if result.false_discovery_rate is None:
        notes.append(
            "The groups come in a few long runs, in which adjacent texts resemble each other, so no error rate is "
            "claimed: a listed word may belong to one product, author or book, and not to its group. "
            f"If a column names those, pass it as {format_option('cluster_by')}."
        )
    if result.duplicates:
        notes.append(f"Texts that repeat another, and count in the rates but not as evidence: {result.duplicates:,}.")
    if result.unlabeled:
        notes.append(f"Texts left out because they have no group: {result.unlabeled:,}.")
    if result.excluded_groups:
        notes.append(f"Groups left out as too small: {format_list(result.excluded_groups)}.")
    if result.missing_words:
        notes.append(f"Chosen words that are absent or too rare: {format_list(map(redact_pii, result.missing_words))}.")
    return notes


def format_frequency_verdict(result: ContrastResult, word: str) -> str:
    """Return a short phrase that states the outcome of the test of frequency for `word`."""
    overusing = [name for name, entries in result.overused.items() if any(entry.word == word for entry in entries)]
    return f"used more in {', '.join(overusing)}" if overusing else "no difference in frequency beyond chance"


def _render_group_table(result: ContrastResult) -> str:
    rows = []
    for group in result.groups:
        overused = result.overused.get(group.name, [])[:_MAX_NOTEBOOK_WORDS]
        word_list = ", ".join(entry.word for entry in overused)
        rows.append([group.name, f"{group.documents:,}", f"{group.words:,}", word_list or "(none)"])
    return notebooks.render_table(["Group", "Documents", "Words", "Used more than in the rest"], rows)


def _render_difference_table(word_heading: str, differences: list[WordDifference], omitted_count: int = 0) -> str:
    """Render a row for each word in each group. Only a word's first row has the word and its verdict."""
    rows = []
    for difference in differences:
        q_text = "" if difference.q is None else f"{difference.q:.2g}"
        word_cells = [difference.word, difference.verdict, q_text]
        for usage in difference.groups:
            rows.append([*word_cells, usage.group, f"{usage.count:,}", ", ".join(usage.neighbours)])
            word_cells = [""] * len(word_cells)
    header = [word_heading, "Verdict", "q", "Group", "Count", "Neighbours"]
    return notebooks.render_table(header, rows, omitted_count)
