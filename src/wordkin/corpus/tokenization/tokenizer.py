"""The tokenization settings that a model stores."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal, NoReturn, Self

from wordkin.common.errors import WordkinError, format_option, format_value
from wordkin.common.options import Boundary, CorpusConfig, CorpusOptions, TokenizerFunction
from wordkin.corpus.tokenization.patterns import RULES_VERSION
from wordkin.corpus.tokenization.phrases import PHRASE_DELIMITER, WordPair
from wordkin.corpus.tokenization.redaction import mask_pii
from wordkin.corpus.tokenization.splitter import WordSplitter

# These values are stored in model files. "own" is a custom function. "given" means that the words were tokenized
# elsewhere, by unknown rules.
type TokenizerKind = Literal["words", "whitespace", "own", "given", "ids"]


@dataclass(frozen=True)
class Tokenizer:
    """How one model converts text to tokens.

    Attributes:
        kind: The rules that produced the vocabulary.
        keep_case: Whether the built-in rules preserve case.
        boundary: The unit of text that context windows do not cross.
        phrases: Pairs of words that are joined into one token.
        function: A custom tokenizer. If it is set, it splits all raw text.
        rules_version: The version of the default rules. See `RULES_VERSION`.
        contact_words: The words that are pieces of email addresses or phone numbers. The default rules leave none.
    """

    kind: TokenizerKind = "given"
    keep_case: bool = False
    boundary: Boundary = "document"
    phrases: tuple[WordPair, ...] = ()
    function: TokenizerFunction | None = None
    rules_version: int = RULES_VERSION
    contact_words: frozenset[str] = frozenset()

    @classmethod
    def from_config(cls, config: CorpusConfig) -> Self:
        """Return the tokenizer that `config` selects, without phrases.

        Raises:
            WordkinError: If `config.ids` is combined with an option that applies only to text.
        """
        if config.ids:
            _check_no_text_options(config)
            return cls("ids", keep_case=True)
        if isinstance(config.tokenizer, str):
            return cls(config.tokenizer, config.keep_case, config.boundary)
        return cls("own", config.keep_case, config.boundary, function=config.tokenizer)

    @classmethod
    def from_json(cls, metadata: Mapping[str, Any]) -> Self:
        """Restore a tokenizer from the metadata of a model file. This is the inverse of `to_json`."""
        if "reading" not in metadata:
            return cls()
        settings = metadata["reading"]
        return cls(
            kind=settings["tokenizer"],
            keep_case=settings["keep_case"],
            boundary=settings["boundary"],
            phrases=tuple((first, second) for first, second in metadata["phrases"]),
            function=_raise_missing_tokenizer if settings["tokenizer"] == "own" else None,
            rules_version=metadata.get("token_rules", 1),
            contact_words=frozenset(metadata.get("contact_words", ())),
        )

    def to_json(self) -> dict[str, Any]:
        """Return the tokenizer's entries in the metadata of a model file. `function` is not stored."""
        settings = {"tokenizer": self.kind, "keep_case": self.keep_case, "boundary": self.boundary}
        metadata: dict[str, Any] = {"reading": settings, "phrases": self.phrases}
        if self.rules_version > 1:
            metadata["token_rules"] = self.rules_version
        if self.contact_words:
            metadata["contact_words"] = sorted(self.contact_words)
        return metadata

    def is_contact_word(self, word: str) -> bool:
        """Return whether a word or phrase of the vocabulary is an email address, a phone number or a piece of one."""
        if not self.contact_words.isdisjoint([word, *word.split(PHRASE_DELIMITER)]):
            return True
        if word.isalpha() or (self.kind == "ids" and "@" not in word and not word.startswith("+")):
            return False
        return mask_pii(word) != word

    def to_options(self) -> CorpusOptions:
        """Return the options that tokenize another corpus in the same way."""
        options: CorpusOptions = {"keep_case": self.keep_case, "boundary": self.boundary}
        if self.function:
            options["tokenizer"] = self.function
        elif self.kind == "whitespace":
            options["tokenizer"] = "whitespace"
        elif self.kind == "ids":
            options["ids"] = True
        return options

    def with_function(self, function: TokenizerFunction) -> Self:
        """Return a copy that splits text with the custom tokenizer `function`.

        Raises:
            WordkinError: If `function` is not callable.
        """
        if not callable(function):
            raise WordkinError(
                f"tokenizer must be the function that the model was trained with, not {format_value(function)}."
            )
        kind = "own" if self.kind == "given" else self.kind
        return replace(self, kind=kind, function=function)

    @property
    def splitter(self) -> WordSplitter:
        """The built-in rules for these settings. They preserve case if other rules produced the vocabulary."""
        return WordSplitter(
            whitespace_only=self.kind in ("whitespace", "ids"),
            keep_case=self.keep_case or self.kind in ("own", "given"),
            mark_sentences=self.boundary == "sentence",
            # Another tool's vocabulary may have "l'eau" or an address as a word, and version 1 keeps both.
            rules_version=self.rules_version if self.kind == "words" else 1,
        )


def call_custom_tokenizer(function: TokenizerFunction, text: str) -> list[str]:
    """Return `function(text)` as a list.

    Raises:
        WordkinError: If `function` returns a string, or a value that is not iterable.
    """
    tokens = function(text)
    if isinstance(tokens, str) or not isinstance(tokens, Iterable):
        raise WordkinError(f"The tokenizer returned {format_value(tokens)}. It must return a list of strings.")
    return list(tokens)


def _raise_missing_tokenizer(text: str) -> NoReturn:
    """Replace the custom tokenizer of a loaded model, because the built-in rules would produce other tokens."""
    raise WordkinError(
        "This model was trained with your own tokenizer, and a model file never contains code. In Python, "
        "pass it again with load(path, tokenizer=...), or pass lists of tokens instead of text."
    )


def _check_no_text_options(config: CorpusConfig) -> None:
    if callable(config.tokenizer):
        option = f"A custom {format_option('tokenizer')}"
    elif config.boundary != "document":
        option = format_option("boundary", config.boundary)
    elif config.phrases:
        option = format_option("phrases", True)
    else:
        return
    raise WordkinError(f"{option} is for text, and ids are not tokenized. Remove the option.")
