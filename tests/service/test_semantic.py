"""Search by meaning on the real model, which a hub on loopback serves from a folder."""

import json
import os
import shutil
import subprocess
import sys
import threading
from contextlib import closing
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlsplit

import apsw
import pytest
from msgspec.structs import replace

from wellkept import Memory
from wellkept.model import Caller, Draft

MODEL = Path(
    os.environ.get("WELLKEPT_TEST_MODEL") or Path(__file__).parents[2] / ".cache" / "model"
).absolute()
FILES = ("config.json", "tokenizer.json", "model.safetensors", "1_Pooling/config.json")
QUESTION = "怎么备份数据库？"
NOTES = {
    "Backups": "The database is backed up every night with a dump.",
    "Colours": "The owner likes a dark theme in the editor.",
}


class Hub(SimpleHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        if "/tree/" not in self.path:
            return super().do_GET()
        listing = json.dumps(
            [{"type": "file", "path": name, "size": 1, "oid": "0"} for name in FILES]
        ).encode()
        self.send_response(200 if "sentence-transformers/" in self.path else 404)
        self.send_header("Content-Length", str(len(listing)))
        self.end_headers()
        return self.wfile.write(listing)

    def translate_path(self, path):
        return str(MODEL / urlsplit(path).path.partition("/resolve/")[2].partition("/")[2])

    def end_headers(self):
        self.send_header("X-Repo-Commit", "a" * 40)
        self.send_header("ETag", f'"{abs(hash(self.path))}"')
        super().end_headers()

    def log_message(self, *_arguments):
        pass


def wellkept(home, *words, hub=None):
    environ = {
        name: value for name, value in os.environ.items() if not name.startswith(("DSH_", "CLAUDE", "CODEX_"))
    }
    environ |= {"DSH_HOME": str(home), "HF_HOME": str(home / "hf"), "NO_PROXY": "127.0.0.1"}
    environ |= {"HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}"} if hub else {"HF_HUB_OFFLINE": "1"}
    command = [sys.executable, "-m", "wellkept", "semantic", *words]
    return subprocess.run(command, env=environ, capture_output=True, encoding="utf-8")


@pytest.fixture(scope="module")
def hub():
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.asked = []
        threading.Thread(target=server.serve_forever).start()
        yield server
        server.shutdown()


@pytest.fixture(scope="module")
def downloaded(tmp_path_factory, hub):
    assert MODEL.is_dir(), "`make test-heavy` fetches the model for these tests"
    home = tmp_path_factory.mktemp("downloaded")
    done = wellkept(home, "download", hub=hub)
    assert done.returncode == 0, done.stderr
    return home, done


@pytest.fixture
def memory(downloaded, home, workspace):
    shutil.copytree(
        downloaded[0] / "wellkept" / "models", home / "wellkept" / "models", copy_function=os.link
    )
    with Memory(home, caller=Caller(kind="person", workspace=str(workspace))) as opened:
        for title, body in NOTES.items():
            opened.save(title, body)
        yield opened
        finish_embedding()


def finish_embedding():
    for thread in threading.enumerate():
        if thread.name == "wellkept-embedding":
            thread.join()


def titles(memory, query=QUESTION):
    return [hit.title for hit in memory.search(query)]


def vectors_file(home):
    [path] = home.rglob("*.vectors")
    return path


def test_status_says_what_is_missing(home):
    status = json.loads(wellkept(home, "status", "--json").stdout)
    assert not status["ready"]
    assert "semantic" in status["reason"]


def test_a_model_that_does_not_load_leaves_search_by_words(home, workspace):
    from wellkept.service.recall.embeddings import model_folder

    with Memory(home, caller=Caller(kind="person", workspace=str(workspace))) as memory:
        model_folder(home, memory.config.semantic.model).mkdir(parents=True)
        memory.save("Backups", NOTES["Backups"])
        assert titles(memory, "database") == ["Backups"]
        finish_embedding()
    assert not json.loads(wellkept(home, "status", "--json").stdout)["ready"]


@pytest.mark.semantic
def test_the_download_shows_progress_and_asks_only_for_the_model(downloaded, hub):
    home, done = downloaded
    assert "Preparing" in done.stderr or "Downloading" in done.stderr
    assert all("/resolve/" in path or "/tree/" in path for path in hub.asked)
    assert json.loads(wellkept(home, "status", "--json").stdout)["ready"]
    assert sorted(file.name for file in home.glob("wellkept/models/*/*")) == ["model.onnx", "tokenizer.json"]


@pytest.mark.semantic
@pytest.mark.parametrize("model", ["nobody/nothing", "wellkept"])  # an unknown name; a folder with no model
def test_a_wrong_model_is_named_and_leaves_nothing(home, hub, model):
    (home / "wellkept").mkdir(parents=True)
    (home / "wellkept" / "config.yml").write_text(f"semantic: {{model: {model}}}", encoding="utf-8")
    done = wellkept(home, "download", hub=hub)
    assert done.returncode == 1
    assert model in done.stderr
    assert "Traceback" not in done.stderr
    assert list(home.glob("wellkept/models/*")) == []


@pytest.mark.semantic
def test_a_chinese_question_finds_an_english_note_in_its_own_workspace(
    memory, home, workspace, other_workspace
):
    assert not list(home.rglob("*.vectors")), "a write embeds nothing"
    assert titles(memory) == ["Backups"]
    assert titles(memory, "企鹅吃什么鱼") == []
    assert titles(memory.acting_as(replace(memory.caller, workspace=str(other_workspace)))) == []
    with Memory(home, workspace=workspace, config={"semantic": {"enabled": False}}) as plain:
        assert titles(plain) == []
    with Memory(home, workspace=workspace, read_only=True) as sandboxed:
        assert titles(sandboxed) == ["Backups"]


@pytest.mark.semantic
def test_many_entries_are_embedded_in_the_background(memory, home):
    memory.seed(Draft(text=f"Meeting number {number}") for number in range(30))
    memory.hints("hello")
    finish_embedding()
    assert json.loads(wellkept(home, "status", "--json").stdout)["embedded"] == 32


@pytest.mark.semantic
def test_an_updated_note_loses_its_old_meaning(memory):
    memory.update(memory.search(QUESTION)[0].id, title="Lunch", body="The team eats noodles on Fridays.")
    assert titles(memory) == []
    assert titles(memory, "午饭吃面条") == ["Lunch"]


@pytest.mark.semantic
def test_a_purge_erases_the_vector(memory, home):
    [hit] = memory.search(QUESTION)
    finish_embedding()
    with closing(apsw.Connection(str(vectors_file(home)))) as db:
        vector = db.execute("SELECT vector FROM vectors WHERE id = ?", (hit.id,)).get
    memory.purge(hit.id)
    kept = [file.read_bytes() for file in vectors_file(home).parent.iterdir()]
    assert not any(vector[100:164] in data for data in kept)
    assert titles(memory, "编辑器用什么主题") == ["Colours"]


@pytest.mark.semantic
def test_damaged_vectors_are_made_again(memory, home):
    assert titles(memory) == ["Backups"]
    finish_embedding()
    vectors_file(home).write_bytes(b"junk" * 999)
    Path(f"{vectors_file(home)}-wal").unlink(missing_ok=True)
    assert titles(memory) == ["Backups"]
