"""`gensim.models`: its classes, and its submodules, which are the modules of the same names in `wordkin.gensim`."""

import sys

from wordkin.gensim import callbacks, doc2vec, fasttext, keyedvectors, phrases, word2vec
from wordkin.gensim.callbacks import CallbackAny2Vec
from wordkin.gensim.doc2vec import Doc2Vec, TaggedDocument
from wordkin.gensim.fasttext import FastText, load_facebook_model, load_facebook_vectors, save_facebook_model
from wordkin.gensim.keyedvectors import FastTextKeyedVectors, KeyedVectors
from wordkin.gensim.phrases import ENGLISH_CONNECTOR_WORDS, FrozenPhrases, Phraser, Phrases
from wordkin.gensim.sentences import LineSentence, PathLineSentences, Text8Corpus
from wordkin.gensim.vocabulary import RULE_DEFAULT, RULE_DISCARD, RULE_KEEP
from wordkin.gensim.word2vec import FAST_VERSION, Word2Vec

# An import statement finds a submodule in `sys.modules`, so `import wordkin.gensim.models.word2vec` needs no file.
__path__: list[str] = []
for _module in callbacks, doc2vec, fasttext, keyedvectors, phrases, word2vec:
    sys.modules[f"{__name__}.{_module.__name__.rpartition('.')[2]}"] = _module

# `Word2Vec.load` returns a `FastText` for a file with subwords. Its module cannot import the subclass without a cycle.
Word2Vec._fasttext_class = FastText

__all__ = [
    "ENGLISH_CONNECTOR_WORDS",
    "FAST_VERSION",
    "RULE_DEFAULT",
    "RULE_DISCARD",
    "RULE_KEEP",
    "CallbackAny2Vec",
    "Doc2Vec",
    "FastText",
    "FastTextKeyedVectors",
    "FrozenPhrases",
    "KeyedVectors",
    "LineSentence",
    "PathLineSentences",
    "Phraser",
    "Phrases",
    "TaggedDocument",
    "Text8Corpus",
    "Word2Vec",
    "load_facebook_model",
    "load_facebook_vectors",
    "save_facebook_model",
]
