"""Compare `wordkin classify` with TF-IDF and fastText: accuracy, calibration and the CPU time of the whole process.

Usage: python benchmarks/classification.py DATA_DIRECTORY [--peer-python PATH] [--from hf:OWNER/NAME] [--samples 3]

The directory holds pairs of files NAME-train.csv and NAME-test.csv, with the columns `label` and `text`.
"""

import argparse
import csv
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

FEW_LABELS_PER_CLASS = 16
CALIBRATION_BIN_COUNT = 10


def read_rows(path):
    with open(path, encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def write_rows(path, rows):
    with open(path, "w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)


def predict_with_tfidf(labeled_rows, texts):
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.pipeline import make_pipeline
    from sklearn.svm import LinearSVC

    pipeline = make_pipeline(TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True), LinearSVC())
    pipeline.fit([row["text"] for row in labeled_rows], [row["label"] for row in labeled_rows])
    return pipeline.predict(texts)


def predict_with_fasttext(labeled_rows, texts):
    import fasttext

    def tokenize_text(text):
        return " ".join(re.findall(r"\w+|[^\w\s]", text.lower()))

    names = sorted({row["label"] for row in labeled_rows})
    with tempfile.NamedTemporaryFile("w", encoding="utf-8") as file:
        for index in np.random.default_rng(0).permutation(len(labeled_rows)):  # fastText reads the file in order
            row = labeled_rows[index]
            print(f"__label__{names.index(row['label'])}", tokenize_text(row["text"]), file=file)
        file.flush()
        model = fasttext.train_supervised(file.name, epoch=25, lr=0.5, wordNgrams=2, thread=2, verbose=0)
    labels, _ = model.predict([tokenize_text(text) for text in texts])
    return [names[int(label.removeprefix("__label__"))] for [label] in labels]


def run_peer(name, input_path, output_path):
    """Do the command's job with a peer, but without cross-validation or calibration."""
    rows = read_rows(input_path)
    predict = {"TF-IDF": predict_with_tfidf, "fastText": predict_with_fasttext}[name]
    labels = predict([row for row in rows if row["label"]], [row["text"] for row in rows if not row["label"]])
    write_rows(output_path, [{"predicted_label": label} for label in labels])


def hide_labels(rows, seed):
    """Keep `FEW_LABELS_PER_CLASS` random labels of each class. The other texts remain, unlabeled."""
    labels = np.array([row["label"] for row in rows])
    rng = np.random.default_rng(seed)
    samples = [rng.permutation(np.flatnonzero(labels == name))[:FEW_LABELS_PER_CLASS] for name in np.unique(labels)]
    labeled_indices = set(np.concatenate(samples).tolist())
    return [row if index in labeled_indices else row | {"label": ""} for index, row in enumerate(rows)]


def compute_calibration_error(probabilities, is_correct):
    """Return the mean difference between probability and accuracy, over bins of equal size."""
    bins = np.array_split(np.argsort(probabilities), CALIBRATION_BIN_COUNT)
    return np.mean([abs(probabilities[rows].mean() - is_correct[rows].mean()) for rows in bins])


def get_child_cpu_seconds():
    times = os.times()
    return times.children_user + times.children_system


def measure_system(command, training_rows, test_rows):
    """Run `command INPUT OUTPUT`, and return its accuracy, its calibration error if any, and its CPU time."""
    with tempfile.TemporaryDirectory() as directory:
        input_path = Path(directory, "input.csv")
        output_path = Path(directory, "output.csv")
        write_rows(input_path, training_rows + [row | {"label": ""} for row in test_rows])
        start_seconds = get_child_cpu_seconds()
        subprocess.run(command(input_path, output_path), check=True)
        cpu_seconds = get_child_cpu_seconds() - start_seconds
        results = read_rows(output_path)[-len(test_rows) :]
    pairs = zip(results, test_rows, strict=True)
    is_correct = np.array([result["predicted_label"].lower() == row["label"].lower() for result, row in pairs])
    calibration_error = np.nan
    if "probability" in results[0]:
        probabilities = np.array([float(result["probability"]) for result in results])
        calibration_error = compute_calibration_error(probabilities, is_correct)
    return is_correct.mean(), calibration_error, cpu_seconds


def build_commands(arguments):
    def make_wordkin_command(*options):
        prefix = [sys.executable, "-m", "wordkin", "classify", "--label", "label", "--threads", "2", "-q", *options]
        return lambda input_path, output_path: [*prefix, input_path, "-o", output_path]

    def make_peer_command(name):
        return lambda *paths: [arguments.peer_python, __file__, "--run-peer", name, *paths]

    commands = {"wordkin": make_wordkin_command()}
    if arguments.start_from:
        commands["wordkin --from"] = make_wordkin_command("--from", arguments.start_from)
    return commands | {name: make_peer_command(name) for name in ("TF-IDF", "fastText")}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=Path)
    parser.add_argument("--peer-python", default=sys.executable, help="an interpreter with fastText and scikit-learn")
    parser.add_argument("--from", dest="start_from", help="pretrained vectors, for a second row of wordkin")
    parser.add_argument("--samples", type=int, default=3, help="the number of random samples of few labels")
    arguments = parser.parse_args()

    print(f"| Data | System | Accuracy | Calibration error | CPU s | With {FEW_LABELS_PER_CLASS} labels per class |")
    print("| --- " * 6 + "|")
    for training_path in sorted(arguments.directory.glob("*-train.csv")):
        data_name = training_path.name.removesuffix("-train.csv")
        training_rows = read_rows(training_path)
        test_rows = read_rows(training_path.with_name(f"{data_name}-test.csv"))
        for name, command in build_commands(arguments).items():
            samples = (hide_labels(training_rows, seed) for seed in range(arguments.samples))
            few_label_accuracy = np.mean([measure_system(command, rows, test_rows)[0] for rows in samples])
            accuracy, error, seconds = measure_system(command, training_rows, test_rows)  # last, so kernels are cached
            cells = [data_name, name, f"{accuracy:.3f}", f"{error:.3f}", f"{seconds:.1f}", f"{few_label_accuracy:.3f}"]
            print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    if sys.argv[1:2] == ["--run-peer"]:
        run_peer(*sys.argv[2:])
    else:
        main()
