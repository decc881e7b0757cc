"""Measure the quality and the speed of search, against stemmed BM25 from bm25s and against model2vec.

    python benchmarks/retrieval.py quality --beir scifact/ cranfield/ --news ag-news.csv --intents train.csv test.csv
    python benchmarks/retrieval.py rare reviews.wordkin reviews.jsonl reviewText
    python benchmarks/retrieval.py speed reviews.wordkin reviews.jsonl reviewText

A --beir directory has corpus.jsonl and queries.jsonl with "id" and "text", and qrels.tsv. Files may be compressed.
"""

import argparse
import csv
import json
import random
import statistics
import time
import warnings
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import numpy as np
import Stemmer
from xopen import xopen

import wordkin

POTION = "minishlab/potion-base-8M"
DISCOUNTS = 1 / np.log2(np.arange(2, 12))  # of the ranks 1 to 10
MAX_QUERY_COUNT = 800  # a larger set is sampled
SPEED_QUERIES = [
    "the battery dies too fast",
    "blurry pictures in low light",
    "customer service refused a refund",
    "tripod",
    "is it easy to transfer videos to a mac",
]


class RetrievalSet(NamedTuple):
    name: str
    texts: list[str]
    queries: list[tuple[str, set[int]]]  # each with the indices of its relevant texts


def read_jsonl(path):
    with xopen(path, encoding="utf-8") as file:
        return list(map(json.loads, file))


def read_rows(path, delimiter=","):
    with xopen(path, encoding="utf-8") as file:
        return list(csv.reader(file, delimiter=delimiter))


def read_beir_set(directory):
    documents = read_jsonl(next(directory.glob("corpus.jsonl*")))
    indices = {document["id"]: index for index, document in enumerate(documents)}
    relevant_indices = defaultdict(set)
    for query_id, document_id, relevance in read_rows(directory / "qrels.tsv", "\t")[1:]:
        if int(relevance) > 0:
            relevant_indices[query_id].add(indices[document_id])
    queries = [(query["text"], relevant_indices[query["id"]]) for query in read_jsonl(directory / "queries.jsonl")]
    texts = [document["text"] for document in documents]
    return RetrievalSet(directory.name, texts, [query for query in queries if query[1]])


def read_news_set(path):
    """Each title is a query for its description."""
    _, titles, descriptions = zip(*read_rows(path), strict=True)
    return RetrievalSet("news", list(descriptions), [(title, {index}) for index, title in enumerate(titles)])


def read_intent_set(train_path, test_path):
    """Each test message is a query for the training messages with its label."""
    labels, texts = zip(*read_rows(train_path)[1:], strict=True)
    indices = defaultdict(set)
    for index, label in enumerate(labels):
        indices[label].add(index)
    return RetrievalSet("intents", list(texts), [(text, indices[label]) for label, text in read_rows(test_path)[1:]])


def compute_ndcg(rankings, queries):
    scores = []
    for ranking, (_, relevant_indices) in zip(rankings, queries, strict=True):
        gain = sum(DISCOUNTS[rank] for rank, index in enumerate(ranking) if index in relevant_indices)
        scores.append(gain / DISCOUNTS[: len(relevant_indices)].sum())
    return statistics.fmean(scores)


def tokenize_for_bm25s(texts):
    import bm25s

    return bm25s.tokenize(texts, stopwords="en", stemmer=Stemmer.Stemmer("english"), show_progress=False)


def build_bm25s_index(texts):
    import bm25s

    retriever = bm25s.BM25()
    retriever.index(tokenize_for_bm25s(texts), show_progress=False)
    return retriever


def load_or_train_model(retrieval_set, start_from, cache_directory):
    path = cache_directory and cache_directory / f"{retrieval_set.name}{'-potion' if start_from else ''}.wordkin"
    if path and path.exists():
        return wordkin.load(path)
    return wordkin.train(retrieval_set.texts, output=path, start_from=start_from, verbose=False)


def search_or_skip(index, query, semantic):
    try:
        return [hit.document for hit in index.search(query, semantic=semantic)]
    except wordkin.WordkinError:  # the query has no word, or none with a vector
        return []


def measure_quality(arguments):
    retrieval_sets = list(map(read_beir_set, arguments.beir))
    if arguments.news:
        retrieval_sets.append(read_news_set(arguments.news))
    if arguments.intents:
        retrieval_sets.append(read_intent_set(*arguments.intents))
    for retrieval_set in retrieval_sets:
        queries = random.Random(0).sample(retrieval_set.queries, min(len(retrieval_set.queries), MAX_QUERY_COUNT))
        query_texts = [text for text, _ in queries]
        retriever = build_bm25s_index(retrieval_set.texts)
        rankings = {"bm25s": retriever.retrieve(tokenize_for_bm25s(query_texts), k=10, show_progress=False)[0].tolist()}
        index = load_or_train_model(retrieval_set, None, arguments.cache).build_index(retrieval_set.texts)
        rankings["semantic"] = [search_or_skip(index, text, semantic=True) for text in query_texts]
        rankings["hybrid"] = [search_or_skip(index, text, semantic=False) for text in query_texts]
        index = load_or_train_model(retrieval_set, f"hf:{POTION}", arguments.cache).build_index(retrieval_set.texts)
        rankings["hybrid from potion"] = [search_or_skip(index, text, semantic=False) for text in query_texts]
        scores = ", ".join(f"{method} {compute_ndcg(ranking, queries):.3f}" for method, ranking in rankings.items())
        print(f"{retrieval_set.name}, nDCG@10 of {len(queries)} queries: {scores}", flush=True)


def measure_rare_terms(arguments):
    model = wordkin.load(arguments.model)
    texts = [record[arguments.field] for record in read_jsonl(arguments.corpus)]
    indices_by_term = defaultdict(set)
    for text_index, text in enumerate(texts):
        for term in model.query_tokenizer.tokenize(text):
            indices_by_term[term].add(text_index)
    rare_terms = [term for term, indices in indices_by_term.items() if len(indices) <= 3]
    groups = {
        "all": rare_terms,
        "with a digit": [term for term in rare_terms if any(map(str.isdigit, term))],
        "in the model": [term for term in rare_terms if term in model.index],
    }
    index = model.build_index(texts)
    for name, terms in groups.items():
        sample = random.Random(0).sample(terms, min(len(terms), 300))
        found_count = sum(indices_by_term[term] <= set(search_or_skip(index, term, False)) for term in sample)
        print(f"Terms in 1 to 3 texts, {name}: all texts are in the top ten for {found_count} of {len(sample)}")


def measure_cpu_seconds(function, *arguments):
    start = time.process_time()
    result = function(*arguments)
    return time.process_time() - start, result


def measure_speed(arguments):
    from model2vec import StaticModel

    def build_peer_index(texts):
        return build_bm25s_index(texts), peer_model.encode(texts, max_length=None)

    def read_texts():
        return [record[arguments.field] for record in read_jsonl(arguments.corpus)]

    peer_model = StaticModel.from_pretrained(POTION)
    warmup_texts = read_texts()[:200]  # for imports, dictionaries and compiled kernels
    build_peer_index(warmup_texts)
    wordkin.load(arguments.model).search(SPEED_QUERIES[0], warmup_texts)

    peer_seconds, _ = measure_cpu_seconds(lambda: build_peer_index(read_texts()))
    model = wordkin.load(arguments.model)
    build_seconds, index = measure_cpu_seconds(model.build_index, arguments.corpus)
    ratio = peer_seconds / build_seconds
    print(f"Building: {build_seconds:.2f} s; bm25s and model2vec {peer_seconds:.2f} s: {ratio:.1f}x")

    file_seconds, _ = measure_cpu_seconds(model.search, SPEED_QUERIES[0], arguments.corpus)
    first_seconds, _ = measure_cpu_seconds(index.search, SPEED_QUERIES[0])
    seconds = statistics.fmean(measure_cpu_seconds(index.search, query)[0] for query in SPEED_QUERIES * 4)
    print(f"Query: {1000 * seconds:.1f} ms; in the files {file_seconds:.2f} s: {file_seconds / seconds:.0f}x")
    print(f"The first query, which counts the terms: {1000 * first_seconds:.0f} ms")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    commands = parser.add_subparsers(required=True)
    quality = commands.add_parser("quality")
    quality.add_argument("--beir", type=Path, nargs="+", default=[])
    quality.add_argument("--news", type=Path, help="A CSV file of class, title and description, with no header.")
    quality.add_argument("--intents", type=Path, nargs=2, help="Two CSV files of label and text, with a header.")
    quality.add_argument("--cache", type=Path, help="A directory in which trained models are kept.")
    quality.set_defaults(measure=measure_quality)
    for name, measure in ("rare", measure_rare_terms), ("speed", measure_speed):
        command = commands.add_parser(name)
        for argument in "model", "corpus", "field":
            command.add_argument(argument)
        command.set_defaults(measure=measure)
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", wordkin.WordkinWarning)
    arguments.measure(arguments)


if __name__ == "__main__":
    main()
