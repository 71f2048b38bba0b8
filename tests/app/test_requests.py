"""What the app accepts, what it refuses, and the files that it keeps."""

import io
import shlex
import socket
from urllib.parse import urlsplit
from zipfile import ZIP_DEFLATED, ZipFile

import psutil
import pytest

import stylodist
from stylodist.app.keeping import command_for
from stylodist.cli.options import parse
from tests.app.using import packed, until
from tests.corpora import invented

FILES = {f"{name}.txt": text for name, text in invented(words=200).items()}


def zipped(files):
    with ZipFile(data := io.BytesIO(), "w", ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return data.getvalue()


def everything_in(folder):
    return {path for path in folder.rglob("*") if path.name != ".lock"}


def test_it_listens_only_on_loopback(app):
    sockets = psutil.Process(app.process.pid).net_connections()
    assert {each.laddr.ip for each in sockets if each.status == "LISTEN"} == {"127.0.0.1"}


def test_it_needs_its_token_host_and_origin(app):
    address = urlsplit(app.address)
    own = {"Origin": f"http://{address.netloc}"}
    assert app.send("GET", "api/projects", headers=own)[0].status == 200
    for path in ("/", "/api/projects", "/static/main.js", address.path[:-2] + "/"):
        assert app.send("GET", path)[0].status == 403
    for headers in (
        {"Host": f"elsewhere.example:{address.port}"},
        {"Origin": "http://elsewhere.example"},
        {"Origin": f"http://127.0.0.1:{address.port + 1}"},
        {"Origin": "null"},
    ):
        assert app.send("POST", "api/projects", {"name": "Forged"}, headers)[0].status == 403
    assert not (app.home / "Forged").exists()


def test_no_request_leaves_the_projects_folder(app, tmp_path):
    secret = tmp_path / "secret.txt"
    secret.write_text("private words")
    project = app.project("../Inside", FILES)
    folder = app.home / "_Inside"
    (folder / "texts" / "link.txt").symlink_to(secret)
    with (folder / "texts" / "metadata.csv").open("a") as table:
        table.write(f"link.txt,Eve,x,known\n{secret},Eve,y,known\n")
    assert app.rows(project).keys() == FILES.keys()
    (folder / "runs" / "1" / "result").mkdir(parents=True)
    (folder / "runs" / "1" / "run.toml").touch()
    for path in (
        f"{project}/text?file={secret}",
        f"{project}/text?file=link.txt",
        f"{project}/runs/1/files/{secret}",
        f"{project}/runs/1/files/..%2F..%2F..%2Fproject.toml",
        "static/..%2Froutes.py",
        "api/projects/..",
    ):
        assert app.send("GET", path)[0].status == 404, path
    for name in ("../out.txt", str(tmp_path / "out.txt"), "a\\..\\..\\out.txt"):
        app.upload(project, {name: "words"}, status=400)
    for name in ("out", "corpus", "model", "embeddings"):
        asked = {"kind": "explore", "answers": {name: str(tmp_path)}}
        assert name in app.ask("POST", f"{project}/runs", asked, 400)["error"]
    app.upload(project, {"t.csv": "id,text\n../../out,some words\n"})
    assert "_/_/out.txt" in app.rows(project)
    assert list(tmp_path.iterdir()) == [secret]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"Di_0.txt": "good words", "bad.zip": b"PK\x03\x04"}, "cannot unpack bad.zip"),
        ({"bomb.zip": zipped({"a.txt": b"a" * 60_000_000})}, "200 times"),
        ({"photo.jpg": b"\xff\xd8"}, "photo.jpg (not in a format"),
        ({"rows.csv": "who,body\nAnn,words\n"}, "needs a header that names text"),
        ({"t.csv": "id,text\nnew/a,words\nAnn_0.txt/b,words\n"}, "Cannot use"),
    ],
)
def test_a_failed_upload_leaves_nothing(app, files, message):
    project = app.project("Failing", FILES)
    before = everything_in(app.home)
    assert message in app.upload(project, files, status=400)["error"]
    assert everything_in(app.home) == before


def test_nor_does_one_that_is_too_large_or_broken_off(app):
    project = app.project("Broken", FILES)
    before = everything_in(app.home)
    claim = b'[{"name": "a.txt", "size": 300000000}]\n'
    assert "limit is 250 MB" in app.ask("POST", f"{project}/texts", claim, 400)["error"]
    assert "Only a part" in app.ask("POST", f"{project}/texts", packed(FILES)[:-9], 400)["error"]
    address = urlsplit(app.address)
    with socket.create_connection((address.hostname, address.port)) as connection:
        head = f"POST {address.path}{project}/texts HTTP/1.1\r\nHost: {address.netloc}\r\n"
        connection.sendall(f"{head}Content-Length: 9999\r\n\r\n[".encode())
        until(lambda: everything_in(app.home) != before)
    until(lambda: everything_in(app.home) == before)


@pytest.mark.parametrize(
    "files",
    [
        {f"My novels/{name}": text for name, text in FILES.items()},
        {name.replace("_", "/"): text for name, text in FILES.items()},
        {"novels.zip": zipped(FILES)},
        {"t.csv": "Author;Text\n" + "".join(f"{n[:-6]};{t}\n" for n, t in FILES.items())},
    ],
)
def test_every_layout_gives_the_same_authors(app, files):
    project = app.project("Layout", files)
    authors = [name[:-6] for name in FILES]
    assert [row["author"] for row in app.rows(project).values()] == authors
    assert app.upload(project, files)["count"] == 0


def test_one_authors_folder_a_namesake_and_later_metadata(app):
    project = app.project("Parts", {"Austen/Pride_and_Prejudice.txt": "a", "Austen/Emma.txt": "b"})
    app.upload(project, {"Austen/emma.md": "c", "Austen/Persuasion.txt": "d"})
    app.upload(
        project, {"mail.csv": "who,body\nEve,words\n"}, "?text_column=body&author_column=who"
    )
    app.upload(project, {"metadata.csv": "file,year\nPersuasion,1817\n"})
    rows = app.rows(project)
    assert [row["author"] for row in rows.values()] == ["Austen"] * 4 + ["Eve"]
    assert "Austen/emma (2).md" in rows and rows["Austen/Persuasion.txt"]["year"] == "1817"


def test_the_table_is_the_metadata_that_commands_read(app):
    project = app.project("Plain", FILES | {"=Di_0.txt": "other words"})
    app.edit(project, "Ann_0.txt", "author", "=SUM(1) Толстой")
    app.edit(project, "Bob_0.txt", "author", "")
    app.edit(project, "Bob_0.txt", "use", "dubious", 400)
    app.edit(project, "Bob_0.txt", "file", "Ann_1.txt", 400)
    folder = app.home / "Plain" / "texts"
    table = (folder / "metadata.csv").read_text("utf-8")
    assert ",'=SUM(1)" in table and "\n=" not in table
    authors = stylodist.inspect(folder, quiet=True).texts.set_index("text").author
    assert dict(authors) == {name[:-4]: row["author"] for name, row in app.rows(project).items()}
    assert authors["Ann_0"] == "=SUM(1) Толстой" and authors["Bob_0"] == ""


def test_copies_and_volumes_have_remedies(app):
    files = {f"Ann_Saga {n}.txt": FILES[f"Ann_{n}.txt"] for n in (1, 2)}
    files |= {"Bob_Ode.txt": FILES["Bob_0.txt"], "Bob_Copy.txt": FILES["Bob_0.txt"]}
    project = app.project("Remedies", files)
    found = {each["kind"]: each for each in app.ask("GET", f"{project}/check")["findings"]}
    for kind in ("volumes", "shared-text"):
        app.ask("PATCH", f"{project}/table", found[kind]["notes"][0]["remedies"][0])
    assert {each["kind"] for each in app.ask("GET", f"{project}/check")["findings"]} == {"one-work"}


def test_a_forms_mistakes_stand_at_their_fields(app):
    project = app.project("Form", FILES)
    answers = {"length": "long", "strength": "7", "linkage": "average"}
    refusal = app.ask("POST", f"{project}/runs", {"kind": "explore", "answers": answers}, 400)
    assert refusal["problems"].keys() == {"length", "strength"}
    assert "disputed" in app.ask("POST", f"{project}/runs", {"kind": "attribute"}, 400)["error"]
    assert app.ask("GET", f"{project}/runs") == []


def test_a_shown_command_is_read_back_as_it_was_meant():
    settings = {"corpus": "/a b/it's", "primary": "-x; $y", "punctuation": True, "length": 50}
    read = parse(shlex.split(command_for("contrast", settings))[1:])
    assert read.values == settings | {"length": "50"}


def test_a_project_of_a_later_format_is_left_alone(app):
    project = app.project("Later", FILES)
    (app.home / "Later" / "project.toml").write_text("format = 2\n")
    assert "Upgrade" in app.edit(project, "Ann_0.txt", "author", "Eve", 400)["error"]
    listed = {each["id"]: each for each in app.ask("GET", "api/projects")["projects"]}
    assert "Upgrade" in listed["Later"]["error"]


def test_the_driver_that_waits_for_a_job_ends_with_the_app(app):
    def waiting():
        found = psutil.process_iter(["cmdline"])
        ours = ["stylodist.api.standby", str(app.process.pid)]
        return [each for each in found if (each.info["cmdline"] or [])[-3::2] == ours]

    project = app.project("Ready", FILES)
    for _ in range(2):
        app.ask("GET", f"{project}/questions")
    assert len(waiting()) == 1
    app.stop()
    until(lambda: not waiting())
    app.start()
