"""Patterns for a person's message: what was pasted, requests to remember, and questions about recent work.

Whether a message holds anything worth keeping is left to a model.
"""

import re

LEFT_OUT = "[…]"
_HEAD, _TAIL = 1500, 1000  # characters kept of a long message, whose middle is usually pasted text
_PLAIN_CHARS, _PLAIN_LINES = 500, 4  # in a longer message, "remember" is probably part of pasted text

# Code fences, triple quotes, block quotes, and the tags that hosts put around pasted text.
_PASTED = (
    r"(?ms)^[ \t]*(```|~~~).*?(?:^[ \t]*\1|\Z)|```[^\n]*?```|\"\"\".*?(?:\"\"\"|\Z)|(?:^[ \t]*>[^\n]*\n?)+"
    r"|<(pasted[\w-]*)[^>\n]{0,99}>.*?(?:</\2[^>\n]{0,99}>|\Z)"
)
# It does not end inside quotation marks, at an abbreviation, or before a list that belongs to it.
_SENTENCE = (
    r"(?m)(?:[\"“][^\"“”\n]{1,200}[\"”]|`[^`\n]+`"
    r"|[^.!?。！？\n]|[.!?](?![\s.!?]|$)|(?<=[:：])\s*\n|\n(?=[ \t]*[-*•] )"
    r"|(?<=e\.g|i\.e|Mrs)\.|(?<=etc)\.(?! [A-Z])|(?<=\b(?:vs|Dr|Mr|Ms))\.)+[.!?。！？]*"
)
_LEAD_IN = (
    r"(?:(?:please|pls|ok(?:ay)?|also|and|oh|btw|so|just|hey|no|thanks|note|important|one more thing"
    r"|from now on|for the future|i (?:want|need) you to)\W+"
    r"|(?:请|麻烦|帮我|给我|你要?|另外|还有|对了|注意|好的?|以后|务必|一定要)[，,：:\s]*)*"
)
_REMEMBER_THIS = (
    r"(?:remember (?:that|this|it|these)(?: for (?:next time|the future|later))?(?:,? please)?"
    r"|记住(?:这一?[点个条些])?[啊哦]?)"
)
# What to remember is in `rest` if it follows the request, and in `first` if it comes before.
_ASKING = (
    rf"(?is){_LEAD_IN}(?:(?:{_REMEMBER_THIS}|remember(?:,? please)?)\s*[:,—–：，-]\s*"
    r"|remember (?:that |(?P<order>to )"
    r"|(?!(?:me|when|how|what|why|where|which|who|if|whether|this|that|it|nothing|none)\b))"
    r"|(?:记住|记一下|记下来)(?!了|的|密码|登录|账号(?![是为])|用户的?(?:上次|选择|登录)|我(?:这个)?(?:功能|选项|按钮|复选框|的逻辑))"
    r"(?:这一?[点个条])?[，,：:\s]*)(?P<rest>.+)"
    rf"|(?P<first>.+?)[,;—–，；-]\s*(?:please |请)?{_REMEMBER_THIS}\W*"
)
_POLITE = r"(?is)(?:can|could|would) you (?:please )?(remember (?:that|to) .+?)\??"
_QUESTION = r"(?:[?？]|吗|呢|了没有?|记住[^，,：:]*(?:没有?|什么))\W*$"
_LASTING = r"(?i)\b(?:always|never|every|each|whenever|from now on)\b|以后|一律|总是|永远|每次"
# These are no requests: "remember that time when …", and "remember me checkbox is broken".
_NO_REQUEST = (
    r"(?i)^\W*remember (?:that time|(?:that|the) \w+ (?:we (?:had|\w+[^e]ed)|from (?:last|yesterday|earlier))"
    r"|(?!that |to )(?:\w+ ){1,3}(?:is broken|(?:option|checkbox|button) (?:is not|isn|does not|doesn)))\b"
)
_IN_SINGLE_QUOTES = r"(?<!\w)['‘](?:[^'’]|['’]\w)*$"

_RECENT = (
    r"(?i)\b(?:le(?:ave|ft) off|last (?:time|session|week|night)"
    r"|(?:previous|earlier|latest|past) (?:session|work)s?"
    r"|recent(?:ly)?|lately|yesterday|so far|catch (?:me )?up|pick up|where (?:were|was|are) (?:we|i)"
    r"|what (?:were|was|did|have) (?:we|i|you) (?:been )?(?:do|doing|done|work(?:ing|ed)? on))\b"
    r"|上一?次|上回|最近|昨天|昨晚|上周|刚才|[做干进]行?到哪|之前在?做|进展|进度"
)
_ABOUT_WORK = (
    r"(?i)\b(?:work(?:ed|ing)?|sessions?|tasks?|do(?:ne|ing)?|happened|changed?s?|continue|progress|stop(?:ped)?"
    r"|activity|project|history|conversations?|up|off)\b|工作|会话|任务|继续|接着|[做干改]了?些?|进行|项目|[儿里在都]"
)


def without_pasted(message: str) -> str:
    return re.sub(_PASTED, f"{LEFT_OUT}\n", message).strip()


def own_words(message: str) -> str:
    """A message without what was plainly pasted into it. Only these words may be quoted as the person's."""
    text = without_pasted(message)
    return text if len(text) <= _HEAD + _TAIL + 100 else f"{text[:_HEAD]} {LEFT_OUT} {text[-_TAIL:]}"


def asked_to_remember(message: str) -> tuple[str, str] | None:
    """If the message plainly asks to remember something, the sentence that asks and the text to remember."""
    if "记" not in message and "remember" not in message.lower():
        return None
    text = own_words(message[:50_000])
    lines = [line for line in text.splitlines() if line.strip() not in ("", LEFT_OUT)]
    if len(text) > _PLAIN_CHARS or len(lines) > _PLAIN_LINES:
        return None
    spans = [found for found in re.finditer(_SENTENCE, text) if found[0].strip()]
    sentences = [found[0].strip() for found in spans]
    for at, sentence in enumerate(sentences):
        if _is_quoted(text[: spans[at].start()]):
            return None
        if re.fullmatch(rf"(?i){_LEAD_IN}{_REMEMBER_THIS}[.!。！]*", sentence) and len(sentences) > 1:
            meant = _meant_by(at, sentences)
            sentence = text[spans[min(at, meant)].start() : spans[max(at, meant)].end()].strip()
            what = "" if re.search(_QUESTION, sentences[meant]) else sentences[meant]
        else:
            what = _request_in(sentence, follows_task=any(_count_words(each) > 2 for each in sentences[:at]))
        if LEFT_OUT not in what and _count_words(what) > 1:
            return sentence, what
    return None


def _is_quoted(before: str) -> bool:
    """Whether the next sentence is quoted, because it follows a colon or an open quotation mark."""
    is_open = len(re.findall('["“”「」`]', before)) % 2 or re.search(_IN_SINGLE_QUOTES, before)
    return bool(is_open or re.search(r"[:：](?!//|\d)", before))


def _meant_by(at: int, sentences: list[str]) -> int:
    """The position of the sentence that a bare "Remember this." or "Remember that." refers to.

    A neighbour with a word like "always" wins. Otherwise "that" points back, and "this" points ahead.
    """
    step = -1 if re.search(r"(?i)\b(?:that|it)\b", sentences[at]) else 1
    neighbours = (each for each in (at + step, at - step) if 0 <= each < len(sentences))
    return min(neighbours, key=lambda each: not re.search(_LASTING, sentences[each]))


def _request_in(sentence: str, *, follows_task: bool) -> str:
    sentence = polite[1] if (polite := re.fullmatch(_POLITE, sentence)) else sentence
    asking = re.fullmatch(_ASKING, sentence)
    if not asking or re.search(_QUESTION, sentence) or re.search(_NO_REQUEST, sentence):
        return ""
    # After a task, "remember to" is one more step of that task.
    is_step = asking["order"] and follows_task and not re.search(_LASTING, sentence)
    return "" if is_step else (asking["rest"] or asking["first"]).strip()


def _count_words(text: str) -> int:
    return len(re.findall(r"[^\W\u2e80-\u9fff]+|\w", text))


def is_about_recent_work(query: str) -> bool:
    return not query.strip() or re.search(_RECENT, query) is not None


def subject_of(query: str) -> str:
    """The query without words like "what did we work on last time". Nothing may be left."""
    if not is_about_recent_work(query):
        return query
    return re.sub(_ABOUT_WORK, " ", re.sub(_RECENT, " ", query)).strip()
