"""How much a value looks like a credential, whatever stands around it."""

import re
from enum import IntEnum


class Likeness(IntEnum):
    NONE = 0  # a word, a placeholder, a reference or code
    WEAK = 1  # `hunter2`, which could as well be a name
    FAIR = 2  # `Summer2024`, or hexadecimal digits, which could as well be a hash
    STRONG = 3  # `Qwer#3808`, or generated text


VALUE = r"[!#-&(-_a-~]{6,200}+"  # printable ASCII, up to a space or a quote
PLACEHOLDER = (
    r"(?i)x{5}|\*{3}|\.{3}|0{10}|example|placeholder|redacted|change[_-]?me|dummy"
    r"|(?<![a-z0-9])(?:your|replace|insert)(?:[_-]|api|pass|token|key|secret|strong)|[_-]here$"
)
# Manuals fill the blank with its own name and a count, as in `TestPassword123`.
_SAMPLE = (
    r"(?i)(?:(?:my|the|db|test|new|old|user|valid|wrong|plain|hashed|super|secure|strong|api)[_-]?){0,3}"
    r"(?:(?:pass(?:word|wd)?|pwd|secret|token|key)[_-]?){1,3}(?:\d|123|1234|12345|456|789)?!?$"
    r"|.*(?:abc123(?:def|xyz)|xyz789)|[a-z_-]+[_-](?:abc|xyz)123$"
)
_REFERENCE = (
    # A variable, or a blank in a template.
    r"\\?\$[{(]|\\?\$[A-Z]{0,3}[a-z_]+(?:[A-Z][a-z]+)*\d?$|.*\$[A-Z_]{3,}\d?(?:$|[/_:}])|\$env:|\$\w+\$$"
    r"|.*(?:\$\{\w\w|\{\{|<[a-z_-]{2,}>|\{[a-z_-]{3,}\}|%7[bBdD])|%[\w:=~,-]+%|%\("
    r"|[#@]?\{[\w.]*(?:$|[}\[(])|<(?:[\w/-]*(?:$|>)|.*>$)|\[[\w-]*(?:$|\])|[A-Z]+\d{0,2}(?:_[A-Z]*\d{0,4})+$"
    # Something hashed, encrypted or public.
    r"|\$(?:2[aby]|argon2\w*|apr1|[156y])\$|(?:sha\d+|md5|pbkdf2\w*)[:$-]|ENC[(\[]|!vault|AAAA[BCE]"
    # Code: an option, a decorator, a call, an attribute, a pattern.
    r"|--|-XX:|@[A-Za-z.-]+(?:$|[/@(])|[\w.]*\.[a-z]\w+\(|.*(?:\)\.[a-z]{3}|\[[aA0]-[zZ9]|\\[dws][+*{]|\]\()"
    r"|[!&*@]?[A-Za-z_][A-Za-z_.:>?-]{2,}\d{0,3}(?:[(<\[][\w.,:(*$\[\]+-]*$|\(\))"
    r"|[$&*]?[A-Za-z_]+\d{0,3}(?:(?:[?!]?\.|::|->)[A-Za-z_]+(?:\d{1,3}(?:_[A-Za-z_]+)?)?)+!?(?:$|[(\[])"
    r"|\w+(?:\|[a-z]+)+$"
    # A place.
    r"|<?[a-z+]+://|arn:|[~.]{1,2}[/\\]|[A-Za-z]:[/\\]|%?\\[A-Za-z]{3}|/?[a-z.-]{3,}[/.][a-z.-]{2,}/"
    r"|/?[a-z_.][a-z\d_.-]*(?:/[a-z\d_.-]+)+/?$|[\w./@+-]+\.(?:[a-z]{2,4}|p12|local|internal)(?:$|[/#:])"
    # A version, date, range or ticket.
    r"|(?:[A-Za-z_/-]*[@:]?|[a-z-]+[<>=~]=)[v^~]?\d+(?:[.:/]\d+)+[\w.+-]{0,8}$|[a-z/-]+@v?\d\d?$"
    r"|(?:.*@)?\d{4}-\d\d-\d\d|(?:[A-Z]{2,8}|\d+)(?:-\d+)+(?:-[a-z]+)*$|(?:[\w-]+/[\w-]+|PR|issue)#\d+$"
    # A contract's address, a colour, or keys to press.
    r"|0x[0-9a-fA-F]{40}$|(?:[a-z-]+:)?#[0-9a-fA-F]{6}\b|(?:Ctrl|Cmd|Alt|Shift)\+"
)
_TECHNICAL = (
    r"(?i)(?:^|[_-]|hmac)(?:(?:sha|md|aes|rsa|base|utf|[hrep]s|ed|x|sm|argon|pbkdf|oauth|u?int|uuidv?|erc|pkcs|[co]l?"
    r"|rfc|iso|tlsv?|wpa|fido|secp|chacha|varchar|python|win)-?\d{1,5}(?:id|k1?|r1|url|token)?|1password"
    r"|\d+-?(?:bits?|bytes?|char\w*|digits?|hours?|days?|min\w*))(?:$|[_/+:-])"
)
_NAME_PART = r"(?:[A-Z]{0,5}[a-z]{2,}+(?:[A-Z][a-z]{2,}+)*+|[A-Z]++|[a-z])?\d{0,4}[a-z]{0,2}"
_NAME = rf"{_NAME_PART}(?:[_./:+-]{_NAME_PART}(?![^_./:+-]))++"
_HEXADECIMAL = r"(?i)(?:0x|[a-z]{1,8}[_-])?[0-9a-f]++(?:-[0-9a-f]{4,12})*+"
_PRONOUNCEABLE = (
    r"[A-Z][a-z]{7,}|(?i:(?=...)[^aeiouy]{0,3}(?:[aeiouy]{1,3}+(?:[^aeiouyqj][^aeiouyqjxz]{0,3})?+)++)"
)


def is_literal(value: str) -> bool:
    """Whether this is a value itself, and not a stand-in, a pointer to one or a description of one."""
    if re.search(PLACEHOLDER, value) or re.match(_SAMPLE, value):
        return False
    return not (re.match(_REFERENCE, value) or re.search(_TECHNICAL, value))


def is_generated(value: str) -> bool:
    """Names, camelCase included, are mostly words. Generated text breaks into scraps that cannot be said."""
    pieces = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+", value)
    words = (piece for piece in pieces if re.fullmatch(_PRONOUNCEABLE, piece))
    in_words = sum(len(word) - 1 for word in words)
    has_scraps = len(pieces) >= 4 or re.fullmatch(r"[a-z]{5,}\d{4,}", value)
    return bool(has_scraps) and sum(map(len, pieces)) >= 8 and in_words < 0.4 * sum(map(len, pieces))


def as_password(value: str) -> Likeness:
    # A name made of plain words is by far the commonest case, and the quickest to rule out.
    if len(value) < 6 or re.fullmatch(r"(?:[A-Z]?[a-z]{3,}+|[_./:-])++", value) or not is_literal(value):
        return Likeness.NONE
    lower, upper, digit = (bool(re.search(kind, value)) for kind in ("[a-z]", "[A-Z]", r"\d"))
    sign = bool(re.search(r"[@#$%^&*!~+?].|\d[@#$%^&*!]", value))
    if re.fullmatch(_HEXADECIMAL, value) and digit and not (lower and upper):
        return Likeness.FAIR if len(value) >= 16 else Likeness.WEAK
    if re.fullmatch(_NAME, value.strip("*%:")):
        return Likeness(digit + (lower and upper and "/" not in value and bool(re.search(r"\d{3}", value))))
    if _is_compound(value):
        return Likeness(digit and not re.search("[<>|]", value))
    is_part_number = not lower and not sign and len(value) < 16
    is_mixed = sign and digit and (lower or upper) and len(value) >= 8
    if is_mixed or (is_generated(value) and not is_part_number):
        return Likeness.STRONG
    if lower + upper + digit + sign >= 3 or re.search(r"[A-Za-z]\d{3}|\d{3}[A-Za-z]", value):
        return Likeness.FAIR
    return Likeness(digit or sign)


def _is_compound(value: str) -> bool:
    """Prose and code join words with several signs, as in `Read/Write(v2)`. A person's password has few."""
    brackets = len(re.findall(r"[\\:,<>()\[\]{}|]", value))
    return brackets >= 3 or (brackets + len(re.findall("[-_./]", value)) >= 2 and not is_generated(value))


def is_phrase(value: str, link: str) -> bool:
    """Letters alone are a password if they are assigned, cannot be said, or are too many words for a name."""
    if re.fullmatch("[a-z]{12,}", value):
        is_odd = link.strip("\"'") == "=" or bool(re.search("[^aeiouy]{6}|q[^u]|j[^aeiouys]", value))
    else:
        is_odd = bool(re.fullmatch("[a-z]{3,}(?:-[a-z]{3,}){3,}", value))
    return is_odd and not re.search("pass|secret", value) and is_literal(value)


def as_key(value: str) -> Likeness:
    """Keys are longer than passwords, and what is called a secret is often only the name of one."""
    value = value.removeprefix("base64:")
    if re.fullmatch(r"(?:[A-Z\d]{5}-){4,5}[A-Z\d]{5}", value) and not re.search(PLACEHOLDER, value):
        return Likeness.STRONG  # a licence key
    is_name = re.fullmatch(_NAME, value) and not re.fullmatch(_HEXADECIMAL, value)
    if is_name or (value.isdigit() and len(value) < 16):
        return Likeness.NONE
    likeness = as_password(value)
    if likeness and re.fullmatch("[0-9a-fA-F]{32}", value):
        return Likeness.STRONG  # the commonest key, and no commit has this length
    if re.search("[@#$%^&*!]", value) and len(value) >= 8:
        return likeness if re.search(r"\d", value) or likeness >= Likeness.FAIR else Likeness.NONE
    if likeness == Likeness.STRONG:
        return likeness if len(value) >= 16 else Likeness.FAIR
    is_long = len(value) >= 20 and (is_generated(value) or re.fullmatch(_HEXADECIMAL, value))
    return likeness if is_long else min(likeness, Likeness.WEAK)


def trimmed(value: str) -> str:
    """The value without the next parameter, a closing tag, emphasis or the sentence's punctuation."""
    around = r"[&;,][A-Za-z_ -]{3,}=.*|</\w.*|<br.*|\]\]>.*|\\n$|^\*\*|\*\*\W*$|(?<=[a-z])\*\*.*"
    return re.sub(around, "", value).rstrip(".,;:)]}?\\|")
