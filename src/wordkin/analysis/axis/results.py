"""The records that `axis` returns. Their field names are the keys of its JSON and CSV output."""

from dataclasses import dataclass

from wordkin.common import notebooks


@dataclass(frozen=True)
class AxisPosition:
    """The position of one word on an axis.

    Attributes:
        word: The word, as the vocabulary spells it.
        score: Its cosine with the axis, which is positive toward the first word of each pair of poles.
        low: The lower bound of the score's 95% interval.
        high: Its upper bound.
    """

    word: str
    score: float
    low: float
    high: float


@dataclass(frozen=True, kw_only=True)
class AxisResult:
    """The result of `wordkin.axis`.

    Attributes:
        poles: The pairs that define the axis, without those that have a rare or absent word.
        positions: The words, by descending score.
        method: One citable sentence that describes the analysis.
    """

    poles: list[tuple[str, str]]
    positions: list[AxisPosition]
    method: str = ""

    def get_nearer_pole(self, position: AxisPosition) -> str:
        """Describe which side of the axis a word is on.

        Args:
            position: One of `positions`.

        Returns:
            "towards" and a word of the first pair of poles, or "either way" if the interval contains 0.
        """
        positive_pole, negative_pole = self.poles[0]
        if position.low > 0 or position.high < 0:
            return f"towards {positive_pole if position.score > 0 else negative_pole}"
        return "either way"

    def _repr_html_(self) -> str:
        rows = []
        for position in self.positions:
            interval = f"{position.low:.3f} to {position.high:.3f}"
            rows.append([position.word, f"{position.score:.3f}", interval, self.get_nearer_pole(position)])
        table = notebooks.render_table(["Word", "Score", "95% interval", "Leaning"], rows)
        return table + notebooks.render_paragraph(f"Method: {self.method}")
