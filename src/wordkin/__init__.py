"""Word vectors from your own text.

>>> model = wordkin.train("reviews.json.gz")
>>> model.most_similar("camera")
"""

from typing import TYPE_CHECKING, Any

from wordkin.api.analysis import axis, contrast
from wordkin.api.classification import classify
from wordkin.api.corpus import cooccurrence, vocabulary
from wordkin.api.evaluation import stability
from wordkin.api.loading import load
from wordkin.api.reports import report
from wordkin.api.training import train
from wordkin.common.errors import SaveError, UnknownWordError, WordkinError, WordkinWarning, import_optional
from wordkin.common.version import VERSION
from wordkin.model import Embeddings, Model
from wordkin.training.callbacks import EpochEnd
lazy from wordkin.analysis.search import SearchIndex, load_index

if TYPE_CHECKING:
    from wordkin.training.neural.network import NeuralCBOW as NeuralCBOW

__version__ = VERSION
__all__ = [
    "Embeddings",
    "EpochEnd",
    "Model",
    "SaveError",
    "SearchIndex",
    "UnknownWordError",
    "WordkinError",
    "WordkinWarning",
    "axis",
    "classify",
    "contrast",
    "cooccurrence",
    "load",
    "load_index",
    "report",
    "stability",
    "train",
    "vocabulary",
]


def __getattr__(name: str) -> Any:
    """Provide `NeuralCBOW` on demand. Unlike a lazy import, this can say how to install PyTorch."""
    if name != "NeuralCBOW":
        raise AttributeError(f"module 'wordkin' has no attribute {name!r}")
    import_optional("torch", name, "torch")
    return import_optional("wordkin.training.neural.network", name, "torch").NeuralCBOW
