"""What the words in a bot's names say about its numbers. Each set holds singular words."""

import re
from functools import cache

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")


def _set(text: str) -> frozenset[str]:
    return frozenset(text.split())


WEIGHT = _set("""
    weight bonus penalty malus margin threshold factor coef coeff coefficient multiplier mult
    decay discount reward worth value val score eval evaluation heuristic utility priority risk
    bias exploration temperature gamma tempo mobility pst psqt psq material reduction fitness
    danger threat safety aggression greed importance param parameter desirability
""")
"""A number that goes by such a word is nearly always its author's choice."""
TACTICS = WEIGHT | _set("""
    attack defence defense fear distance dist radius near far enemy opponent opp rival ratio
    depth alpha beta delta window prune pruning futility razor lmr history killer passed passer
    isolated doubled open pair center centre cost gain best target advantage chance random
    piece angle speed velocity vel vx vy brake steer health hp
""")
DECIDING = WEIGHT | _set("""
    evaluate search negamax minimax alphabeta quiescence quiesce qsearch mcts uct ucb choose pick
    select decide decision think policy strategy agent bot ai plan should best rate rank order
    ordering act
""")
"""The names of files and functions that choose moves."""
MECHANICS = _set("""
    movegen generate gen legal perft make unmake undo apply simulate simulation referee rule
    bitboard magic mask zobrist hash tt transposition rand rng prng xorshift nnue syzygy tb
    polyglot book terminal valid validate
""")
"""The names of files and functions that carry out the rules, or keep the books."""
PHYSICS = _set("friction mass impulse cooldown collide bounce rebound")
"""A constant of such a name, or that a function of such a name uses, is a law of the game."""
MOTION = _set("speed velocity vel vx vy")
BOUNDED = MOTION | _set("thrust angle rotation turn health hp")
"""The rules set the maximum of such a thing."""
BODIES = _set("pod checkpoint ship planet unit ball base player")
"""The rules set the radius of such a thing."""
PROTOCOL = _set("""
    print println printf fprintf eprintln sprintf snprintf puts cout cerr cin scanf sscanf stdin
    stdout stderr input readline parse fen uci xboard argv debug logger logging console fmt
    protocol display render version port option
""")
DEBUGGING = _set("cerr stderr eprintln debug log logger logging assert")
TIME = _set("""
    time timer timeout timeman elapsed deadline clock ms msec milli millisecond nano nanosecond
    micro microsecond sec duration chrono sleep movetime movestogo nps overhead delay overage
""")
EFFORT = _set("iteration iter simulation sim rollout playout node beam population thread sample")
SIZE = _set("""
    size len length capacity width height row column col dim dimension buffer buf byte bit mb kb
    index idx id offset mask flag seed key hash shift nb sq
""")
PLACE = SIZE | _set("rank file square x y ply phase fifty")
"""A whole number that is added to such a thing, or compared with it, comes from the rules."""
RULES = _set("""
    goal rule board grid map inarow price inf infinity infinite mate checkmate stalemate win won
    loss lose draw none null empty invalid unknown eps pi phase fifty
""")
"""These count only in a name that has no word of a weight's."""
ALLOCATING = _set("""
    range resize reserve malloc calloc memset memcpy zero one full reshape capacity repeat seed
    srand substr substring slice round exit sizeof array
""")
"""The functions whose arguments are sizes, places or codes."""
SHARE = _set("""
    decay discount gamma probability prob chance share proportion fraction epsilon rate blend
    random
""")
PERCENT = _set("percent percentage pct")
TURN = _set("turn step round tick frame end start stop till until")
SIDES = _set("""
    white black w b my me our opp opponent enemy their us them a p left right lhs rhs
    x y dx dy vx vy
""")
NOT_PLAYING = _set("test testing bench benchmark perft tuner texel datagen")
"""The names of functions and files that take no part in a game."""
ASIDE = NOT_PLAYING | _set("example tool vendor third external doc")
"""The names of such folders."""
KEYWORDS = _set("""
    if elif else for while switch match catch return let var const auto int float double long
    static final self this as and or not in mut std math max min abs new f i u len bool
""")


@cache
def split_name(name: str) -> tuple[str, ...]:
    """Return a name's words in lower case: `kingSafetyMG` has king, safety and mg."""
    return tuple(word.lower() for word in _WORD.findall(name))


@cache
def words_of(name: str) -> frozenset[str]:
    """Return a name's words, with the singular of each that may be a plural."""
    words = split_name(name)
    singulars = (re.sub("ies$", "y", word).removesuffix("s") for word in words if len(word) > 3)
    return frozenset((*words, *singulars))
