"""Measure the secret screen: python -m benchmarks.secrets_screen [FOLDER] [--rules FOLDER]

FOLDER holds ordinary text as `*.corpus.jsonl.gz` files, one `{"text", "title"?}` a line.
The folder after `--rules` holds checkouts of real rule files, one folder for each repository.
They are split in two by a hash of their path: tune on the even half, and keep the odd half for the result.
"""

import argparse
import gzip
import hashlib
import json
import re
import time
from pathlib import Path

from tests.rules.credentials import made_up_credentials
from wellkept.rules.secrets import find_secret

SEEDS = 100
HALVES = ("even", "odd")
HOSTILE = (
    "a",
    " ",
    "eyJ",
    "-eyJ",
    "sk-",
    "://a:",
    "password",
    "key=",
    "token: a_",
    "密码",
    "curl ",
    "Bearer ",
)
HOSTILE += ("PRIVATE KEY-----\n", "password for a ", "mysql -p", "secret=" + "a." * 99 + "! ")
HOSTILE += (
    "| key |\n",
    "a,pw,b\n",
    "user a1/",
    "token " + "a1-" * 60 + "! ",
    "pw: " + "aB" * 90 + "_( ",
    " -pa1",
    "1.2.3.4 ",
)
HOSTILE += ("Cookie: a=", "@a:", "pass" + " " * 150 + "x1y2z3", "key\n" + "a\n" * 40 + "$a1b2c3 ", "A")


def ordinary_texts(folder: Path) -> list[str]:
    texts = []
    for path in sorted(folder.rglob("*.corpus.jsonl.gz")):
        with gzip.open(path, "rt", encoding="utf-8") as lines:
            texts += [f"{row.get('title', '')}\n{row['text']}" for row in map(json.loads, lines)]
    return texts


def seconds(texts: list[str]) -> float:
    start = time.process_time()
    for text in texts:
        find_secret(text)
    return time.process_time() - start


def rule_files(folder: Path, half: str) -> list[str]:
    """The hash is of the path inside the repository, so a checkout's name does not move its files."""
    texts = []
    for path in sorted([*folder.glob("*/**/*.md"), *folder.glob("*/**/*.mdc")]):
        inside = "/".join(path.relative_to(folder).parts[1:])
        if path.is_file() and HALVES[hashlib.sha256(inside.encode()).digest()[0] % 2] == half:
            texts.append(path.read_text(encoding="utf-8", errors="replace"))
    return texts


def refusals(texts: list[str]) -> str:
    refused = sum(bool(find_secret(text)) for text in texts)
    return f"{refused} of {len(texts)} ({refused / max(len(texts), 1):.3%})"


def report_rule_files(folder: Path, half: str) -> None:
    files = rule_files(folder, half)
    paragraphs = [part for text in files for part in re.split(r"\n\s*\n", text) if part.strip()]
    print(f"Rule files refused, {half} half: {refusals(files)}; paragraphs: {refusals(paragraphs)}")


def report_ordinary_texts(texts: list[str]) -> None:
    caught = [sum(bool(find_secret(text)) for _, text in made_up_credentials(seed)) for seed in range(SEEDS)]
    print(f"Caught, of 100 credentials: mean {sum(caught) / SEEDS:.2f}, worst of {SEEDS} seeds {min(caught)}")
    print(f"Ordinary entries refused: {refusals(texts)}")
    whole = "\n".join(texts)
    pieces = [whole[at : at + 500] for at in range(0, len(whole), 500)]
    print(f"CPU time per 500 characters: {seconds(pieces) / len(pieces) * 1e6:.0f} microseconds")
    for unit in HOSTILE:
        small, large = (seconds([unit * (size // len(unit))]) for size in (16_000, 64_000))
        print(f"{unit[:20]!a:28} 16,000 characters {small * 1e3:6.1f} ms, 64,000 {large * 1e3:6.1f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?")
    parser.add_argument("--rules", type=Path, metavar="FOLDER", help="count refusals among real rule files")
    parser.add_argument("--half", choices=HALVES, help="read only this half of the rule files")
    arguments = parser.parse_args()
    if not (arguments.folder or arguments.rules):
        parser.error("name a folder of ordinary text, a folder of rule files, or both")
    if arguments.folder:
        texts = ordinary_texts(arguments.folder)
        if not texts:
            parser.error("the folder holds no *.corpus.jsonl.gz file")
        report_ordinary_texts(texts)
    if arguments.rules:
        for half in [arguments.half] if arguments.half else HALVES:
            report_rule_files(arguments.rules, half)


if __name__ == "__main__":
    main()
