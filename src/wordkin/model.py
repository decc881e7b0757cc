"""The public classes `Embeddings` and `Model`. Their methods validate arguments and delegate to the lower packages."""

from __future__ import annotations  # `expose_options` reads the annotations, which would load their lazy imports

import html
from collections.abc import Iterable
from functools import cached_property
from typing import Any, Unpack

import numpy as np
lazy from matplotlib.figure import Figure

from wordkin.common import files
from wordkin.common.errors import WordkinError, format_option, import_optional, warn
from wordkin.common.files import PathLike
from wordkin.common.options import (
    DEFAULT_COMPARISON_LIMIT,
    DEFAULT_EVALUATION_LIMIT,
    DEFAULT_MAP_WORDS,
    DEFAULT_THEME_COUNT,
    MAX_MAP_WORDS,
    CorpusConfig,
    Projection,
    SourceOptions,
)
from wordkin.common.validation import apply_overrides, check_choice, check_number, expose_options, validate_options
from wordkin.corpus.tokenization.queries import Text
from wordkin.embeddings.query_words import ensure_list
from wordkin.embeddings.word_vectors import Ranking, WordVectors, make_read_only_view
from wordkin.training.neural.settings import NeuralWeights
from wordkin.training.prediction import Predictor, extract_contexts, predict_top_words
from wordkin.training.registry import METHODS, format_matching_methods
from wordkin.training.trained_vectors import TrainedVectors
from wordkin.training.word2vec.settings import Word2VecWeights
lazy from wordkin.analysis.aspects import Aspect, AspectColumns, AspectRequest, Terms, score_texts
lazy from wordkin.analysis.axis import project_onto_axis
lazy from wordkin.analysis.document_source import DocumentSource
lazy from wordkin.analysis.evaluation.comparison import WordChange, compare_vectors
lazy from wordkin.analysis.evaluation.health import compute_health_metrics
lazy from wordkin.analysis.evaluation.scores import score_sets
lazy from wordkin.analysis.search import (
    SEARCH_TABLE,
    SearchHit,
    SearchIndex,
    build_index,
    collect_hits,
    search_documents,
)
lazy from wordkin.analysis.themes import THEME_TABLE, Theme, assign_themes
lazy from wordkin.compute.blas import limit_blas_threads
lazy from wordkin.corpus.readers.record_texts import read_record_texts
lazy from wordkin.embeddings.formats import FormatName, write_vectors
lazy from wordkin.embeddings.text_embedding import embed_texts
lazy from wordkin.gensim.keyedvectors import KeyedVectors
lazy from wordkin.visualization.aspect_files import analyze_corpus
lazy from wordkin.visualization.explorer import write_explorer
lazy from wordkin.visualization.figures import save_figure
lazy from wordkin.visualization.formatting import describe_model
lazy from wordkin.visualization.loss_curves import plot_loss_curves
lazy from wordkin.visualization.neighbor_plot import plot_neighbors


class Embeddings(WordVectors):
    """Words and their vectors: `Embeddings(words, matrix)`.

    Attributes:
        words: The vocabulary, most frequent first.
        vectors: A read-only float32 matrix. `vectors[i]` belongs to `words[i]`.
        counts: How often each word occurred, or None if that is not known.
        index: A dict from each word to its row.
    """

    def embed(
        self,
        texts: Text | PathLike | Iterable[Any],
        *,
        weighted: bool = True,
        field: str | list[str] | None = None,
        encoding: str | None = None,
    ) -> np.ndarray:
        """Compute a vector for each text.

        Args:
            texts: One string, or any source that `train` accepts. Strings are always texts, so pass a file or a
                directory as a `pathlib.Path`.
            weighted: Weight rare words more, remove the components that all texts share, and normalize. The weights
                depend only on the model. If false, return the plain mean of the words' unit vectors.
            field: The column or columns that contain the text of records. By default, the one that `train` detects.
            encoding: The text encoding of files. Detected by default.

        Returns:
            A float32 matrix with a row for each text, record or line, or one vector for one string. A text with no
            known word gets zeros, with a warning.

        Raises:
            WordkinError: The source cannot be read, or an item is not a string, a list of tokens or a record.
        """
        if isinstance(texts, str):
            return np.asarray(self.embed([texts], weighted=weighted, field=field)[0])
        config = CorpusConfig(ids=self.tokenizer.kind == "ids")
        if field is not None or encoding is not None:
            config = apply_overrides(
                config, validate_options(SourceOptions(field=field, encoding=encoding), SourceOptions)
            )
        vectors = embed_texts(self, read_record_texts(texts, config), weighted)
        if empty_count := np.count_nonzero(~vectors.any(1)):
            warn(f"{empty_count:,} of {len(vectors):,} texts have no known word, and get a vector of zeros.")
        return vectors

    @expose_options
    def search(
        self,
        query: str | Iterable[str],
        corpus: PathLike | Iterable[Any],
        topn: int = 10,
        *,
        sentences: bool = False,
        without: str | Iterable[str] = (),
        semantic: bool = False,
        output: PathLike | None = None,
        force: bool = False,
        **settings: Unpack[SourceOptions],
    ) -> list[SearchHit]:
        """Find the documents of a corpus that best match a query, by its words and by its meaning.

        Args:
            query: A word, a text, or a list of seed words.
            corpus: Any source that `train` accepts.
            topn: The most results to return. 0 scores every text, in corpus order.
            sentences: Rank sentences instead of whole documents.
            without: Exclude texts that contain any form of these words.
            semantic: Rank by the cosine of the vectors alone.
            output: A CSV file to write, with the results and the other columns of their records.
            force: Let `output` replace an input, or a file of another type.
            **settings: The options that select texts from the source, such as `field` and `where`.

        Returns:
            The hits, best first, each with `document`, `score`, `text`, `passage` and `cells`. None may match.

        Raises:
            WordkinError: The query has no words, the corpus cannot be read, or `output` cannot be written.
        """
        source = DocumentSource(corpus, settings, SEARCH_TABLE, output, force)
        return collect_hits(search_documents(self, query, source, topn, sentences, without, semantic))

    @expose_options
    def build_index(
        self, corpus: PathLike | Iterable[Any], *, sentences: bool = False, **settings: Unpack[SourceOptions]
    ) -> SearchIndex:
        """Prepare a corpus for many searches.

        Args:
            corpus: Any source that `train` accepts.
            sentences: Index the sentences now, and not at the first search for sentences.
            **settings: The options that select texts from the source, such as `field` and `where`.

        Returns:
            An index with `search`, `add_documents` and `save`.

        Raises:
            WordkinError: The corpus cannot be read.
        """
        return build_index(self, corpus, sentences, settings)

    @expose_options
    def themes(
        self,
        corpus: PathLike | Iterable[Any],
        k: int = DEFAULT_THEME_COUNT,
        *,
        about: str | None = None,
        seed: int = 1,
        output: PathLike | None = None,
        force: bool = False,
        **settings: Unpack[SourceOptions],
    ) -> list[Theme]:
        """Cluster the documents of a corpus by topic.

        Args:
            corpus: Any source that `train` accepts.
            k: The number of themes.
            about: Cluster only the sentences that contain a form of this word.
            seed: The same seed gives the same themes.
            output: A CSV file to write, with each text's theme and the other columns of its record.
            force: Let `output` replace an input, or a file of another type.
            **settings: The options that select texts from the source, such as `field` and `where`.

        Returns:
            The themes, largest first, each with `words`, `share`, `quotes` and `documents`.

        Raises:
            WordkinError: The corpus cannot be read or has too few texts, or `output` cannot be written.
        """
        source = DocumentSource(corpus, settings, THEME_TABLE, output, force)
        return assign_themes(self, source, k, about, seed)

    @expose_options
    def analyze_aspects(
        self,
        corpus: PathLike | Iterable[Any],
        aspects: Terms | None = None,
        *,
        dictionary: Terms | PathLike | None = None,
        rating: str | None = None,
        date: str | None = None,
        by: str | None = None,
        output: PathLike | Iterable[PathLike] | None = None,
        force: bool = False,
        **settings: Unpack[SourceOptions],
    ) -> list[Aspect]:
        """Find what reviews discuss, and how many praise it or complain of it.

        Args:
            corpus: Any source that `train` accepts, with one review in each record.
            aspects: Seed words by the name of each aspect, which are expanded. By default, aspects are proposed.
            dictionary: Instead of `aspects`, a mapping or a TOML file whose words are matched exactly as written.
            rating: The column of ratings, from which polarity is learned in any language.
            date: The column of dates, for trends.
            by: A column whose groups are compared.
            output: One or more files to write: .html, .csv, .toml, .png, .svg or .pdf.
            force: Let `output` replace an input, an edited dictionary, or a file of another type.
            **settings: The options that select texts from the source, such as `field` and `where`.

        Returns:
            The aspects, each with its `words`, `share`, `positive`, `negative`, quotes and `mentions`. Proposed ones
            are ordered by share.

        Raises:
            WordkinError: An argument is invalid, the corpus cannot be read or has no aspect to propose, or `output`
                cannot be written.
        """
        request = AspectRequest.from_arguments(aspects, dictionary, AspectColumns(rating, date, by))
        return analyze_corpus(self, corpus, request, settings, output, force)

    def score_polarity(self, texts: str | Iterable[Text]) -> np.ndarray:
        """Score English texts from -1 for a complaint to 1 for praise.

        Args:
            texts: One string, or several strings or lists of tokens. A missing value scores 0.

        Returns:
            A float32 for each text. It does not depend on the other texts.

        Raises:
            WordkinError: The model is not English, or an item is not text.
        """
        return score_texts(self, [texts] if isinstance(texts, str) else texts)

    def save(
        self, path: PathLike, format: FormatName | None = None, *, compact: bool = False, force: bool = False
    ) -> None:
        """Write the vectors to a file, atomically. Only the .wordkin format keeps the whole model.

        Args:
            path: The file to write.
            format: The format, if it is not the one that the suffix of `path` implies.
            compact: Write a small .wordkin file of quantized vectors.
            force: Replace an existing file even if it has another format.

        Raises:
            WordkinError: The path cannot be written, or the format cannot represent one of the words.
        """
        write_vectors(self, files.expand_path(path), format, force, compact)

    def to_gensim(self) -> KeyedVectors:
        """Return a copy as a `wordkin.gensim.KeyedVectors`, or as a `FastTextKeyedVectors` if it has subwords."""
        return KeyedVectors.from_wordkin(self)

    def to_torch(self, freeze: bool = True) -> Any:
        """Copy the vectors into a PyTorch layer.

        Args:
            freeze: Exclude the layer's weights from gradient updates.

        Returns:
            A `torch.nn.Embedding`, in which a word's row is `index[word]`.

        Raises:
            WordkinError: PyTorch is not installed.
        """
        torch = import_optional("torch", "to_torch", "torch")
        return torch.nn.Embedding.from_pretrained(torch.tensor(self.vectors), freeze=freeze)

    def evaluate(self, *sets: PathLike, limit: int = DEFAULT_EVALUATION_LIMIT) -> dict[str, dict[str, Any]]:
        """Score the vectors on word-similarity and analogy sets.

        Args:
            *sets: Files of word pairs or analogies, or the names of built-in sets. The default is all built-in sets.
            limit: Use only this many of the most frequent words.

        Returns:
            The scores and the coverage of each set, as `wordkin evaluate --json` prints them.

        Raises:
            WordkinError: A set is missing or malformed.
        """
        return score_sets(self, sets, check_number("limit", limit, int, 1))

    def compare(
        self,
        other: Embeddings,
        topn: int = 20,
        limit: int = DEFAULT_COMPARISON_LIMIT,
        *,
        words: str | Iterable[str] = (),
    ) -> list[WordChange]:
        """Rank the words whose neighbors differ most between two models.

        This is a ranking and not a significance test. `wordkin.contrast` tests a difference against chance.

        Args:
            other: The model to compare with.
            topn: The number of words to return.
            limit: Use only this many of the most frequent words that both models have.
            words: Return these words instead, wherever they rank.

        Returns:
            The changes, each with `word`, `score`, `cosine`, `first`, `second`, `rank` and `among`.

        Raises:
            WordkinError: The models share too few words, or none of `words`.
        """
        topn = check_number("topn", topn, int, 1)
        limit = check_number("limit", limit, int, 3)
        with limit_blas_threads():
            return compare_vectors(self, other, topn, limit, words)

    def axis(self, poles: str | Iterable[str | tuple[str, str]], words: str | Iterable[str]) -> Ranking:
        """Project words onto a semantic axis. `wordkin.axis` starts from the corpus, and adds confidence intervals.

        Args:
            poles: Pairs of opposites, such as "she:he,woman:man". The axis points toward the first word of each pair.
            words: The words to project, as a list or separated by commas.

        Returns:
            Each word with its cosine to the axis, highest first.

        Raises:
            WordkinError: The model has none of the pairs, or none of the words.
        """
        return project_onto_axis(self, poles, words)

    def info(self) -> dict[str, Any]:
        """Return the model's size, training record and health metrics, as `wordkin info --json` prints them."""
        sizes = {"words": len(self), "dim": self.dim}
        if self.subwords:
            sizes["ngrams"] = len(self.subwords.matrix)
        metadata = self.get_metadata()
        if "phrases" in metadata:
            metadata["phrases"] = len(metadata["phrases"])
        return {**sizes, **metadata, "health": compute_health_metrics(self)}

    def plot(
        self,
        words: str | Iterable[str],
        path: PathLike | None = None,
        *,
        topn: int = 10,
        projection: Projection = "tsne",
        title: str | None = None,
        seed: int = 1,
        plain: bool = False,
        force: bool = False,
    ) -> Figure:
        """Plot words and their nearest neighbors in two dimensions.

        Args:
            words: One word or several. Each gets a color, which its neighbors share.
            path: A .png, .svg or .pdf file to write.
            topn: The number of neighbors of each word.
            projection: "tsne" or "pca".
            title: The heading. The default describes the model.
            seed: The same seed gives the same layout.
            plain: Select neighbors by cosine alone, and merge no forms.
            force: Replace an existing file even if it is not an image.

        Returns:
            The Matplotlib figure.

        Raises:
            WordkinError: The model has none of the words, or `path` cannot be written.
        """
        check_choice("projection", projection, ("tsne", "pca"))
        topn = check_number("topn", topn, int, 0)
        seed = check_number("seed", seed, int, 0)
        if title is None:
            title = describe_model(self)
        with limit_blas_threads():
            figure = plot_neighbors(self, ensure_list(words), topn, projection, seed, title, plain=plain)
        return save_figure(figure, path, force)

    @expose_options
    def explore(
        self,
        path: PathLike,
        *,
        corpus: PathLike | Iterable[Any] | None = None,
        max_words: int = DEFAULT_MAP_WORDS,
        function_words: bool = False,
        title: str = "Word map",
        seed: int = 1,
        plain: bool = False,
        force: bool = False,
        **settings: Unpack[SourceOptions],
    ) -> None:
        """Write an interactive map of the most frequent words, as one HTML file that works offline.

        Args:
            path: The file to write.
            corpus: Texts to quote for each word and phrase, as any source that `train` accepts.
            max_words: The number of words on the map.
            function_words: Include stop words and numbers.
            title: The heading of the page.
            seed: The same seed gives the same layout.
            plain: Select neighbors by cosine alone, and merge no forms.
            force: Replace an existing file even if it is an input, or not one of wordkin's pages.
            **settings: The options that select texts from `corpus`, such as `field` and `where`.

        Raises:
            WordkinError: An argument is out of range, `corpus` cannot be read, or `path` cannot be written.
        """
        write_explorer(
            self,
            files.expand_path(path),
            corpus,
            settings,
            max_words=check_number("max_words", max_words, int, 1, MAX_MAP_WORDS),
            include_stop_words=function_words,
            title=title,
            seed=check_number("seed", seed, int, 0),
            plain=plain,
            force=force,
        )

    def __repr__(self) -> str:
        return f"<wordkin.{type(self).__name__}: {len(self):,} words, dim {self.dim}>"

    def _repr_html_(self) -> str:
        description = html.escape(repr(self)[1:-1])
        first_words = html.escape(", ".join(word[:30] for word in self.words[:10]))
        return f"<p><b>{description}</b><br>First words: <code>{first_words}</code></p>"


class Model(TrainedVectors, Embeddings):
    """`Embeddings` with the record of their training, as `train` and `load` return them.

    Attributes:
        run: The typed record of the training run, or None for a file that holds only vectors.
        compact: Whether the vectors were loaded from a compact file, and so are quantized.
    """

    def info(self) -> dict[str, Any]:
        """Return the model's size, training record and health metrics, as `wordkin info --json` prints them."""
        return super().info() | ({"compact": True} if self.compact else {})

    @property
    def losses(self) -> list[float]:
        """The mean training loss of each epoch."""
        return [epoch["loss"] for epoch in self.history]

    @property
    def network(self) -> Any:
        """The trained `NeuralCBOW` of a neural model, on the CPU. Other models raise `WordkinError`."""
        if not isinstance(self.weights, NeuralWeights):
            raise WordkinError("Only a neural model has a network. to_torch() gives any model's vectors.")
        predictor: Any = self._predictor
        return predictor.network

    def _get_word2vec_weights(self) -> Word2VecWeights:
        if not isinstance(self.weights, Word2VecWeights):
            methods = format_matching_methods(lambda method: issubclass(method.weights_type, Word2VecWeights))
            raise WordkinError(f"Only a complete model of {methods} has input and output matrices. Use `vectors`.")
        return self.weights

    @property
    def inputs(self) -> np.ndarray:
        """word2vec's input matrix as trained, with a row for each word of the training corpus."""
        weights = self._get_word2vec_weights()
        if self.subwords:  # a word's input is the mean of several rows, and `vectors` holds that mean, centered
            return self.vectors + weights.means[0]
        return make_read_only_view(weights.inputs)

    @property
    def outputs(self) -> np.ndarray:
        """word2vec's output matrix. `inputs[a] @ outputs[b]` is high if word b occurs near word a."""
        return make_read_only_view(self._get_word2vec_weights().outputs)

    @cached_property
    def _predictor(self) -> Predictor:
        if self.run is None or self.weights is None:
            description = "A compact model, or a file that holds only vectors,"
        elif METHODS[self.run.method].supports_prediction:
            return METHODS[self.run.method].build_predictor(self, self.run.settings, self.weights)
        else:
            description = f"A model of {format_option('method', self.run.method)}"
        methods = format_matching_methods(lambda method: method.supports_prediction)
        raise WordkinError(f"{description} cannot predict words. Train with {methods}.")

    def predict(self, query: Text | Iterable[Text], topn: int = 10) -> Ranking | list[Ranking]:
        """Predict the masked word in a text such as "the zoom ___ is sharp".

        Args:
            query: A text or token list in which "___" masks a word, or a list of such queries. A list of words with
                no mask is the context around one. A list of ids with no mask asks for the next id.
            topn: The number of candidates for each mask.

        Returns:
            The most probable words with their probabilities; for several masks or queries, one such list per mask.

        Raises:
            WordkinError: The model cannot predict, or the query has no mask or no known context word.
        """
        check_number("topn", topn, int, 1)
        predictor = self._predictor
        query = self.query_tokenizer.stringify_ids(query)
        items: Any = query if isinstance(query, str) else list(query)
        is_batch = self.query_tokenizer.is_query_batch(items)
        contexts = []
        for text in items if is_batch else [items]:
            tokens = self.query_tokenizer.tokenize_with_masks(text)
            contexts += extract_contexts(predictor, tokens, self.index)
        rankings = predict_top_words(predictor, contexts, self.words, topn)
        return rankings if is_batch or len(rankings) > 1 else rankings[0]

    def plot_loss(self, path: PathLike | None = None, *, title: str | None = None, force: bool = False) -> Figure:
        """Plot the training metrics of each epoch.

        Args:
            path: A .png, .svg or .pdf file to write.
            title: The heading. The default describes the model.
            force: Replace an existing file even if it is not an image.

        Returns:
            The Matplotlib figure.

        Raises:
            WordkinError: The model has no training history, or `path` cannot be written.
        """
        if title is None:
            title = describe_model(self)
        return save_figure(plot_loss_curves(self.history, title), path, force)

    def __repr__(self) -> str:
        if self.run is None:
            return super().__repr__()
        description = super().__repr__().removesuffix(">")
        return f"{description}, {self.run.method} on {self.run.corpus.words:,} words of text>"
