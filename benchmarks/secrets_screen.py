"""Measure the secret screen: python -m benchmarks.secrets_screen [FOLDER] [--rules FOLDER]

FOLDER holds ordinary text as `*.corpus.jsonl.gz` files, one `{"text", "title"?}` a line.
The folder after `--rules` holds checkouts of real rule files.
"""

import argparse
import gzip
import json
import random
import re
import time
from itertools import chain
from pathlib import Path

from benchmarks import secret_forms
from tests.rules.credentials import made_up_credentials
from wellkept.rules.secrets import find_secret

SEEDS = 100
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


def refusals(texts: list[str]) -> str:
    refused = sum(bool(find_secret(text)) for text in texts)
    return f"{refused} of {len(texts)} ({refused / max(len(texts), 1):.3%})"


def report_rule_files(folder: Path) -> None:
    paths = [path for path in folder.rglob("*") if path.suffix in (".md", ".mdc") and path.is_file()]
    files = [path.read_text(encoding="utf-8", errors="replace") for path in paths]
    paragraphs = [part for text in files for part in re.split(r"\n\s*\n", text) if part.strip()]
    print(f"Rule files refused: {refusals(files)}; paragraphs: {refusals(paragraphs)}")


def report_unseen_forms() -> None:
    filled = {
        group: [
            secret_forms.fill(form, random.Random(seed * 1000 + number))
            for number, form in enumerate(forms)
            for seed in range(20)
        ]
        for group, forms in secret_forms.LABELLED.items()
    }
    for group, texts in {**filled, "all": list(chain(*filled.values()))}.items():
        print(f"Labelled forms caught, {group}: {refusals(texts)}")
    print(f"Talk about credentials refused: {refusals(secret_forms.ORDINARY)}")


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
    arguments = parser.parse_args()
    report_unseen_forms()
    if arguments.folder:
        texts = ordinary_texts(arguments.folder)
        if not texts:
            parser.error("the folder holds no *.corpus.jsonl.gz file")
        report_ordinary_texts(texts)
    if arguments.rules:
        report_rule_files(arguments.rules)


if __name__ == "__main__":
    main()
