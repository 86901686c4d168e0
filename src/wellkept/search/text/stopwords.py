"""Words that say nothing of a text's subject."""


def set_of(words: str) -> frozenset[str]:
    return frozenset(words.split())


_ENGLISH = """
a about after again also am an and any anyone anything are aren't as at be because been before being both
but by can can't cannot could couldn't did didn't do does doesn't doing don't during each either else ever
for from had hadn't has hasn't have haven't having he he'd he's her here here's hers herself him himself his
how how's i i'd i'll i'm i've if in into is isn't it it's its itself just let's many may me might mine much
must my myself no nor not of on onto or our ours ourselves please really shall she she'd she's should
shouldn't so some someone something such than that that's the their theirs them themselves then there
there's these they they'd they're they've this those through to too upon us very was wasn't we we'd we'll
we're we've were weren't what what's when where where's whether which while who who's whom whose why will
with won't would wouldn't you you'd you'll you're you've your yours yourself
"""
_RUSSIAN = (
    "а бы в во вы где да для если же за и из или как ли мы на не но о он она они от по с то у что это я"
)

STOP_WORDS = set_of(f"{_ENGLISH} {_RUSSIAN}")

# Frequent in questions, whatever they are about. These are stems.
WEAK_WORDS = set_of("""
best get give good help kind know like make mention need one other possibl say take tell thing tri
use want way
""")

# Cut out of a query wherever they occur, longest first.
_CHINESE = """
为什么 怎么样 是不是 有没有 能不能 可不可以 什么 怎么 怎样 如何 为何 哪些 哪个 哪里 哪儿 是否 能否 可以 应该
多少 请问 一个 一些 一下 一种 这个 那个 这些 那些 这样 那样 这里 那里 我们 你们 他们 她们 它们 咱们 以及
或者 还是 并且 而且 但是 因为 所以 如果 关于 对于 用于 时候 帮我
的 了 吗 呢 吧 啊 呀 嘛 是 我 你 您 她 它 这 那 哪 谁 啥
為什麼 什麼 怎麼 我們 這個 嗎 這
"""
_JAPANESE = "について ですか ますか ください です ます する を"

UNSPACED_STOP_WORDS = tuple(sorted(f"{_CHINESE} {_JAPANESE}".split(), key=len, reverse=True))

# Grammar when they stand alone, yet part of many words: 在 says nothing, 在线 does.
WEAK_CHARACTERS = frozenset(
    "在和与或及有中为将把被从到对于以之其个也都就而并等不要会能请他のはがにでともかへ은는이가을를에의"
)
