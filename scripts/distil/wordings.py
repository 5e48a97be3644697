"""The words that variants.py puts into labelled texts. A language model wrote these lists."""


def _options(text: str) -> list[str]:
    return text.split(", ")


# The word that opens an EDU and that EDU's relation, and what may stand for the word.
SYNONYMS = {
    ("if", "contingency-condition"): _options(
        "provided that, provided, providing, providing that, only if, as long as, "
        "so long as, in case, assuming, assuming that, supposing, on condition that, "
        "in the event that, unless, except if, if and only if"
    ),
    ("because", "causal-cause"): _options(
        "since, as, given that, only because, seeing that"
    ),
    ("although", "adversative-concession"): _options(
        "even though, though, even if, despite the fact that"
    ),
    ("to", "purpose-goal"): _options(
        "in order to, so as to, in order not to, so as not to"
    ),
    ("when", "context-circumstance"): _options(
        "once, as soon as, after, before, while"
    ),
}
# A form of "say", and what denies the report that follows it.
DENYING_VERBS = {
    "said": _options("denied, doubted, disputed, did not say, never said"),
    "says": _options("denies, doubts, disputes, does not say"),
    "say": _options("deny, doubt, dispute, do not say"),
}

# A sentence that opens with one of these is a statement, and can lose its capital.
OPENERS = _options(
    "A, All, An, Both, Each, Every, He, Her, His, I, It, Its, Many, Most, My, Our, She, "
    "Some, The, Their, There, These, They, This, Those, We, You, Your"
)

NAMES = _options(
    "Amara, Okafor, Lindqvist, Mrs Adeyemi, Dr Rao, Tomás Herrera, Mei Tanaka, "
    "Councillor Whitlock, Sergeant Novak, Priya Nair, Jonas van der Berg, Aunt Ruth, "
    'Margaret "Peg" Sullivan, Leon “Red” Kowalski, Professor Ingrid Holm'
)
NOUN_PHRASES = _options(
    "the driver, a neighbour, an engineer, her brother, the old man, a senior official, "
    "one of the nurses, the head of the union, a spokeswoman for the airline, "
    "a man in a grey coat, the company's lawyer, an employee of the bank, two witnesses, "
    "the youngest of the three sisters, a farmer from the next valley, several teachers, "
    "the minister of transport, an elderly passenger, the team's coach, a local historian"
)
PRONOUNS = _options("he, she, they, we, I")
RELATIVE_CLAUSES = _options(
    "who lives nearby, who asked not to be named, who had worked there for years, "
    "who was on duty that night, who led the inquiry, whose house overlooks the square"
)

# These verbs take a quotation, or a clause with "that".
SAYING_VERBS = _options(
    "said, added, admitted, agreed, announced, answered, argued, boasted, cautioned, "
    "claimed, commented, complained, conceded, concluded, confessed, confirmed, declared, "
    "exclaimed, explained, grumbled, insisted, joked, lamented, maintained, mumbled, "
    "murmured, muttered, noted, objected, observed, predicted, promised, protested, "
    "reasoned, recalled, remarked, repeated, replied, reported, responded, retorted, "
    "shouted, stated, stressed, suggested, testified, vowed, warned, whispered, wrote, "
    "yelled"
)
# These take only a quotation.
QUOTING_VERBS = _options(
    "barked, began, called, continued, cried, gasped, groaned, growled, hissed, "
    "interrupted, laughed, pleaded, quipped, roared, sighed, snapped, sobbed, stammered, "
    "tweeted, urged"
)

# In the passive, the subject of these verbs is the listener.
TELLING_VERBS = _options(
    "told, warned, informed, assured, advised, reminded, notified, promised, taught"
)
LISTENERS = _options(
    "Passengers were, Parents have been, The tenants were, Staff are being, We were, "
    "I was, She had been, He was, The jury was, Okafor was, Mei Tanaka has been, "
    "The committee was, Customers will be, Her brother was"
)

# A verb's plain form, and its past.
DENIABLE_VERBS = {
    "admit": "admitted",
    "argue": "argued",
    "believe": "believed",
    "claim": "claimed",
    "confirm": "confirmed",
    "promise": "promised",
    "report": "reported",
    "say": "said",
    "state": "stated",
    "suggest": "suggested",
    "think": "thought",
    "write": "wrote",
}
DENIALS = [
    "<source>{source}</source> never <cue>{past}</cue>",
    "<source>{source}</source> never once <cue>{past}</cue>",
    "<source>{source}</source> would never <cue>{plain}</cue>",
    "<source>{source}</source> did not <cue>{plain}</cue>",
    "<source>{source}</source> didn't <cue>{plain}</cue>",
    "<source>{source}</source> could not <cue>{plain}</cue>",
    "at no point did <source>{source}</source> <cue>{plain}</cue>",
    "<source>nobody</source> <cue>{past}</cue>",
    "<source>nobody at the meeting</source> <cue>{past}</cue>",
    "<source>no one</source> ever <cue>{past}</cue>",
    "<source>none of the witnesses</source> <cue>{past}</cue>",
    "<source>neither {source} nor {other}</source> <cue>{past}</cue>",
]

# "Due to" is here three times, since it is the one that teachers miss.
CAUSE_MARKERS = _options(
    "due to, due to, due to, owing to, because of, on account of, as a result of"
)
CAUSES = _options(
    "a shortage of staff, heavy snow, an error in the records, rising costs, the strike, "
    "a change in the law, poor planning, high demand, a technical fault, illness, its age, "
    "lack of funds, the drought of that year, unforeseen circumstances, safety concerns, "
    "a misunderstanding, their size, pressure from the public, a delay at the border"
)
EXCEPTIONS = _options(
    "<marker>except when</marker> the office is closed, "
    "<marker>except when</marker> it is raining, "
    "<marker>except where</marker> the law requires otherwise, "
    "<marker>except where</marker> a sign forbids it, "
    "<marker>except if</marker> both sides agree, "
    "<marker>except if</marker> there is an emergency, "
    "<marker>except as</marker> provided in section 4, "
    "<marker>except as</marker> this agreement permits, "
    "<marker>except as</marker> noted below, "
    "<marker>except that</marker> children need a guardian, "
    "<marker>except that</marker> no fee is charged on Sundays, "
    "<marker>except to the extent that</marker> a court decides otherwise, "
    "<marker>except insofar as</marker> the rules say otherwise"
)
