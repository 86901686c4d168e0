"""Rule files for the tests on real hosts. Each states one fact, which must reach the model exactly once."""

from wellkept.model import Draft


def rule(name):
    return f"The rule of <{name}> holds."


def lay_out(root, memory, files):
    """`files` gives each name below `root` the text that comes before its rule."""
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(f"{text}\n\n## Rules\n\n- {rule(name)}\n", encoding="utf-8")
    memory.seed([Draft(text=rule(name), pinned=True, track="agent") for name in files])


def not_once(files, request):
    return {name: count for name in files if (count := request.count(rule(name))) != 1}
