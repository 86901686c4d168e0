"""How much a value looks like a credential, whatever stands around it."""

import re
from binascii import a2b_base64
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
# Sample values in manuals are made of words like "test" and "password" and a number: `TestPassword123!`.
_SAMPLE_WORD = r"pass(?:word|wd)?|pwd|secret|secure|token|key|test(?:ing)?|demo|sample|fake|mock|valid|strong"
_SAMPLE_FILLER = (
    r"[a-z]++[_-]|my|the|db|api|new|old|user|name|admin|plain|hashed|super|very|load|dev|local|some"
    r"|invalid|wrong|correct|current"
)
_COUNT = r"(?:123(?:4|45|456|45678|456789)?|456|789|67890|\d)"
_SAMPLE = (
    rf"(?i)(?=.*(?:{_SAMPLE_WORD}))(?:{_SAMPLE_FILLER}|{_SAMPLE_WORD}|[\W_])++{_COUNT}?\W*$"
    r"|.*(?:abc123(?:def|xyz)|xyz789|1234567890|abcdefgh)|[a-z_-]+[_-](?:(?:abc|xyz)123|12345\d?)$"
)
_DIGITS_FOR_LETTERS = str.maketrans("@$0134", "asoiea")
_REFERENCE = (
    # A variable, or a blank in a template.
    r"\\?\$[{(]|\\?\$[A-Z]{0,3}[a-z_]+(?:[A-Z][a-z]+)*(?:\d|[1-9]00)?$|.*\$[A-Z_]{3,}\d?(?:$|[/_:}])|\$env:|\$\w+\$$"
    r"|.*(?:\$\{\w\w|\{\{|<[a-z_-]{2,}>|\{[a-z_-]{3,}\}|%7[bBdD])|%[\w:=~,-]+%|%\("
    r"|[#@]?\{[\w.]*(?:$|[}\[(])|<(?:[\w/-]*(?:$|>)|.*>$)|\[[\w-]*(?:$|\])|[A-Z]+\d{0,2}(?:_[A-Z]*\d{0,4})+$"
    # Something hashed, encrypted or public.
    r"|\$(?:2[aby]|argon2\w*|apr1|[156y])\$|(?:sha\d+|md5|pbkdf2\w*)[:$-]|ENC[(\[]|!vault|AAAA[BCE]"
    r"|eyJ(?:hbGci|0eXAi)[\w-]*\.?$"  # the header that all JWTs share
    # Code: an option, a decorator, a call, an attribute, a pattern, a name, a composite key.
    r"|--|-XX:|@[A-Za-z.-]+(?:$|[/@(])|[\w.]*\.[a-z]\w+\(|.*(?:\)\.[a-z]{3}|(?:\[|-[zZ9fF])[aA0]-[zZ9fF]|\\[dws][+*{]|\]\(|\.\*)"
    r"|[$&*!]{0,2}[A-Za-z_]+\d{0,3}(?:(?:[?!]?\.|::|->)(?:[A-Za-z_]+(?:\d{1,3}(?:_[A-Za-z_]+)?)?|\w+_[A-Z]+))+!?(?:$|[(\[])"
    r"|[\w.]*[a-z\d](?:Key|Token|Secret)s?$|[a-z\d]+(?:_[a-z]{2,}){2,}$|\w+(?:\|[a-z]+)+$|[A-Z]{3,}#(?:[a-z\d#-]+|[A-Z\d#-]+)$"
    r"|[a-z]{3,}[A-Z][a-z]{3,}[A-Za-z_.(]*$|(?:self|this|config|settings|secrets?|env|var)\.\w+$"
    # An amount.
    r"|[~<>+-]?\$\d[\d,.]*[kKMB]?(?:$|[/+-])|[~<>+-]?[\d.-]+%(?:$|[/+-])"
    # A place.
    r"|<?[a-z+]+://|arn:|[~.]{1,2}[/\\]|[A-Za-z]:[/\\]|%?\\[A-Za-z]{3}|/?[a-z.-]{3,}[/.][a-z.-]{2,}/"
    r"|/?[a-z_.][a-z\d_.-]*(?:/[a-z\d_.-]+)+/?$|[\w./@+-]+\.(?:[a-z]{2,4}|p12|local|internal)(?:$|[/#:])"
    # A version, date, range or ticket.
    r"|(?:[A-Za-z_/-]*[@:]?|[a-z-]+[<>=~]=)[v^~]?\d+(?:[.:/]\d+)+[\w.+-]{0,8}$|[a-z/-]+@v?\d\d?$"
    r"|(?:.*@)?\d{4}-\d\d-\d\d|(?:[A-Z]{2,8}|\d+)(?:-\d+)+(?:-[a-z]+)*$|(?:[\w-]+/[\w-]+|PR|issue)#\d+$"
    # A contract's address, a colour, or keys to press.
    r"|0x[0-9a-fA-F]{40}$|(?:[a-z-]+:)?#[0-9a-fA-F]{6}\b|(?:Ctrl|Cmd|Alt|Shift)\+"
)
# Signs of code: a word before punctuation, snake case, short brackets, an escape, a date format, no letters.
_CODE = (
    r"(?:^|[_./:(])[a-z]{4,}[_./:(=]|[a-z]{2}_[a-z]{2,}[_(\[]|[(|\[]\W?[)|\]]|[(\[]\w[)\]]"
    r"|\\\w\{|%\w\W%\w|^[\W\d]+$"
)
_TECHNICAL = (
    r"(?i)(?:^|[_-]|hmac)(?:(?:sha|md|aes|rsa|base|utf|[hrep]s|ed|x|sm|argon|pbkdf|oauth|u?int|uuidv?|erc|pkcs|[co]l?"
    r"|rfc|iso|tlsv?|wpa|fido|secp|chacha|varchar|python|win)-?\d{1,5}(?:id|k1?|r1|url|token|gcm|cbc)?|1password"
    r"|\d+-?(?:bits?|bytes?|char\w*|digits?|hours?|days?|min\w*))(?:$|[_/+:-]|sum$|(?-i:[A-Z][a-z]{3}))"
)
_NAME_PART = r"(?:[A-Z]{0,5}[a-z]{2,}+(?:[A-Z][a-z]{2,}+)*+|[A-Z]++|[a-z])?\d{0,4}[a-z]{0,2}"
_NAME = rf"{_NAME_PART}(?:[_./:+-]{_NAME_PART}(?![^_./:+-]))++"
_HEXADECIMAL = r"(?i)(?:0x|[a-z]{1,8}[_-])?[0-9a-f]++(?:-[0-9a-f]{4,12})*+"
_PIECE = r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+"
_PRONOUNCEABLE = (
    r"[A-Z][a-z]{7,}|(?i:(?=...)[^aeiouy]{0,3}(?:[aeiouy]{1,3}+(?:[^aeiouyqj][^aeiouyqjxz]{0,3})?+)++)"
)


def is_literal(value: str) -> bool:
    """Whether this is a value itself, and not a stand-in, a pointer to one or a description of one."""
    stem = re.fullmatch(r"([A-Za-z\d]{8,})\.[a-z]{2,4}", value)
    if stem and is_generated(stem[1]) and not (stem[1].islower() or stem[1].isupper()):
        return True  # nobody gives a file such a name
    if re.search(PLACEHOLDER, value) or re.match(_REFERENCE, value) or re.search(_TECHNICAL, value):
        return False
    return not (re.match(_SAMPLE, value) or _is_code(value))


def _is_disguised_sample(value: str) -> bool:
    """Manuals also write their samples as `P@ssw0rd`, or in base64."""
    if len(value) % 4 == 0 and re.fullmatch(r"[A-Za-z\d+/]+={0,2}", value):
        decoded = a2b_base64(value).decode("latin-1")
        if re.fullmatch("[ -~]+", decoded):
            return bool(re.match(_SAMPLE, decoded))
    return bool(re.match(_SAMPLE, re.sub(r"(?i)(?<=[a-z])[@$0134]{1,2}(?=[a-z])", _as_letters, value)))


def _as_letters(digits: re.Match[str]) -> str:
    return digits[0].translate(_DIGITS_FOR_LETTERS)


def _is_code(value: str) -> bool:
    """Both may hold brackets and operators, but code has words between them, and a password does not."""
    signs = len(re.findall(r"[(\[{<>|\\;,]|=[^=]|\*\*", value))
    if not signs:
        return False
    is_mixed = all(re.search(kind, value) for kind in ("[a-z]", "[A-Z]", r"\d"))
    is_random = is_generated(value) or (is_mixed and signs == 1 and not _words(value))
    return signs > 3 or not is_random or bool(re.search(_CODE, value))


def _words(value: str) -> list[str]:
    return [piece for piece in re.findall(_PIECE, value) if re.fullmatch(_PRONOUNCEABLE, piece)]


def is_generated(value: str) -> bool:
    """Whether a value is mostly pieces that cannot be pronounced. Names, even in camelCase, are words."""
    pieces = re.findall(_PIECE, value)
    in_words = sum(len(word) - 1 for word in _words(value))
    is_fragmented = len(pieces) >= 4 or re.fullmatch(r"[a-z]{5,}\d{4,}", value)
    return bool(is_fragmented) and sum(map(len, pieces)) >= 8 and in_words < 0.4 * sum(map(len, pieces))


def as_password(value: str) -> Likeness:
    # Plain words, whatever signs surround them, are the commonest case and the quickest to rule out.
    if len(value) < 6 or re.fullmatch(r"\W*+(?:[A-Z]?[a-z]{3,}+|[_./:-])++\W*+", value):
        return Likeness.NONE
    if not is_literal(value) or _is_disguised_sample(value):
        return Likeness.NONE
    lower, upper, digit = (bool(re.search(kind, value)) for kind in ("[a-z]", "[A-Z]", r"\d"))
    sign = bool(re.search(r"[@#$%^&*!~+?].|\d[@#$%^&*!]", value))
    if re.fullmatch(_HEXADECIMAL, value) and digit and not (lower and upper):
        return Likeness.FAIR if len(value) >= 16 else Likeness.WEAK
    if re.fullmatch(_NAME, value.strip("*%:")):
        return Likeness(digit + (lower and upper and "/" not in value and bool(re.search(r"\d{3}", value))))
    if len(re.findall("[-_./:]", value)) >= 2 and not is_generated(value):
        return Likeness(digit)  # prose joins words with several signs, and a person's password has few
    is_part_number = not lower and not sign and len(value) < 16
    is_mixed = sign and digit and (lower or upper) and len(value) >= 8
    if is_mixed or (is_generated(value) and not is_part_number):
        return Likeness.STRONG
    if (digit and lower + upper + sign >= 2) or re.search(r"[A-Za-z]\d{3}|\d{3}[A-Za-z]", value):
        return Likeness.FAIR
    return Likeness(digit or bool(re.search(r"[a-z][@#$!][A-Za-z]", value)))


def is_phrase(value: str, link: str) -> bool:
    """Whether plain letters are a password: they follow `=`, cannot be pronounced, or are many words."""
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
    value = re.sub(around, "", value)
    return value if "..." in value else value.rstrip(".,;:)]}?\\|")
