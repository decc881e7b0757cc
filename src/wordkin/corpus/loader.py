"""Reading of a source into an `EncodedCorpus`."""

import os
import time
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace

from wordkin.common.errors import WordkinError, format_option
from wordkin.common.options import CorpusConfig, TokenizerFunction
from wordkin.common.progress import log_info, show_progress
from wordkin.compute.process_group import SINGLE_PROCESS, ProcessGroup
from wordkin.compute.thread_pool import ThreadPool
from wordkin.corpus.block_encoding import encode_blocks
from wordkin.corpus.contact_words import exclude_words, find_contact_words, record_contact_words
from wordkin.corpus.encoded import CorpusSummary, EncodedCorpus, EncodedText, VocabularyConfig
from wordkin.corpus.id_validation import check_id_sequences
from wordkin.corpus.phrases import find_phrases, join_phrases
from wordkin.corpus.readers.blocks import BlockCallback, TextBlock
from wordkin.corpus.readers.paths import ResolvedSource, describe_source, get_source_paths
from wordkin.corpus.readers.reader import SourceReader
from wordkin.corpus.readers.sequences import IntegerBlock, detect_integer_source
from wordkin.corpus.readers.statistics import ReadStatistics
from wordkin.corpus.tokenization.phrases import WordPair
from wordkin.corpus.tokenization.splitter import SENTENCE_END
from wordkin.corpus.tokenization.tokenizer import Tokenizer, call_custom_tokenizer
from wordkin.corpus.vocabulary import SequenceDigest, apply_vocabulary, get_default_min_count, select_vocabulary
lazy from wordkin.corpus.segments import Labeler, SegmentRecorder

_MAX_RECORDED_FILE_NAMES = 100  # a directory can contain millions of files, and the hash identifies them all


@dataclass(frozen=True)
class InheritedVocabulary:
    """The tokenizer and the word counts of the model that training continues from. All of its words are kept."""

    tokenizer: Tokenizer = field(default_factory=Tokenizer)
    counts: Mapping[str, int] = field(default_factory=dict)


def read_corpus(
    source: ResolvedSource,
    config: CorpusConfig,
    *,
    inherited: InheritedVocabulary | None = None,
    process_group: ProcessGroup = SINGLE_PROCESS,
    threads: int | None = None,
    on_block: BlockCallback | None = None,
    keep_segments: bool = False,
    labeler: Labeler | None = None,
) -> EncodedCorpus:
    """Read `source` once, select its vocabulary, and encode it as word ids.

    Args:
        source: The files or the iterable to read.
        config: The options for reading, tokenization and the vocabulary.
        inherited: The vocabulary of the model that training continues from.
        process_group: The ranks that share the corpus. Each encodes its own shard, and all get the same vocabulary.
        threads: The number of threads, or None for one per core.
        on_block: Called with each block before it is encoded.
        keep_segments: Record the offset and the origin of each segment in `segments`, in a single process only.
            Documents are then split at `config.boundary` before tokenization, so that `on_block` sees one line per
            segment, and the tokenizer and the summary treat each segment as a document. This is for findings, so
            the vocabulary also omits the pieces of contact details.
        labeler: With `keep_segments`, labels the documents. By default a document's label is its file.

    Raises:
        WordkinError: If the source is malformed, has no words, or has no word that reaches `config.min_count`.
    """
    start_time = time.perf_counter()
    inherited = inherited or InheritedVocabulary()
    source, has_integers = detect_integer_source(source)
    source_name = describe_source(source)
    config = replace(config, ids=config.ids or has_integers)
    reader = SourceReader(config, process_group)
    segment_recorder = None
    if keep_segments:
        assert process_group.size == 1, "segments cannot be recorded for a shard"
        segment_recorder = SegmentRecorder(reader, labeler)
        config = replace(config, boundary="document")
    tokenizer = Tokenizer.from_config(config)

    raw_blocks = segment_recorder.iter_blocks(source) if segment_recorder else reader.iter_blocks(source)
    blocks = _BlockStream(raw_blocks, tokenizer.function, on_block)
    with ThreadPool(threads) as thread_pool:
        text = encode_blocks(blocks, tokenizer.splitter, thread_pool, segment_recorder)
    token_count, has_raw_text = map(int, process_group.all_reduce_sum(text.token_count, blocks.has_raw_text))
    if not token_count:
        raise _build_no_words_error(source_name, reader.statistics)
    if config.ids:
        check_id_sequences(text, source_name, is_grouped=bool(config.group_by))
    elif not has_raw_text and not tokenizer.function:  # the source was already tokenized, by unknown rules
        tokenizer = replace(tokenizer, kind=inherited.tokenizer.kind)

    has_default_tokens = tokenizer.kind == "words" and has_raw_text  # the default rules drop contact details
    contact_words = set() if has_default_tokens or config.ids else find_contact_words(text, process_group, threads)
    if keep_segments:
        text = exclude_words(text, contact_words)

    default_min_count = 1 if config.ids else get_default_min_count(token_count)  # every id needs a vector
    min_count = config.min_count or default_min_count
    if inherited.counts or inherited.tokenizer.phrases:
        tokenizer = replace(tokenizer, phrases=inherited.tokenizer.phrases)
    elif config.phrases:
        phrases = _detect_phrases(text, min_count, config.phrase_threshold, process_group, threads)
        tokenizer = replace(tokenizer, phrases=phrases)
    text = join_phrases(text, tokenizer.phrases)

    vocabulary = select_vocabulary(
        text, min_count, process_group, max_vocab=config.max_vocab, inherited_counts=inherited.counts
    )
    tokenizer = record_contact_words(tokenizer, contact_words | inherited.tokenizer.contact_words, vocabulary.words)
    digest = apply_vocabulary(text.ids, vocabulary, process_group)
    corpus = EncodedCorpus(
        words=vocabulary.words,
        counts=vocabulary.counts,
        ids=text.ids,
        tokenizer=tokenizer,
        vocabulary_config=VocabularyConfig(min_count=min_count, max_vocab=config.max_vocab, phrases=config.phrases),
        summary=_build_summary(source, config, reader.statistics, token_count, digest),
        segments=segment_recorder.build_table(text.ids) if segment_recorder else None,
    )
    _log_corpus(corpus, source_name, config.ids, time.perf_counter() - start_time)
    return corpus


def drop_inherited_words(corpus: EncodedCorpus, process_group: ProcessGroup) -> EncodedCorpus:
    """Return `corpus` without the inherited words that are below its `min_count`. Its ids are rewritten in place."""
    # `corpus.counts` are already the totals of all ranks.
    vocabulary = select_vocabulary(corpus, corpus.vocabulary_config.min_count, SINGLE_PROCESS)
    digest = apply_vocabulary(corpus.ids, vocabulary, process_group)
    summary = replace(corpus.summary, sha256=digest.sha256)
    return replace(corpus, words=vocabulary.words, counts=vocabulary.counts, summary=summary)


class _BlockStream:
    """Passes each block to the `on_block` callback and through the custom tokenizer, with a progress indicator.

    Attributes:
        has_raw_text: Whether any block so far was text, as opposed to tokens or integers.
    """

    def __init__(
        self,
        blocks: Iterable[TextBlock | IntegerBlock],
        custom_tokenizer: TokenizerFunction | None,
        on_block: BlockCallback | None,
    ) -> None:
        self.has_raw_text = False
        self._blocks = blocks
        self._custom_tokenizer = custom_tokenizer
        self._on_block = on_block

    def __iter__(self) -> Iterator[TextBlock | IntegerBlock]:
        with show_progress("Reading"):
            for block in self._blocks:
                if self._on_block:
                    self._on_block(block.to_text_block() if isinstance(block, IntegerBlock) else block)
                if isinstance(block.content, str):
                    self.has_raw_text = True
                    if self._custom_tokenizer:
                        block = TextBlock(block.source, _tokenize_lines(self._custom_tokenizer, block.content))
                yield block


def _tokenize_lines(custom_tokenizer: TokenizerFunction, text: str) -> list[str]:
    """Return the tokens of each line of `text`, with `SENTENCE_END` for each newline."""
    tokens: list[str] = []
    for line in text.split("\n"):
        if line:
            tokens += call_custom_tokenizer(custom_tokenizer, line)
        tokens.append(SENTENCE_END)
    return tokens[:-1]


def _detect_phrases(
    text: EncodedText, min_count: int, threshold: float, process_group: ProcessGroup, threads: int | None
) -> tuple[WordPair, ...]:
    frequent_words = select_vocabulary(text, min_count, process_group)
    with ThreadPool(threads) as thread_pool:
        phrases = find_phrases(text, frequent_words, min_count, threshold, process_group, thread_pool)
    log_info(f"Found {len(phrases):,} phrases.")
    return tuple(phrases)


def _build_no_words_error(source_name: str, statistics: ReadStatistics) -> WordkinError:
    if statistics.unmatched_count:
        cause = f"no record matches {format_option('where')}"
    elif statistics.empty_count:
        cause = "the text of every record is empty"
    elif statistics.skipped_files:
        cause = f"its files were skipped {next(iter(statistics.skipped_files))}"
    else:
        cause = "it is empty, or contains only punctuation"
    return WordkinError(f"There are no words in {source_name}: {cause}. Check the file and the options.")


def _build_summary(
    source: ResolvedSource, config: CorpusConfig, statistics: ReadStatistics, token_count: int, digest: SequenceDigest
) -> CorpusSummary:
    paths = get_source_paths(source)
    return CorpusSummary(
        words=token_count,
        documents=digest.segment_count,
        unit="sentence" if config.boundary == "sentence" else "document",
        fields=tuple(statistics.fields),
        where=config.where,
        without_text=statistics.empty_count,
        broken=statistics.malformed_count,
        files=len(paths),
        sources=tuple(os.path.basename(path) for path in paths[:_MAX_RECORDED_FILE_NAMES] if path != "-"),
        sha256=digest.sha256,
    )


def _log_corpus(corpus: EncodedCorpus, source_name: str, has_ids: bool, elapsed_seconds: float) -> None:
    summary = corpus.summary
    token_noun = "ids" if has_ids else "words"
    segment_noun = "sequences" if has_ids else f"{summary.unit}s"
    log_info(
        f"Read {summary.words:,} {token_noun} in {summary.documents:,} {segment_noun} from {source_name} "
        f"in {elapsed_seconds:.1f} s; the vocabulary has {len(corpus.words):,} "
        f"({format_option('min_count', corpus.vocabulary_config.min_count)})."
    )
