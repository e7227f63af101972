"""Arabic sentiment analysis.

>>> import mashair
>>> mashair.Classifier.builtin().predict("الخدمة ممتازة").label
'positive'
"""

import importlib
from types import ModuleType
from typing import TYPE_CHECKING

from ._classifier import Classifier, Topics
from ._jobs import Student, agreement, cross_validate, satisfaction, teach, train, train_topics
from ._native import VERSION, Khoja, Light10
from ._predictions import Explanation, Opinion, Opinions, Prediction, Predictions, Word
from ._results import Error, Note, Record, Report
from ._text import Analyzer, Token, normalize, tokenize

__version__ = VERSION
__all__ = [
    "Analyzer",
    "Classifier",
    "Error",
    "Explanation",
    "Khoja",
    "Light10",
    "Note",
    "Opinion",
    "Opinions",
    "Prediction",
    "Predictions",
    "Record",
    "Report",
    "Student",
    "Token",
    "Topics",
    "Word",
    "agreement",
    "cross_validate",
    "normalize",
    "satisfaction",
    "teach",
    "tokenize",
    "train",
    "train_topics",
]

if TYPE_CHECKING:
    from . import sklearn as sklearn
else:

    def __getattr__(name: str) -> ModuleType:
        # scikit-learn is optional, and takes a second to import.
        if name == "sklearn":
            return importlib.import_module(".sklearn", __name__)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
