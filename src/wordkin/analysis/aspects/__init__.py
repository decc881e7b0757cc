"""What reviews discuss, and whether they praise it or complain of it."""

from wordkin.analysis.aspects.dictionary import Terms
from wordkin.analysis.aspects.pipeline import AspectRequest, analyze_documents
from wordkin.analysis.aspects.results import Aspect, AspectAnalysis, AspectColumns
from wordkin.analysis.aspects.valence import score_texts

__all__ = ["Aspect", "AspectAnalysis", "AspectColumns", "AspectRequest", "Terms", "analyze_documents", "score_texts"]
