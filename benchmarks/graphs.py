"""Labeled graphs, random walks on them, and the node classification score."""

import warnings
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.io import loadmat
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from sklearn.model_selection import ShuffleSplit
from sklearn.multiclass import OneVsRestClassifier
lazy import networkx
lazy from sklearn.datasets import load_digits
lazy from sklearn.neighbors import kneighbors_graph

GRAPH_NAMES = ("cora", "pos", "digits", "communities")

# As in node2vec.
_WALKS_PER_NODE = 10
_WALK_LENGTH = 80
_SPLIT_COUNT = 5


class LabeledGraph(NamedTuple):
    adjacency: sparse.csr_array
    labels: np.ndarray  # a boolean matrix with a row for each node and a column for each label

    @property
    def node_names(self):
        return [str(node) for node in range(len(self.labels))]


def _build_undirected_graph(edges, classes):
    node_count = len(classes)
    directed = sparse.coo_array((np.ones(len(edges)), tuple(np.transpose(edges))), (node_count, node_count))
    adjacency = ((directed + directed.T) > 0).astype(float).tocsr()
    return LabeledGraph(adjacency, np.equal.outer(classes, np.unique(classes)))


def load_graph(name, data_directory):
    """Return one of `GRAPH_NAMES`. Only "cora" and "pos" read files from `data_directory`."""
    match name:
        case "cora":
            nodes, classes = np.loadtxt(data_directory / "cora-labels.txt", int).T
            edges = np.loadtxt(data_directory / "cora-edges.txt", int)
            return _build_undirected_graph(edges, classes[np.argsort(nodes)])
        case "pos":
            matrices = loadmat(data_directory / "wikipedia-pos.mat")
            return LabeledGraph(sparse.csr_array(matrices["network"]), matrices["group"].toarray() > 0)
        case "digits":  # each of scikit-learn's handwritten digits, linked to its five nearest neighbors
            images, classes = load_digits(return_X_y=True)
            return _build_undirected_graph(np.transpose(kneighbors_graph(images, 5).nonzero()), classes)
        case "communities":  # an LFR graph (Lancichinetti et al. 2008) with many edges between its communities
            graph = networkx.LFR_benchmark_graph(
                3000, 2.5, 1.5, 0.45, average_degree=12, max_degree=100, min_community=60, max_community=300, seed=1
            )
            classes = [min(graph.nodes[node]["community"]) for node in graph]
            return _build_undirected_graph(list(graph.edges), classes)
    raise ValueError(f"Unknown graph {name!r}. Expected one of {GRAPH_NAMES}.")


def generate_random_walks(adjacency, seed):
    """Return a row of node ids for each walk. Each step follows an edge with probability proportional to its weight."""
    rng = np.random.default_rng(seed)
    node_count = adjacency.shape[0]
    cumulative_weights = np.r_[0, np.cumsum(adjacency.data)]
    walks = np.empty((_WALKS_PER_NODE * node_count, _WALK_LENGTH), np.int64)
    walks[:, 0] = np.concatenate([rng.permutation(node_count) for _ in range(_WALKS_PER_NODE)])
    for step in range(1, _WALK_LENGTH):
        nodes = walks[:, step - 1]
        starts = adjacency.indptr[nodes]
        stops = adjacency.indptr[nodes + 1]
        draws = rng.uniform(cumulative_weights[starts], cumulative_weights[stops])
        edges = np.searchsorted(cumulative_weights, draws, "right") - 1
        walks[:, step] = adjacency.indices[np.clip(edges, starts, stops - 1)]
    return walks


def compute_micro_f1(embeddings, graph):
    """Score as DeepWalk does: fit on half of the nodes, and predict each other node's true number of labels."""
    vectors = embeddings[graph.node_names]
    labels = graph.labels
    scores = []
    for train_rows, test_rows in ShuffleSplit(_SPLIT_COUNT, train_size=0.5, random_state=0).split(vectors):
        classifier = OneVsRestClassifier(LogisticRegression(max_iter=300))
        with warnings.catch_warnings(action="ignore"):  # a rare label may be absent from the training half
            classifier.fit(vectors[train_rows], labels[train_rows])
        label_ranks = (-classifier.predict_proba(vectors[test_rows])).argsort(axis=1).argsort(axis=1)
        predictions = label_ranks < labels[test_rows].sum(axis=1, keepdims=True)
        scores.append(f1_score(labels[test_rows], predictions, average="micro"))
    return np.mean(scores)
