"""gensim's word vector API on wordkin's trainer: `from wordkin.gensim import Word2Vec`. gensim is not required.

It has gensim's module paths, so a program can replace `gensim` with `wordkin.gensim`. docs/from-gensim.md lists the
differences.
"""

from wordkin.gensim import matutils as matutils
from wordkin.gensim import models as models
from wordkin.gensim import utils as utils
from wordkin.gensim.models import *  # noqa: F403
from wordkin.gensim.unsupported import register_unsupported_modules

__version__ = "4.4.0"  # of the gensim API. Libraries such as node2vec select their argument names by it

register_unsupported_modules()
