"""The word lists of aspect analysis: English seeds of polarity, and grammatical words of several languages."""


def _split_words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Words that have one polarity in any domain. "Short", "cheap" and "loud" do not, so they are left to be learned.
POSITIVE_SEEDS = _split_words("""
    good great excellent amazing awesome fantastic wonderful perfect perfectly superb outstanding terrific fabulous
    best nice nicely love loves loved enjoy enjoyed happy pleased satisfied impressed impressive recommend recommended
    beautiful lovely pleasant easy easily comfortable reliable sturdy solid durable convenient helpful friendly
    reasonable affordable worth favorite fine fast quick delicious fresh clear smooth useful exceptional incredible
    flawlessly glad bargain fun cool decent handy
    """)
NEGATIVE_SEEDS = _split_words("""
    bad poor poorly terrible horrible awful worst worse lousy mediocre useless worthless junk garbage crap sucks
    hate hated disappointed disappointing disappointment annoying frustrating unhappy unfortunately waste wasted
    broke broken defective faulty failed fails died stopped flimsy unreliable uncomfortable difficult slow rude
    overpriced problem problems issue issues complaint flaw drawback wrong returned refund avoid lacks lacking weak
    ugly dirty bland unusable unacceptable impossible confusing trouble damaged missing
    """)
# Words that say neither. They anchor the zero of the scale, so that other nouns and verbs do not get a polarity.
NEUTRAL_SEEDS = _split_words("""
    time day week year people man woman wife son friend home house room table car city place area side part number
    product item unit model brand box order company store size color price quality service design sound food water
    use used using make made take took go went come came put see say said think know buy bought need want look open
    first second two three left right top front back black white small large new old different
    """)

NEGATIONS = _split_words("""
    not no never none nothing neither nor without hardly barely cannot n't dont doesnt didnt isnt wasnt cant wont
    nicht kein keine keinen nie pas jamais aucun nunca não non niet geen не нет ни 不 没 没有 不是 不太 不够
    """)
# Soon after a negation, these words cancel it: "not only good", "can't beat the price", "couldn't be happier".
NEGATION_CANCELERS = _split_words("only beat happier better wait believe regret doubt")
NEUTRAL_NEGATIONS = _split_words("without should supposed")  # unlike "not", they are no complaint by themselves
# What follows is wished for, and so is not the case: "should be sturdy", "I wish it were easy".
COUNTERFACTUALS = _split_words("wish should supposed hoping hoped")
MODAL_VERBS = _split_words("could would should")  # with "better", as in "could be better", they are a complaint
# A passage with one of these may not state its writer's opinion, so it is a poor quote.
HEDGE_WORDS = _split_words("if unless whether saying say said mean thought maybe guess wish might would when why some")
CONDITIONAL_WORDS = _split_words("if unless whether")

CONTRAST_WORDS = _split_words("""
    but however although though whereas except yet aber jedoch obwohl mais cependant pero aunque mas porém però maar
    но однако хотя
    """)
UNSPACED_CONTRAST_WORDS = _split_words("但 不过 可是 然而 只是 就是 しかし")

# A review calls its product "this camera" or "my guitar", and an aspect of it "the battery".
PRODUCT_DETERMINERS = _split_words("""
    this these my your a an another new dieser diese dieses diesen mein meine ce cet cette ces mon este esta estos
    questo questa deze dit этот эта эти 这 这个 这家 这款 这本 本 该 这种 买
    """)
ASPECT_DETERMINERS = _split_words("the its their")
# Words that follow a subject and introduce a judgment of it: linking verbs, and in Chinese adverbs of degree.
PREDICATE_MARKERS = _split_words("""
    is was are were isn't wasn't aren't seems seem feels feel looks works lasts
    ist sind war waren est sont était es son está è sono é são zijn очень は
    很 非常 太 挺 比较 不错 一般 很好 很差 还可以 还不错 很不错 也很 特别 超级 有点
    """)
# "Battery life" and "frame rate" are aspects, but their last words alone are none.
DEPENDENT_NOUNS = _split_words("life rate level")
# Words that occur where an aspect does, but that name none.
GENERIC_WORDS = _split_words("""
    thing time way day week month year problem issue reason review reviewer star product item unit model part side end
    rest result difference fact point lot bit people person job purchase amazon one two case idea downside con pro
    bottom top front back left right line answer question choice option version experience deal stuff original complaint
    definitely thanks thank 感觉 觉得 总体 整体 东西 真的 真是 实在 确实
    """)
