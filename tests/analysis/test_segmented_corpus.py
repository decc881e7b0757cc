import numpy as np
import pytest

from tests.helpers import generate_topic_texts
from wordkin.analysis.contrast.labeling import ColumnLabeler
from wordkin.analysis.quotes import ExcerptStore
from wordkin.analysis.segmented_corpus import read_segmented_corpus
from wordkin.common.options import CorpusConfig
from wordkin.corpus.readers.paths import resolve_source


def test_segment_numbers_index_the_lines_of_blocks(tmp_path, monkeypatch):
    monkeypatch.setattr("wordkin.corpus.readers.plain.BLOCK_SIZE", 50)  # so that lines span chunks
    texts = generate_topic_texts(120)
    separator = "\n\n?!\r\n"  # adds two lines without words
    (tmp_path / "a.txt").write_text(separator.join(texts[:60]))
    (tmp_path / "b.txt").write_text(separator.join(texts[60:]))
    (tmp_path / "blank.txt").write_text("\n ")
    with ExcerptStore() as excerpts:
        source = resolve_source(tmp_path)
        segmented_corpus = read_segmented_corpus(source, CorpusConfig(min_count=1), None, on_block=excerpts.add_block)
        assert [excerpts.get_text(number).strip() for number in segmented_corpus.segment_numbers] == texts
    assert segmented_corpus.document_indices.tolist() == list(range(120))
    assert segmented_corpus.label_indices.tolist() == [0] * 60 + [1] * 60
    assert len(segmented_corpus.label_names) == 2
    assert segmented_corpus.document_lengths.tolist() == [len(text.split()) for text in texts]


@pytest.mark.filterwarnings("ignore:Skipped .* with no text:wordkin.WordkinWarning")
@pytest.mark.parametrize("boundary", ["document", "sentence", "paragraph"])
def test_labels_stay_aligned_after_empty_texts(boundary):
    templates = [
        "",
        "?!",
        "<p></p>",
        "<script>",
        "<!--",
        "{0} one. Two {0}!\n\n{0} three\r\n...",
        "{0}\u2028\\n\x0c{0}",
    ]
    records = [
        {"title": templates[index % 7].format(name), "body": templates[index % 6].format(name), "name": name}
        for index, name in enumerate(["ant", "bee", "cat", "dog", "eel"] * 42)
    ]
    config = CorpusConfig(field=("title", "body"), boundary=boundary, min_count=1)
    segmented_corpus = read_segmented_corpus(records, config, None, ColumnLabeler("name", None))

    segments = np.split(segmented_corpus.ids, segmented_corpus.segment_ends + 1)[:-1]
    for segment, label_index in zip(segments, segmented_corpus.label_indices, strict=True):
        words = {segmented_corpus.corpus.words[word_id] for word_id in segment[:-1]}
        assert words - {"one", "two", "three"} == {segmented_corpus.label_names[label_index]}
    expected_count = sum(record["name"] in record["title"] + record["body"] for record in records)
    assert segmented_corpus.document_count == expected_count
