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

# The parts that people's names and descriptions are put together from.
TITLES = _options(
    "Mr, Mrs, Ms, Dr, Mr., Mrs., Dr., Professor, Councillor, Sergeant, Aunt, Captain, "
    "Judge, Senator, Father, Chief Inspector"
)
FIRST_NAMES = _options(
    "Amara, Tomás, Mei, Priya, Jonas, Ruth, Margaret, Leon, Ingrid, Omar, Grace, Will, "
    "Hannah, Kwame, Sofia, Ivan, Yusuf, Elena, Mark, Noor, Peter, Lucy, Chen, Rosa, Jack, "
    "Fatima, George, Aiko, Sam, Beth, Carlos, Molly, Henry, Zainab, Luca, Kelly"
)
NICKNAMES = _options("Peg, Red, Skip, Dusty, Doc, Little Joe, Bunny, Chip, Lou, Ace")
LAST_NAMES = _options(
    "Okafor, Lindqvist, Adeyemi, Rao, Herrera, Tanaka, Whitlock, Novak, Nair, Sullivan, "
    "van der Berg, Kowalski, Holm, O'Connell, Smith, Baker, Nguyen, Haddad, Moreau, Cohen, "
    "de Souza, Price, Petrov, Park, Lloyd-Evans, McBride, Ali, Rossi, Young, von Arnim"
)
DETERMINERS = _options("the, the, the, a, a, one, another, her, his, their, the firm's")
ADJECTIVES = _options(
    "senior, elderly, old, young, local, retired, former, angry, tired, new, second, "
    "chief, injured, friendly, unnamed, 52-year-old, 19-year-old, visibly shaken, Swedish"
)
PEOPLE = _options(
    "driver, neighbour, engineer, brother, man, official, nurse, spokeswoman, lawyer, "
    "employee, witness, sister, farmer, teacher, minister, passenger, coach, historian, "
    "woman, boy, girl, doctor, manager, clerk, pilot, resident, student, judge, officer, "
    "landlord, customer, analyst, mother, shopkeeper, guard, scientist, editor, tourist, "
    "police officer, bus conductor, union leader, project manager, friend, captain, cook"
)
DESCRIPTIONS = _options(
    "of the bank, for the airline, in a grey coat, from the next valley, at the clinic, "
    "on the night shift, from Leeds, at the University of Oslo, with the coast guard, "
    "of the club, in the front row, from the ministry of transport, at the scene"
)
GROUPS = _options(
    "passengers, parents, the tenants, staff, two witnesses, several teachers, customers, "
    "the police, residents, the organisers, investors, both drivers, most of the crew, "
    "the children, scientists at the institute, some of her colleagues, the voters"
)
BODIES = _options(
    "the committee, the jury, the company, the court, the council, the hospital, "
    "one of the nurses, the head of the union, the youngest of the three sisters, "
    "the Department of Health, the family, the agency, the board of the museum"
)
PRONOUNS = _options("he, she, they, we, I")
RELATIVE_CLAUSES = _options(
    "who lives nearby, who asked not to be named, who had worked there for years, "
    "who was on duty that night, who led the inquiry, whose house overlooks the square, "
    "who retired in May, who saw it all, whose car was stolen, who had just arrived, "
    "who chairs the panel, who wrote the report, who has no children, who did not attend"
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
    "tweeted, urged, babbled, beamed, bellowed, blurted, breathed, chirped, coaxed, "
    "croaked, drawled, fumed, giggled, grinned, grunted, howled, huffed, jeered, moaned, "
    "mused, panted, purred, rasped, scoffed, screamed, shrieked, smiled, snarled, sneered, "
    "sniffed, snorted, spat, squealed, teased, thundered, ventured, wailed, wept, wheezed"
)

# In the passive, the subject of these verbs is the listener.
TELLING_VERBS = _options(
    "told, warned, informed, assured, advised, reminded, notified, promised, taught"
)
# A listener who is one person or body, or else a group, and the words before the verb.
PASSIVE_FORMS = _options("was, was, was, has been, had been, is being, was later")
PLURAL_PASSIVE_FORMS = _options("were, were, have been, had been, are, were repeatedly")
PRONOUN_LISTENERS = _options(
    "we were, I was, she had been, he was, they have been, you are"
)
# What may follow the verb, and names no speaker.
TIMES_AND_MEANS = _options(
    "yesterday, on Friday, last month, by post, by phone, in writing, at the gate, by text"
)
# With these too, the speaker comes after the verb.
HEARING_VERBS = _options("heard, learned, learnt, had heard, found out, gathered")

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
    "announce": "announced",
    "allege": "alleged",
    "imply": "implied",
    "insist": "insisted",
    "mention": "mentioned",
    "testify": "testified",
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
    "<source>{source}</source> had never <cue>{past}</cue>",
    "<source>{source}</source> had not <cue>{past}</cue>",
    "<source>{source}</source> cannot <cue>{plain}</cue>",
    "<source>{source}</source> won't <cue>{plain}</cue>",
    "<source>{source}</source> no longer <cue>{past}</cue>",
    "<source>{source}</source> refused to <cue>{plain}</cue>",
    "<source>{source}</source> declined to <cue>{plain}</cue>",
    "<source>{source}</source> <cue>denied</cue>",
    "<source>{source}</source> strongly <cue>disputed</cue>",
    "not once did <source>{source}</source> <cue>{plain}</cue>",
    "<source>nobody</source> has <cue>{past}</cue>",
    "<source>no {person}</source> would <cue>{plain}</cue>",
    "<source>not one {person}</source> <cue>{past}</cue>",
]
# These have a negative word too, but they assert what follows.
ASSERTIONS = [
    "<source>{source}</source> did not <cue>deny</cue>",
    "<source>{source}</source> didn't <cue>deny</cue>",
    "<source>{source}</source> could not <cue>deny</cue>",
    "<source>{source}</source> did not <cue>doubt</cue>",
    "<source>{source}</source> didn't <cue>dispute</cue>",
    "<source>{source}</source> never <cue>denied</cue>",
    "<source>{source}</source> never <cue>doubted</cue>",
    "<source>nobody</source> <cue>disputes</cue>",
    "<source>{source}</source> not only <cue>{past}</cue>",
    "<source>{source}</source> <cue>{past}</cue> with no hesitation",
    "not surprisingly, <source>{source}</source> <cue>{past}</cue>",
    "no, <source>{source}</source> <cue>{past}</cue>",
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
