"""Credentials that are known by their place in a URL, a command line, a header or a file."""

import re
from collections.abc import Callable

from wellkept.locales import N_
from wellkept.rules.secrets.values import VALUE, Likeness, as_key, as_password, is_literal, trimmed

_VALUE = rf"['\"]?({VALUE})"
_PRIVATE_KEY = (
    r"PRIVATE KEY(?: BLOCK)?-----(?:[\s>]|\\[rn]|[A-Za-z-]{4,12}: [^\n]{1,80}){0,80}+"
    r"(?:[\w+/]{16}|MII|[\w+/=]{4,15}\s{1,4}-----END)"
)
_URL = r"://([^\s/:]{0,100}+:(?:[^\s/]{3,200}|[^\s@\"'`]{3,200}+))@(?!sha256)[\w\[]"
_URL_TOKEN = r"://([\w-]{20,200})@(?![\w.]{0,40}sentry)"  # Sentry's are public
# Go's and Oracle's connection strings have no scheme. What follows the host tells them from mail addresses.
_CONNECTION = (
    r"[:/](?<=\w.)([^\s/:\"'`]{6,60})@"
    r"(?:tcp\(|unix\(|//|[\w.-]{2,60}+[:/]\w|(?!latest|next|main)[a-zA-Z]{3}\w{0,20}+(?!\S))"
)
_HOST_LOGIN = (
    r"\.\d{1,3}\.\d{1,3}\.\d++(?::\d++)?"
    r"(?:[ (,|]|[^\0-~]){1,8}[a-zA-Z]\w{1,30} ?[/: ] ?([!#-&(-.0-_a-~]{8,40})"
)
_PGPASS = r":(?:\d{4,5}|\*):[\w*-]{1,60}:[\w.*-]{1,60}:(?![\da-f:]+\])" + _VALUE
# These programs take a password after this option. For any other, the value must look like a strong one.
_CLIENT_OPTION = (
    r"(?=[ilmrsz7])(?:(?:mysql|maria)[^\n]{0,120}? -p(?! )|(?:mongo|sshpass|login|7z|rar)[^\n]{0,120}? -p"
    r"|redis-cli[^\n]{0,120}? -a|(?:sqlcmd|zip|ipmitool)[^\n]{0,120}? -P|ldap[^\n]{0,120}? -w) ?" + _VALUE
)
_ANY_OPTION = r" -[pPawWN] " + _VALUE
_USER_OPTION = r" (?:-[uUa]|--(?:proxy-)?user|--auth)[ =]?['\"]?[\w.@\\-]{1,60}[:%,](?!\d+\b|//)" + _VALUE
_TYPED_IN = rf"echo {_VALUE}['\"]? \| (?:sudo -S|(?:sudo )?(?:ch)?passwd|docker login)"
_COOKIES = r"(?i)(?:cookies?\W{1,6}(?=[\w.-]{1,40}=)| -b ['\"]|sess(?:ionid|id|data)(?==))([^\n]{16,600})"
_PIN = r"(?<![A-Za-z])PIN(?: code|_CODE| ?码)? ?(?:is|[:=：是为]) ?['\"`]?\d{4,8}\b"
_APP_PASSWORD = r"(?i)(?:pass\w{0,4}|密码)(?:\W{1,4}| is )((?:[a-z]{4} ){3}[a-z]{4})\b(?! [a-z])"
_PASSPHRASE = r"(?i)passphrase(?:['\"]? ?[:=] ?| is )['\"]((?:[a-z\d]{2,12} ){2,9}[a-z\d]{2,12})['\"]"
_SEED_PHRASE = r"(?i)(?:mnemonic|[ _]phrase|助记词)(?:\W{1,6}| is )((?:[a-z]{3,8} ){11}[a-z]{3,8})"
_PROSE = r"(?i)\b(?:the|and|are|for|with|from|your|must|when|only|used|word|passphrase|xxxx|abcd)\b"
_STOCK_PASSWORD = r"(?i)root|admin|guest|test|dev|postgres|(?-i:[A-Z_]+)|\d+[/?#].*|[:$].{0,8}"


def _is_url_password(login: str) -> bool:
    """Any value after the colon counts, except a default like `admin`, a variable or a port."""
    user, _colon, value = login.partition(":")
    return value != user and is_literal(value) and not re.fullmatch(_STOCK_PASSWORD, value)


def _at_least(likeness: Likeness) -> Callable[[str], bool]:
    return lambda value: as_password(trimmed(value)) >= likeness


def _holds_session(cookies: str) -> bool:
    return any(as_key(value) >= Likeness.FAIR for value in re.findall(r"=([\w%+/.:|-]{12,200})", cookies))


def _is_no_sentence(words: str) -> bool:
    return not re.search(_PROSE, words)


# Each row has the substrings that make a pattern worth running, the pattern, a test of what it captures,
# and the kind of secret.
_PLACES: tuple[tuple[tuple[str, ...], str, Callable[[str], bool], str], ...] = (
    (("PRIVATE KEY",), _PRIVATE_KEY, bool, N_("private key")),
    (("@",), _URL, _is_url_password, N_("password in a URL")),
    (("@",), _URL_TOKEN, lambda value: as_key(value) >= Likeness.FAIR, N_("password in a URL")),
    (("@",), _CONNECTION, _at_least(Likeness.FAIR), N_("password in a URL")),
    ((".",), _HOST_LOGIN, _at_least(Likeness.STRONG), N_("password")),
    ((":",), _PGPASS, _at_least(Likeness.WEAK), N_("password")),
    (("-p", "-P", "-a ", "-w "), _CLIENT_OPTION, _at_least(Likeness.WEAK), N_("password in a command")),
    ((" -",), _USER_OPTION, _at_least(Likeness.WEAK), N_("password in a command")),
    ((" -",), _ANY_OPTION, _at_least(Likeness.STRONG), N_("password in a command")),
    (("echo ",), _TYPED_IN, _at_least(Likeness.WEAK), N_("password in a command")),
    (("Cookie", "cookie", " -b ", "SESS", "sessionid"), _COOKIES, _holds_session, N_("authorization header")),
    (("PIN",), _PIN, bool, N_("password")),
    (("password", "Password", "PASS", "密码"), _APP_PASSWORD, _is_no_sentence, N_("password")),
    (("phrase", "PHRASE"), _PASSPHRASE, _is_no_sentence, N_("password")),
    (("nemonic", "MNEMONIC", " phrase", "助记词"), _SEED_PHRASE, _is_no_sentence, N_("private key")),
)


def find_placed(text: str) -> str | None:
    for markers, pattern, is_secret, kind in _PLACES:
        for marker in markers:
            if marker[0] in text and marker in text:
                if any(map(is_secret, re.findall("(?a)" + pattern, text))):
                    return kind
                break
    return None
