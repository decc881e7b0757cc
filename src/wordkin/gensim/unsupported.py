"""The modules and classes of gensim that wordkin does not have, each with an alternative.

Importing such a module succeeds, because many programs import more than they use. Accessing one of its names raises.
"""

import sys
from collections.abc import Callable
from types import ModuleType
from typing import NoReturn

from wordkin.gensim.errors import UnsupportedImportError

_PACKAGE = "wordkin.gensim"
_DOWNLOADS = "Download the file yourself, and open it with KeyedVectors.load_word2vec_format or Text8Corpus."
_TOPICS = "Use Model.themes in wordkin, or LatentDirichletAllocation, NMF or TruncatedSVD in scikit-learn."
_TERM_WEIGHTS = "Use CountVectorizer or TfidfVectorizer in scikit-learn."
_SEARCH = "Use Model.search in wordkin for texts, and KeyedVectors.most_similar for words."
_PREPROCESSING = "Use utils.simple_preprocess, ENGLISH_STOP_WORDS in scikit-learn, or the stemmers of PyStemmer."
_WIKIPEDIA = "Extract the text with wikiextractor, and read it with LineSentence."
_ALIGNMENT = "Use scipy.linalg.orthogonal_procrustes on the vectors of word pairs."

# Each module, with its alternative and its names. The parent package exports the same names.
_MODULES = {
    "downloader": (_DOWNLOADS, "load info"),
    "corpora": (_TERM_WEIGHTS, "MmCorpus HashDictionary TextCorpus BleiCorpus SvmLightCorpus"),
    "corpora.dictionary": (_TERM_WEIGHTS, "Dictionary"),
    "corpora.wikicorpus": (_WIKIPEDIA, "WikiCorpus"),
    "similarities": (_SEARCH, "WordEmbeddingSimilarityIndex SparseTermSimilarityMatrix"),
    "similarities.docsim": (
        _SEARCH,
        "Similarity MatrixSimilarity SparseMatrixSimilarity SoftCosineSimilarity WmdSimilarity",
    ),
    "similarities.annoy": (_SEARCH, "AnnoyIndexer"),
    "parsing": (_PREPROCESSING, ""),
    "parsing.porter": (_PREPROCESSING, "PorterStemmer"),
    "parsing.preprocessing": (
        _PREPROCESSING,
        "STOPWORDS DEFAULT_FILTERS preprocess_string preprocess_documents remove_stopwords stem_text strip_tags "
        "strip_punctuation strip_short strip_numeric strip_non_alphanum strip_multiple_whitespaces split_alphanum",
    ),
    "models.ldamodel": (_TOPICS, "LdaModel"),
    "models.ldamulticore": (_TOPICS, "LdaMulticore"),
    "models.ldaseqmodel": (_TOPICS, "LdaSeqModel"),
    "models.ensemblelda": (_TOPICS, "EnsembleLda"),
    "models.atmodel": (_TOPICS, "AuthorTopicModel"),
    "models.hdpmodel": (_TOPICS, "HdpModel"),
    "models.lsimodel": (_TOPICS, "LsiModel"),
    "models.nmf": (_TOPICS, "Nmf"),
    "models.rpmodel": (_TOPICS, "RpModel"),
    "models.coherencemodel": (_TOPICS, "CoherenceModel"),
    "models.tfidfmodel": (_TERM_WEIGHTS, "TfidfModel"),
    "models.logentropy_model": (_TERM_WEIGHTS, "LogEntropyModel"),
    "models.bm25model": (_SEARCH, "OkapiBM25Model"),
    "models.translation_matrix": (_ALIGNMENT, "TranslationMatrix"),
}


def _make_attribute_hook(module_path: str) -> Callable[[str], NoReturn]:
    """Return the `__getattr__` of a module. Tools probe modules for arbitrary names, so only gensim's are refused."""

    def reject_attribute(name: str) -> NoReturn:
        for path, (hint, names) in _MODULES.items():
            if module_path in (path, path.rpartition(".")[0]) and name in names.split():
                raise UnsupportedImportError(f"wordkin has no equivalent of gensim.{module_path}.{name}. {hint}")
        raise AttributeError(f"module '{_PACKAGE}.{module_path}' has no attribute {name!r}")

    return reject_attribute


def register_unsupported_modules() -> None:
    """Create the modules, so that import statements find them. `wordkin.gensim.models` must have been imported."""
    for path in _MODULES:
        module = ModuleType(f"{_PACKAGE}.{path}")
        vars(module).update(__path__=[], __getattr__=_make_attribute_hook(path))
        sys.modules[module.__name__] = module
        parent_name, _, name = module.__name__.rpartition(".")
        setattr(sys.modules[parent_name], name, module)
    vars(sys.modules[f"{_PACKAGE}.models"])["__getattr__"] = _make_attribute_hook("models")
