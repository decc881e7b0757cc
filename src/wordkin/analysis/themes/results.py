"""The records that describe themes."""

from dataclasses import dataclass, field

from wordkin.common import notebooks


@dataclass(frozen=True)
class Theme:
    """One cluster of texts.

    Attributes:
        words: The words that distinguish it from the other themes.
        share: Its fraction of the texts that have a known word, duplicates included.
        quotes: Typical sentences, with e-mail addresses and phone numbers redacted.
        documents: The zero-based numbers of its records in the corpus.
    """

    words: list[str]
    share: float
    quotes: list[str]
    documents: list[int] = field(repr=False)


class ThemeList(list[Theme]):
    """A list of themes that a notebook displays as a table."""

    def _repr_html_(self) -> str:
        rows = (
            [str(number), f"{theme.share:.1%}", ", ".join(theme.words), [f"“{quote}”" for quote in theme.quotes]]
            for number, theme in enumerate(self, 1)
        )
        return notebooks.render_table(["Theme", "Share", "Words", "Quotes"], rows)


@dataclass(frozen=True)
class SampleThemes:
    """The themes of a random sample of a corpus."""

    themes: list[Theme]  # empty if the texts have no cluster structure
    text_count: int  # in the sample
    is_whole_corpus: bool
