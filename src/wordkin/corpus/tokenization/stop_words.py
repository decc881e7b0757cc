"""Stop words, which make poor phrases and labels, and clutter a map.

English has a built-in list, because the public lists contain words such as "computer" and "problem". Other languages
use the lists of Stopwords ISO, without the content words that the lists of the most widely used languages contain.
"""

import re
import statistics
import unicodedata
from collections.abc import Callable, Sequence
from functools import cache

lazy import stopwordsiso

_TOP_WORD_COUNT = 100  # in prose, 60 to 95 of this many most frequent words are stop words
# A language is detected if its list adds this many of the top words. An unrelated list adds up to about 5.
_MIN_LIST_MATCHES = 12
_MIN_VOCAB_SIZE_FOR_INFERENCE = 1000  # in a smaller vocabulary, many of the top words are content words
# Stop words are inferred only if the median length of this many top words is at most `_MAX_MEDIAN_LENGTH`.
_MEDIAN_WORD_COUNT = 20
_MAX_MEDIAN_LENGTH = 3
_MAX_INFERRED_LENGTH = 4
_HAN_CHARACTER = re.compile("[\u3400-\u9fff]")
# Japanese particles and inflections, and elided words such as French "l'".
_PARTICLE = re.compile("[\u3041-\u309f]{1,3}|[a-zA-Z]+'")

ENGLISH_STOP_WORDS = frozenset(
    """
    a an the this that these those some any no each every either neither both all another other others such same
    much many more most few less least several enough own
    i me my mine myself we us our ours ourselves you your yours yourself yourselves he him his himself
    she her hers herself it its itself they them their theirs themselves one ones
    who whom whose which what whatever whoever whichever when whenever where wherever why how
    someone somebody something anyone anybody anything everyone everybody everything nobody nothing none
    be am is are was were been being have has had having do does did doing done get gets got
    can cannot could may might must shall should will would
    i'm i've i'd i'll we're we've we'd we'll you're you've you'd you'll he's he'd he'll she's she'd she'll
    it's it'll they're they've they'd they'll that's there's here's what's who's let's
    isn't aren't wasn't weren't haven't hasn't hadn't don't doesn't didn't can't couldn't won't wouldn't shouldn't
    b c d e f g h j k l m n o p q r s t u v w x y z n't ll re ve don doesn didn isn wasn
    about above across after against along among around as at before behind below beside besides between beyond by
    despite down during except for from in inside into like near of off on onto out outside over per since than
    through throughout till to toward towards under until up upon via with within without
    and but or nor so yet if unless because although though while whereas whether
    not yes also again already always almost even ever here there just never now often once only quite rather really
    still then too very well however therefore thus else instead etc
    """.split()  # noqa: SIM905 - grouped by word class
)

_LISTED_CONTENT_WORDS = {
    "de": """
        beispiel bekannt besser besten ehrlich ende ernst gott gut gute guter gutes hoch jahr jahre jahren klein kleine
        kleinen kleiner kleines kurz lang leicht mann mensch menschen mittel morgen neue neuen offen ordnung sache satt
        schlecht schluss startseite suche tag tage tagen teil uhr zeit
        """,
    "es": """
        acuerdo buen buena buenas bueno buenos cosas cuenta día días dia dias ejemplo empleo estado estados general
        grandes horas largo lugar mal mejor momento nueva nuevas nuevo nuevos pais peor tiempo trabajar trabajo valor
        """,
    "fr": """
        bas beau bon cher chers chère chères droite début effet essai force gens haut mince mine naturel naturelle
        nouveau nouveaux ouvert ouverte parole personnes pire pièce plein rare retour sujet valeur voie état
        """,
    "it": """
        anni anno attesa bravo buono città comprare consiglio cortesia esempio fine forza futuro gente giorni giorno
        grande gruppo lavoro luogo lungo male mesi mondo nome nuovi nuovo paese piedi posto registrazione tempo titolo
        uomo vita
        """,
    "pt": """
        ano anos apoio boa boas bom bons caminho conselho corrente desligado dia estado exemplo falta grande grandes
        grupo hora horas ligado local lugar meses noite nome nova novas novo novos nível número obra pessoas ponto
        pontos posição povo questão sistema tempo trabalhar trabalho valor viagem área
        """,
    "ru": """
        белый большой важная важное важные важный вернуться вечер взгляд вид вода война вопрос времени время главный
        глаз год года году голова голос город далекий дверь дело день деньги дом дорога друг думать душа ждать жена
        женщина жизнь жить земля имя книга комната конец лежать лицо любить люди маленький мать машина место минута мир
        мира москва найти народ новый нога ночь окно ответить отец писать плечо пол получить помнить правда прекрасно
        путь работа работать ребенок решить россия рука русский свет сидеть сила слово случай смотреть советский старый
        стол сторона стоять страна товарищ улица утро хороший хорошо час часть человек
        """,
}


def is_content_word(word: str, stop_words: frozenset[str] = ENGLISH_STOP_WORDS) -> bool:
    """Return whether `word` contains a letter and is not in `stop_words`."""
    return word.lower() not in stop_words and any(character.isalpha() for character in word)


def build_content_word_filter(vocabulary: Sequence[str]) -> Callable[[str], bool]:
    """Return a predicate like `is_content_word` for the languages of `vocabulary`, which also accepts emoji.

    Args:
        vocabulary: Words in order of descending frequency.
    """
    top_words = [word.lower() for word in vocabulary[:_TOP_WORD_COUNT]]
    stop_words = ENGLISH_STOP_WORDS.union(*map(_get_stop_words, detect_languages(top_words)))  # English is in any text
    lists_are_incomplete = len(stop_words.intersection(top_words)) < _TOP_WORD_COUNT / 2
    if lists_are_incomplete and len(vocabulary) >= _MIN_VOCAB_SIZE_FOR_INFERENCE:
        stop_words |= _infer_stop_words(top_words).difference(*map(str.split, _LISTED_CONTENT_WORDS.values()))

    def is_content(word: str) -> bool:
        return _is_emoji(word) or (is_content_word(word, stop_words) and not _PARTICLE.fullmatch(word))

    return is_content


def detect_languages(vocabulary: Sequence[str]) -> list[str]:
    """Return the ISO 639-1 codes of the languages whose stop words are among the top words, best match first.

    Args:
        vocabulary: Words in order of descending frequency.
    """
    candidates = ["en", *sorted(stopwordsiso.langs() - {"en"})]
    unmatched_words = {word.lower() for word in vocabulary[:_TOP_WORD_COUNT]}
    languages: list[str] = []
    while True:
        language = max(candidates, key=lambda language: len(_get_stop_words(language) & unmatched_words))
        matched_words = _get_stop_words(language) & unmatched_words
        if len(matched_words) < _MIN_LIST_MATCHES:
            return languages
        languages.append(language)
        unmatched_words -= matched_words


@cache
def _get_stop_words(language: str) -> frozenset[str]:
    if language == "en":
        return ENGLISH_STOP_WORDS
    return frozenset(stopwordsiso.stopwords(language)).difference(_LISTED_CONTENT_WORDS.get(language, "").split())


def _is_emoji(word: str) -> bool:
    return bool(word) and unicodedata.category(word[0]) == "So"


def _infer_stop_words(top_words: list[str]) -> set[str]:
    """Return the words that are both frequent and short, for a language that has no adequate list."""
    median_length = statistics.median(map(_get_length_in_letters, top_words[:_MEDIAN_WORD_COUNT]))
    if median_length > _MAX_MEDIAN_LENGTH:  # the corpus is not prose, or its stop words were removed
        return set()
    return {
        word
        for word in top_words
        if _get_length_in_letters(word) <= _MAX_INFERRED_LENGTH and not any(map(str.isdigit, word))
    }


def _get_length_in_letters(word: str) -> int:
    """Return the length of `word`, counting a Chinese character as three letters, which carry as much information."""
    return len(word) + 2 * len(_HAN_CHARACTER.findall(word))
