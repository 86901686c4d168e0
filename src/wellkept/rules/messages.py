"""What a person's message is, as far as its words can tell. Whether it will matter, a model must judge."""

import re

LEFT_OUT = "[…]"
_HEAD, _TAIL = 1500, 1000  # characters of a long message; between them is usually what was pasted
_PLAIN_CHARS, _PLAIN_LINES = 500, 4  # a longer message with "remember" in it is taken for pasted

_PASTED = (
    r"(?ms)^[ \t]*(```|~~~).*?(?:^[ \t]*\1|\Z)|```[^\n]*?```|\"\"\".*?(?:\"\"\"|\Z)|(?:^[ \t]*>[^\n]*\n?)+"
    r"|<(pasted[\w-]*)[^>\n]{0,99}>.*?(?:</\2[^>\n]{0,99}>|\Z)"
)
_SENTENCE = (
    r"(?m)(?:[\"“][^\"“”\n]{1,200}[\"”]|`[^`\n]+`"
    r"|[^.!?。！？\n]|[.!?](?![\s.!?]|$)|(?<=[:：])\s*\n|\n(?=[ \t]*[-*•] )"
    r"|(?<=e\.g|i\.e|etc|Mrs)\.|(?<=\b(?:vs|Dr|Mr|Ms))\.)+[.!?。！？]*"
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
_ASKING = (
    rf"(?is){_LEAD_IN}(?:(?:{_REMEMBER_THIS}|remember(?:,? please)?)\s*[:,—–：，-]\s*"
    r"|remember (?:that |(?P<order>to )"
    r"|(?!(?:me|when|how|what|why|where|which|who|if|whether|this|that|it|nothing|none)\b))"
    r"|(?:记住|记一下|记下来)(?!了|的|密码|登录|账号(?![是为])|用户(?!名)|我(?:这个)?(?:功能|选项|按钮|复选框|的逻辑))"
    r"(?:这一?[点个条])?[，,：:\s]*)(?P<rest>.+)"
    rf"|(?P<first>.+?)[,;—–，；-]\s*(?:please |请)?{_REMEMBER_THIS}\W*"
)
_POLITE = r"(?is)(?:can|could|would) you (?:please )?(remember (?:that|to) .+?)\??"
_QUESTION = r"(?:[?？]|吗|呢|了没有?)\W*$"
_LASTING = r"(?i)\b(?:always|never|every|each|whenever|from now on)\b"
# Calling something to mind, or naming a feature that does not work.
_NO_REQUEST = (
    r"(?i)^\W*remember (?:(?:that|the) \w+ (?:we|from|when|yesterday|last)\b"
    r"|(?!that |to )(?:\w+ ){1,2}(?:option|checkbox|button|feature|setting|is broken)\b)"
)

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


def own_words(message: str) -> str:
    """A message without what was plainly pasted into it. Only these words may be quoted as the person's."""
    text = re.sub(_PASTED, f"{LEFT_OUT}\n", message).strip()
    return text if len(text) <= _HEAD + _TAIL + 100 else f"{text[:_HEAD]} {LEFT_OUT} {text[-_TAIL:]}"


def asked_to_remember(message: str) -> tuple[str, str] | None:
    """The sentence that plainly asks for it, and what it says is to be remembered."""
    if "记" not in message and "remember" not in message.lower():
        return None
    text = own_words(message[:50_000])
    lines = [line for line in text.splitlines() if line.strip() not in ("", LEFT_OUT)]
    if len(text) > _PLAIN_CHARS or len(lines) > _PLAIN_LINES:
        return None
    sentences = [found for found in re.finditer(_SENTENCE, text) if found[0].strip()]
    for at, found in enumerate(sentences):
        sentence, before = found[0].strip(), text[: found.start()]
        # What follows a colon or an open quotation mark is somebody else's.
        if re.search(r"[:：](?!//|\d)", before) or len(re.findall('["“”「」`]', before)) % 2:
            return None
        if re.fullmatch(rf"(?i){_LEAD_IN}{_REMEMBER_THIS}[.!。！]*", sentence) and len(sentences) > 1:
            pair = sentences[max(0, at - 1) :][:2]  # it points back, or at the start, ahead
            sentence, what = text[pair[0].start() : pair[1].end()].strip(), pair[at == 0][0].strip()
            what = "" if re.search(_QUESTION, what) else what
        else:
            what = _request_in(sentence, is_alone=len(sentences) == 1)
        if LEFT_OUT not in what and len(re.findall(r"[^\W\u2e80-\u9fff]+|\w", what)) > 1:
            return sentence, what
    return None


def _request_in(sentence: str, *, is_alone: bool) -> str:
    sentence = polite[1] if (polite := re.fullmatch(_POLITE, sentence)) else sentence
    asking = re.fullmatch(_ASKING, sentence)
    if not asking or re.search(_QUESTION, sentence) or re.search(_NO_REQUEST, sentence):
        return ""
    # Beside a task, "remember to" is one more step of that task.
    is_step = asking["order"] and not is_alone and not re.search(_LASTING, sentence)
    return "" if is_step else (asking["rest"] or asking["first"]).strip()


def is_about_recent_work(query: str) -> bool:
    return not query.strip() or re.search(_RECENT, query) is not None


def subject_of(query: str) -> str:
    """What is left of a question about recent work, which may be no more than stop words."""
    return (
        re.sub(_ABOUT_WORK, " ", re.sub(_RECENT, " ", query)).strip()
        if is_about_recent_work(query)
        else query
    )
