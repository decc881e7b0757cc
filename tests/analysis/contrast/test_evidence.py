"""Duplicates, boilerplate and related records must not produce findings."""

import numpy as np
import pytest

import wordkin
from tests.analysis.contrast.helpers import SWAPPED_WORDS, generate_dated_records, generate_null_records
from tests.analysis.helpers import REPETITIONS, generate_product_records, generate_random_texts, write_jsonl


def count_findings(result):
    return len(result.changed) + sum(map(len, result.overused.values()))


@pytest.mark.parametrize("repetition", REPETITIONS)
def test_repetition_within_one_group_is_no_finding(repetition):
    texts = generate_random_texts(400)
    records = [{"text": text, "side": "a"} for text in texts[:200]]
    records += [{"text": text, "side": "b"} for text in REPETITIONS[repetition](texts[200:])]
    result = wordkin.contrast(records, "side", quotes=False)
    assert count_findings(result) == 0
    assert result.false_discovery_rate == 0.05


def test_swapped_words_are_found_in_tripled_rows():
    result = wordkin.contrast(generate_dated_records(600) * 3, "year", cuts=2010)
    assert {difference.word for difference in result.changed[:6]} == set(SWAPPED_WORDS)
    assert result.changed[0].word in result.changed[0].groups[0].quote
    assert result.duplicates == pytest.approx(1200, abs=5)
    assert f"{result.duplicates:,} duplicates" in result.method


def test_common_answer_counts_in_the_rates():
    records = generate_null_records() + [{"text": "Great product", "side": 1}] * 100
    usage = wordkin.contrast(records, "side", words="great", quotes=False).asked[0].groups[1]
    assert (usage.count, usage.documents) == (100, 100)


def test_runs_of_products_are_permuted_whole():
    result = wordkin.contrast(generate_product_records(), "side", quotes=False)
    assert count_findings(result) == 0
    assert "runs of consecutive documents" in result.method


def test_cluster_by_finds_scattered_products():
    records = np.random.default_rng(0).permutation(generate_product_records()).tolist()
    assert count_findings(wordkin.contrast(records, "side", quotes=False)) > 10
    result = wordkin.contrast(records, "side", cluster_by="product", words="w0")
    assert count_findings(result) == 0
    assert sum(group.documents for group in result.groups) == len(records)
    assert result.asked[0].groups[1].quote in [record["text"] for record in records if record["side"] == 1]


def test_cluster_by_finds_differences_within_clusters():
    records = [record | {"author": index // 4} for index, record in enumerate(generate_dated_records())]
    result = wordkin.contrast(records, "year", cuts=2010, cluster_by="author", quotes=False)
    assert set(SWAPPED_WORDS) <= {difference.word for difference in result.changed}


def test_few_long_runs_claim_no_rate(cli, tmp_path):
    records = sorted(generate_product_records(), key=lambda record: record["side"])
    page = tmp_path / "out.html"
    stdout = cli("contrast", write_jsonl(tmp_path / "corpus.jsonl", records), "--by", "side", "-o", page).stdout
    for output in stdout, page.read_text("utf-8"):
        assert "no error rate is claimed" in output
        assert "--cluster-by" in output
        assert "false discovery rate" not in output
        assert "1 in 20" not in output


@pytest.mark.parametrize(
    ("column", "expected"), [("side", "at least 10 distinct sets"), ("prodcut", "'product'"), ("empty", "is empty")]
)
def test_unusable_cluster_column_is_an_error(column, expected):
    records = [record | {"empty": "NA"} for record in generate_product_records()]
    with pytest.raises(wordkin.WordkinError, match=expected):
        wordkin.contrast(records, "side", cluster_by=column)
