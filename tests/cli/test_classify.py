import csv
import json

import numpy as np
import pytest

from tests.helpers import TOPICS

TOPIC_NAMES = list(TOPICS)


def write_records(path, records):
    path.write_text("\n".join(map(json.dumps, records)))
    return path


def read_table(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@pytest.fixture
def classify(cli, texts, tmp_path):
    def run_classify(labels, *options, **keywords):
        pairs = enumerate(zip(texts, labels, strict=False))
        records = [{"id": f"={index}", "text": text, "topic": label} for index, (text, label) in pairs]
        path = write_records(tmp_path / "records.jsonl", records)
        return cli("classify", path, "--label", "topic", "--threads", 1, *options, **keywords)

    return run_classify


def test_table_has_every_record(classify, tmp_path):
    classify(TOPIC_NAMES * 10 + [None] * 12, "-o", tmp_path / "labels.csv")
    rows = read_table(tmp_path / "labels.csv")
    assert list(rows[0]) == ["filled_label", "predicted_label", "probability", "document", "text", "id", "topic"]
    assert [row["filled_label"] for row in rows] == TOPIC_NAMES * 12
    assert [row["topic"] for row in rows[60:]] == [""] * 12
    assert rows[1]["id"] == "'=1"


def test_table_keeps_a_wrong_label_beside_the_prediction(classify, tmp_path):
    classify(["coffee", *TOPIC_NAMES[1:], *TOPIC_NAMES * 10], "-o", tmp_path / "labels.csv")
    row = read_table(tmp_path / "labels.csv")[0]
    assert (row["filled_label"], row["predicted_label"]) == ("coffee", "camera")


def test_spellings_of_a_label_are_one_class(classify):
    result = classify([5, "Low", "5.0", "low ", 5.0, ["low"]] * 5 + ["NA", "", None, []], "--json").json
    assert {metrics["label"]: metrics["count"] for metrics in result["classes"]} == {"5": 15, "Low": 15}
    assert [prediction["document"] for prediction in result["predictions"]] == [30, 31, 32, 33]


def test_report_of_learnable_labels(classify):
    stdout = classify(TOPIC_NAMES * 10 + [None] * 6).stdout
    assert "Baseline   16.7%" in stdout
    assert "6 unlabeled records" in stdout
    assert "no better" not in stdout


def test_report_of_random_labels(classify):
    assert "no better than the baseline" in classify(np.random.default_rng(0).integers(2, size=100).tolist()).stdout


def test_rare_label_gets_a_warning(classify):
    assert "'cofee'" in classify([*TOPIC_NAMES * 6, "cofee"], allow_warnings=True).stderr


def test_first_file_may_lack_the_label_column(cli, texts, tmp_path):
    unlabeled = write_records(tmp_path / "new.jsonl", [{"text": text} for text in texts[60:1200]])
    records = [{"text": text, "topic": name} for text, name in zip(texts, TOPIC_NAMES * 10, strict=False)]
    result = cli("classify", unlabeled, write_records(tmp_path / "old.jsonl", records), "--label", "Topic", "--json")
    labels = [prediction["label"] for prediction in result.json["predictions"]]
    assert np.mean(np.equal(labels, TOPIC_NAMES * 190)) > 0.98


def test_sentence_boundaries_are_not_features(cli, texts, tmp_path):
    records = [{"text": f"{text}. Fine.", "topic": index % 6} for index, text in enumerate(texts[:36])]
    path = write_records(tmp_path / "records.jsonl", records)
    assert cli("classify", path, "--label", "topic", "--boundary", "sentence", "--json").json["beats_baseline"]


def test_starts_from_a_model(classify, model_file):
    assert classify(TOPIC_NAMES * 6, "--from", model_file, "--json").json["accuracy"] == 1


@pytest.mark.parametrize(
    ("labels", "expected_message"),
    [
        ([None] * 20, "no text has a label"),
        (["a"] * 20, "'a' has 20"),
        (TOPIC_NAMES * 4, "too few labels"),
        ([["a", "b"]] * 20, "only one class"),
    ],
)
def test_unusable_labels(labels, expected_message, classify):
    classify(labels).assert_error(expected_message)


def test_label_must_not_be_the_text(cli, texts, tmp_path):
    path = write_records(tmp_path / "records.jsonl", [{"text": text, "topic": "a"} for text in texts[:20]])
    cli("classify", path, "--label", "text").assert_error("apart from its text", "'topic'")


def test_plain_text_has_no_labels(cli, corpus_file):
    cli("classify", corpus_file, "--label", "topic").assert_error("no column 'topic'")
