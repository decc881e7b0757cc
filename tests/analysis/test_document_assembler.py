import pytest

from wordkin.analysis.document_assembler import DocumentAssembler, render_block
from wordkin.corpus.readers.blocks import TextBlock
from wordkin.corpus.tokenization.splitter import SENTENCE_END


def test_unterminated_text_is_truncated_and_carried_over():
    assembler = DocumentAssembler(truncate=lambda text: text[:4])
    assert assembler.feed_text("one\nabcdef") == ("one\n", "abcdef")
    assert assembler.feed_text("!\n") == ("abcd!\n", "")


def test_render_block_separates_the_tokens_of_consecutive_blocks():
    blocks = [TextBlock("test", ["a", "b"]), TextBlock("test", ["c", SENTENCE_END])]
    assert "".join(render_block(block, keep_line_breaks=False) for block in blocks).split() == ["a", "b", "c"]


@pytest.mark.parametrize(("keep_line_breaks", "expected"), [(True, "a\nb c \n"), (False, "a b c \n")])
def test_render_block_with_line_break_in_token(keep_line_breaks, expected):
    block = TextBlock("test", ["a\nb", "c", SENTENCE_END])
    assert render_block(block, keep_line_breaks=keep_line_breaks) == expected
