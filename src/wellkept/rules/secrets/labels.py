"""Credentials that stand near a label, as in "password: …" or "the token is …".

No file format is parsed. The looser the link between a label and a value, the more the value itself
must look like a credential.
"""

import re
from collections.abc import Iterator
from itertools import pairwise

from wellkept.locales import N_
from wellkept.rules.secrets.values import VALUE, Likeness, as_key, as_password, is_phrase, trimmed

_PASSWORD_LABELS = "pass,pw,psw,psk,identified by,securestring,密码,密碼,口令,授权码,パスワード,비밀번호"
_KEY_LABELS = "secret,token,key,cred,auth,bearer,cookie,ak,sk,pat,密钥,秘钥,私钥,密鑰,金鑰,令牌,凭证,凭据"
_LOGIN_LABELS = "login,log in,account,user,root,admin,wifi,账号,帐号,账户,帳號,账密,用户,登录,管理员"
# A word counts as a label if it ends after one of these. `passing` and `author` do not.
_ENDING = (
    r"(?i:(?<=pass)(?:words?|wd|wort|phrase|code)|(?<=pw|sw)d"
    r"|(?<=cred)entials?|(?<=auth)orization|(?<=user)name|(?<=cret|oken|.key|cred)s)?"
    r"(?![a-z])(?!(?<=[A-Z])[A-Z])"
)
_LABELS = f"{_PASSWORD_LABELS},{_KEY_LABELS},{_LOGIN_LABELS}".split(",")

# These two are matched against the text that ends with a label. A vague label has everyday meanings too.
_NO_LABEL = (
    r"(?:(?:by|com|sur|over|first.|second.)pass|(?:mon|hot)key|oauth|1password|etc(?:/|%2f)passwd"
    r"|(?:public|publishable|pub|site|host|cache|page|next|idempotency|primary|foreign|partition|sort|object|row"
    r"|design|continuation|websocket|gpg|pgp|缓存|分页)[ _-]?(?:key)?(?:key|token))s?$"
)
_VAGUE_LABEL = r"(?a)(?:(?<![\w.])pass|auth|cookie|pat|(?<!api|app|ret)(?<!api.|app.|ret.)keys?)$"
# After one of these words, a value is not the credential itself, as in "token id" or "key file".
_OTHER_SUBJECT = (
    r"(?ai)(?:(?<![a-z])(?:[ug]?u?id|name|file|path|dir|ur[il]|arn|ref|type|field|length|size|count|limit|ttl|policy"
    r"|hash(?:ed|ing)?|sha\d*|md5|digest|checksum|(?:finger|thumb)print|commit|fix(?:ed)?|branch|version|algorithm"
    r"|ticket|trace|prefix|format|regex|pattern|class|pod|model|etag|nonce|public|address|ssid|(?:app|corp|open)id)"
    r"s?(?![a-z])|(?-i:[a-z]I[dD]\b)|算法|哈希|文件|路径|名称|长度|字段|提交|版本|分支|指纹|公钥|编号|单号|规则|策略)"
    r"(?:[ _](?:[a-z]{1,4}|using))?\W{0,4}$"
)
# These are matched against the gap between a label and a value, without its quotes and emphasis.
_TIGHT_LINK = (
    r"(?i)\]? *+(?:[:=]?=>?|[:：＝|]|>(?:<!\[CDATA\[)?|(?:is|was)(?: now| set to)?:?|は|는"
    r"|(?:[都就也还]?是|[改设設]?置?[为為成])[:：]?|(?:</\w+>|[\s,>])*+<?(?:value|string|td|default) ?[:=>])"
    r" *+(?:[|>]-?\n *+|basic |token )?"
)
# It may not start with a noun: in "password reset" or "token 过期", the label only describes that noun.
_LOOSE_LINK = (
    r"(?i) ?(?:[!-/:-@（【都已统改设默现目暂分更换如]|重置|(?:for|of|to|on|in|is|was|has|we|used|set)\b)"
    r"[^。，,;；]{0,60}(?:[:=：＝|>→是为為成了用]|\b(?:is|was|are|to|now|still)) *"
    r"|(?: to|[ -/:-@（【→—用]{0,4}) ?"
)
_ONLY_LINE_BREAKS = r"(?:[ \t~]*+[a-z]{0,10}\r?\n)++[ \t>-]*+"
_ENTRY = r"[\w .-]{1,30}[:=：] *"
_END_OF_CLAUSE = r"[.!?] |[;{}。；]|//|\) *[,+=#-]|\| [a-z]+ [^|]*$"
# Plain words and the names in `name=value` are passed over.
_NEXT_VALUE = (
    r"(?a)(?<![A-Za-z\d])(?=[!-~]{6})(?![A-Za-z_.-]{2,40}=[^=\s])(?![A-Z]?[a-z]{1,11}[.,:]?(?![!-~]))"
    rf"(?!\*[*\s]|(?<=\*)\*|<?!?\[?CDATA|(?<=CDATA)|</?\w+[> ]|(?<=<)/?\w+>|(?<=</)|[(),:;=>|\]}}]){VALUE}"
)
# What follows the subject in "User prefers Vue3/Vite5" or "用户偏好……", which is how agents word facts.
_PREDICATE = r"(?:'s)? (?!(?:is|and|was|for|of) )[A-Za-z]+ (?!/)|(?![名是为和与及])[\u4e00-\u9fff]{2}"
_LINK_BEFORE = r"(?: is | as |是|作为)[^\n|.,，。]{0,40}+$"


def find_labelled(text: str) -> str | None:
    lowered = _lower(text)
    present = {label for label in _LABELS if label in lowered}
    if not present:
        return None
    cells = _table_cells(text)
    text, lowered = text + cells, lowered + _lower(cells)
    for labels, reach, is_secret, kind in _GROUPS:
        if present.isdisjoint(labels):
            continue
        ends = sorted(end for label in present & labels for end in _label_ends(text, lowered, label))
        # Each label reads only as far as the next one, so that no text is read over and over.
        for end, next_end in pairwise([*ends, len(text)]):
            label = lowered[max(0, end - 24) : end]
            for gap, value in _values_near(text, end, min(reach, next_end - end)):
                if is_secret(label, gap, value) and not re.search(_NO_LABEL, label):
                    return kind
    return None


def _table_cells(text: str) -> str:
    """The short cells of the text's tables as "heading: cell". A NUL keeps each label from the next pair."""
    pairs = []
    for border in "|\t,":
        headings: list[str] = []
        # Commas are everywhere, but only a CSV file leaves out the space after them.
        is_used = re.search(r",\w+,|,\w+\n", text) if border == "," else border in text
        if not is_used:
            continue
        for line in text.split("\n"):
            cells = line.split(border)
            if len(cells) != len(headings):
                headings = cells if len(cells) > 1 and max(map(len, cells)) <= 40 and ":" not in line else []
                continue
            for heading, cell in zip(headings, map(str.strip, cells), strict=True):
                if len(cell) >= 6 and cell.count(" ") <= 2:
                    pairs.append(f"\0{heading.strip()}: {cell}")
    return "".join(pairs)


def _lower(text: str) -> str:
    return text.replace("İ", "I").lower()  # the one letter that grows when lowered, moving offsets


def _label_ends(text: str, lowered: str, label: str) -> Iterator[int]:
    at = lowered.find(label)
    while at >= 0:
        end = at + len(label)
        ends_other_word = label in ("ak", "sk", "pat") and "a" <= lowered[at - 1 : at] <= "z"
        if not label.isascii():
            yield end
        elif not ends_other_word and (word := re.compile(_ENDING).match(text, end)):
            yield word.end()
        at = lowered.find(label, end)


def _values_near(text: str, end: int, reach: int) -> Iterator[tuple[str, str]]:
    """Each value that may belong to the label that ends at `end`, with the gap between the two."""
    before = text[max(0, end - 90) : end]
    # A word that starts within reach is read to its end.
    stop = text.find(" ", end + reach, end + reach + 200)
    after = text[end : stop if stop >= 0 else end + reach + 200].partition("\0")[0]
    is_joined = not after.startswith(" ")
    if is_joined and re.match(r"[\w.-]*[/\\]", after) and re.search(r"[/\\][\w.-]*$", before):
        return  # a folder's name
    if re.match(r"@|:\S*@[\w.-]+[:/]", after) or ("arn:" in before and re.search(r"\barn:\S*$", before)):
        return  # part of an address, or an AWS resource
    # The rest of a name such as `DB_PASSWORD_STAGING` is no part of the gap.
    name = re.match(r"(?a)(?:\.?[\w-]){1,40}", after) if is_joined and before[-1].isascii() else None
    if name and re.search(_OTHER_SUBJECT, re.sub("(?=[A-Z][a-z])", " ", name[0])):
        return
    start = name.end() if name else 0
    for found in re.compile(_NEXT_VALUE).finditer(after, start):
        if found.start() <= reach:
            yield after[start : found.start()], trimmed(found[0])
    # The value may come first, as in "use X as the password".
    link = re.search(_LINK_BEFORE, before[-48:])
    if link and (word := re.search(VALUE + "$", before[: -len(link[0])].rstrip(" '\"`"))):
        yield " before ", re.sub(r"^\w+:", "", trimmed(word[0]))


def _needed(gap: str) -> Likeness | None:
    """How much a value must look like a credential across this gap. None if it belongs to something else."""
    link = re.sub(r"[\"'`*“”‘’「」\\]", "", gap)
    if re.fullmatch(_TIGHT_LINK, link) or re.fullmatch(r"[ (]?['\"]|", gap):
        return Likeness.WEAK
    first, *rest = lines = link.split("\n")
    if re.search(_OTHER_SUBJECT, lines[-1][-30:].rstrip()) or len(rest) > 4:
        return None
    if not rest:
        if re.search(_END_OF_CLAUSE, link):
            return None
        is_linked = re.search(r"(?:[,(=]|BY) ?N?['\"]$", gap) or re.fullmatch(_LOOSE_LINK, link)
        return Likeness.FAIR if is_linked else Likeness.STRONG if len(link) <= 40 else None
    # Further down, a value must open the block under its label, or be an entry of that block.
    if re.search(_OTHER_SUBJECT, first):
        return None
    opens_block = gap.partition("\n")[0].rstrip("* \\\r").endswith((":", "：", "=", "{", "["))
    if re.fullmatch(_ONLY_LINE_BREAKS, link[len(first) :]):
        if opens_block or not first.strip():
            return Likeness.FAIR
        return Likeness.STRONG if "```" in gap else None
    # An entry with a key of its own, as in front matter, is not about a label that opened no block.
    is_entry = re.fullmatch(_ENTRY, rest[-1]) and (opens_block or re.match(r"\W*value", rest[-1]))
    return Likeness.STRONG if is_entry else None


def _is_enough(likeness: Likeness, label: str, gap: str) -> bool:
    needed = _needed(gap) if likeness else None
    if needed and re.search(_VAGUE_LABEL, label):
        return likeness > needed or (likeness == Likeness.STRONG and len(gap) < 30)
    return needed is not None and likeness >= needed


def _is_password(label: str, gap: str, value: str) -> bool:
    if gap == " " and not label[-1].isascii():
        gap = ""  # Chinese needs no word between the two, so a space alone links them
    likeness = Likeness.WEAK if is_phrase(value, gap) else as_password(value)
    return _is_enough(likeness, label, gap) or _is_pair(gap, value)


def _is_key(label: str, gap: str, value: str) -> bool:
    likeness = as_key(value)
    if likeness == Likeness.WEAK and len(value) < 12 and gap.strip("\"'") != "=":
        return False
    if re.search(r"\bkeys?$", label) and re.search(_VAGUE_LABEL, label) and likeness < Likeness.STRONG:
        return False  # a UUID or a hash is what any table is keyed by
    return _is_enough(likeness, label, gap) or ("cred" in label[-11:] and _is_pair(gap, value))


def _is_pair(gap: str, value: str) -> bool:
    """Whether a user's name and a password stand side by side, as in `admin/Summer2024`."""
    if pair := re.fullmatch(r"[\w.@-]{0,40}[/:](?![a-z-]+#\d+$)([^/:]+)", value):
        value = pair[1]
    elif not re.search(r"(?:^|\w)[`'\"]? ?/ ?[`'\"]?$", gap):
        return False
    is_password = as_password(value) >= Likeness.FAIR and bool(re.search(r"\d", value))
    return is_password and gap.count("\n") <= 1 and not re.search(_OTHER_SUBJECT, gap)


def _is_login(label: str, gap: str, value: str) -> bool:
    """What follows `user` is a name or an id, so a password must come right after that name."""
    is_name = label.endswith(("root", "admin", "wifi"))
    follows_name = re.fullmatch(
        r"(?: with)?[ :：|'\"`,*]{1,5}" if is_name else r"\W{1,4}[\w.@-]{2,30}\W{1,4}", gap
    )
    is_password = follows_name and "\n" not in gap and as_password(value) == Likeness.STRONG and _needed(gap)
    is_about_user = label.endswith(("user", "用户")) and re.match(_PREDICATE, gap)
    return bool(is_password) or (not is_about_user and _is_pair(gap, value))


# The labels, how many characters away their value may start, the test, and the kind.
_GROUPS = (
    (set(_PASSWORD_LABELS.split(",")), 80, _is_password, N_("password")),
    (set(_KEY_LABELS.split(",")), 60, _is_key, N_("key or token")),
    (set(_LOGIN_LABELS.split(",")), 40, _is_login, N_("password")),
)
