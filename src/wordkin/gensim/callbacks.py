"""The base class of training callbacks."""

from typing import Any


class CallbackAny2Vec:
    """Subclass this, override any of the methods, and pass an instance in `callbacks`.

    A callback may read the model but must not change `alpha`, `min_alpha` or the vectors between epochs. An
    exception stops training, and the model keeps the result of the completed epochs.
    """

    def on_train_begin(self, model: Any) -> None:
        """Run once, before the first epoch.

        Args:
            model: The `Word2Vec` or `FastText` that is about to be trained.
        """

    def on_epoch_begin(self, model: Any) -> None:
        """Run before each epoch.

        Args:
            model: The model, with the vectors and the loss of the previous epoch.
        """

    def on_epoch_end(self, model: Any) -> None:
        """Run after each epoch.

        Args:
            model: The model, with the vectors and the cumulative loss after this epoch.
        """

    def on_train_end(self, model: Any) -> None:
        """Run once, after the last epoch.

        Args:
            model: The trained model.
        """
