"""Import each Markdown file of a folder into an empty store, and count what becomes of its lines.

python -m benchmarks.rule_files FOLDER [--as AGENTS.md]
"""

import argparse
import re
import tempfile
from collections import Counter
from pathlib import Path

from tests.formats.accounting import lost_lines
from wellkept import Caller, Memory, WellkeptError, import_memory


def trial(text: str, name: str, folder: Path) -> Counter[str]:
    path = folder / name
    path.write_text(text, encoding="utf-8")
    with Memory(folder / "home", caller=Caller(kind="person", workspace=str(folder))) as memory:
        report = import_memory(memory, path)
        facts = "\n".join(entry.text for entry in report.entries if entry.pinned)
        nevers = re.findall(r"(?im)^[-*] (.*\bnever\b.*?)\s*$", text) if report.facts else []
        return Counter(
            {
                "files": 1,
                "lines": text.count("\n"),
                "lines lost": len(lost_lines(text, report, report.entries)),
                "files with facts": bool(report.facts),
                "files with paths": any(entry.paths for entry in report.entries),
                "files with a secret or a bad record": bool(report.secrets or report.problems),
                "their bullets that say never": len(nevers),
                "of those, in the prompt": sum(line in facts for line in nevers),
                "changes on a second import": import_memory(memory, path).changes,
            }
        )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--as", dest="name", help="import each without its front matter, under this name")
    args = parser.parse_args()
    total: Counter[str] = Counter()
    for path in sorted(each for each in args.folder.rglob("*") if each.suffix in (".md", ".mdc")):
        text = path.read_text(encoding="utf-8-sig")
        text = re.sub(r"(?s)\A---\n.*?\n---\n", "", text) if args.name else text
        with tempfile.TemporaryDirectory() as folder:
            try:
                counts = trial(text, args.name or path.name, Path(folder))
            except WellkeptError as error:
                counts = Counter({"files refused": 1})
                print(f"{path}: {error.message}")
        if counts["lines lost"] or counts["changes on a second import"]:
            print(f"{path}: {dict(counts)}")
        total.update(counts)
    for label, count in total.items():
        print(f"{label}: {count}")
    return int(bool(total["lines lost"] or total["changes on a second import"]))


if __name__ == "__main__":
    raise SystemExit(main())
