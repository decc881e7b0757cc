"""Reassembly of documents from the `TextBlock`s that a reader emits. One document may span several blocks."""

from collections.abc import Callable

from wordkin.corpus.readers.blocks import TextBlock
from wordkin.corpus.tokenization.splitter import SENTENCE_END


def render_block(block: TextBlock, *, keep_line_breaks: bool) -> str:
    """Return the content of a block as a string in which a newline terminates each document.

    Args:
        block: A block of text, which is returned unchanged, or of tokens, which are joined by spaces.
        keep_line_breaks: Whether line breaks inside tokens are preserved. If not, each line is exactly one document.
    """
    if isinstance(block.content, str):
        return block.content
    text = " ".join(map(str, block.content))
    if not keep_line_breaks:
        text = text.replace("\n", " ").replace("\r", " ")
    text = text.replace(SENTENCE_END, "\n")
    return text if text.endswith("\n") else text + " "  # the next block continues the document


class DocumentAssembler:
    """Carries the unterminated document at the end of one block over to the next block.

    Args:
        truncate: Shortens the text that is carried over, so that one huge document cannot exhaust the memory.
    """

    def __init__(self, truncate: Callable[[str], str]) -> None:
        self._truncate = truncate
        self.pending_text = ""

    def feed_text(self, text: str) -> tuple[str, str]:
        """Append `text` to the pending text. Return the complete lines with their newlines, and the remainder."""
        lines, newline, remainder = (self.pending_text + text).rpartition("\n")
        self.pending_text = self._truncate(remainder)
        return lines + newline, remainder
