"""Weight decay and step clipping, which keep the rows bounded.

A token's rows decay slightly each time that it is trained, which prevents long runs from overfitting.

The update of an input or of a negative sample sums the gradients of many examples. In repetitive text they all point
the same way and would overshoot, so the update is clipped to `MAX_STEP_NORM`. For the same reason, tokens with
pending updates to the same row divide that norm among them.
"""

from typing import Any

import numpy as np

from wordkin.compute.bits import unlikely
from wordkin.compute.jit import jit_inline

OUTPUT_DECAY_RATIO = 0.3  # the decay of the outputs, relative to that of the inputs
MAX_STEP_NORM = 1.0


@jit_inline
def clip_rate(rate: Any, squared_norm: Any) -> Any:
    """Return `rate`, reduced if necessary so that `rate` times a vector of this `squared_norm` is within the limit."""
    if unlikely(rate * rate * squared_norm > np.float32(MAX_STEP_NORM**2)):
        return np.float32(MAX_STEP_NORM) / np.sqrt(squared_norm)
    return rate
