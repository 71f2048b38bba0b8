"""The whole workflow, in Chromium."""

import shlex
import subprocess
import sys
from urllib.parse import unquote
from zipfile import ZipFile

import pytest

import stylodist
from tests.app.using import cell, drop, headline, press, until
from tests.corpora import invented, punctuated, write

AUTHORS = ("Ann", "Bob", "Cy", "Di")
TEXTS = punctuated(invented(AUTHORS, works=5, words=1500, difference=0.5))
KNOWN = {f"{name}.txt": text for name, text in TEXTS.items() if not name.endswith("4")}
LETTER = {"letter_1.txt": TEXTS["Bob_4"]}
METADATA = "file,genre\n" + "".join(f"{n},{'verse' if n < 'C' else 'prose'}\n" for n in KNOWN)
ANSWERS = {
    "Who wrote this?": ("attribute", "Bob"),
    "Who wrote which part?": ("segment", "Bob"),
    "Same author or not?": ("verify", ""),
    "How do my texts group?": ("explore", "of the 16 texts"),
    "What sets two groups apart?": ("contrast", "Ann"),
    "Does style follow genre or year?": ("classify", "genre"),
    "Which measure works here?": ("sweep", "words"),
}
# It would take many minutes, so it is still running when it is cancelled.
SLOW = {
    "kind": "sweep",
    "answers": {"lengths": "20", "overlap": "0.95", "measures": "all", "workers": "1"},
}


def rows_in_sight(page):
    return page.locator(".body [role=row]")


@pytest.mark.parametrize("question", ANSWERS)
def test_from_dropped_files_to_an_answer(app, visit, question):
    kind, expected = ANSWERS[question]
    page = visit(app.address)
    drop(page, KNOWN | LETTER | {"metadata.csv": METADATA + "letter_1,\n"})
    page.get_by_label("Select letter_1.txt").check()
    press(page, "Mark as disputed")
    press(page, "Ask a question", "link")
    page.get_by_text("What do you want to know?").wait_for()
    press(page, question, "link")
    if kind == "verify":
        page.get_by_label("Who may have written it?").select_option("Bob")
    if kind == "sweep":
        page.get_by_text("More settings").click()
        page.get_by_label("Lengths").fill("200,400")
        page.get_by_label("Measures").fill("burrows,cosine-delta")
    page.get_by_role("button", name="Find out").wait_for()
    visit.look(page, f"form-{kind}")
    press(page, "Find out")
    shown = headline(page)
    project = unquote(page.url.split("/")[-3])
    result = stylodist.load(app.home / project / "runs" / "1" / "result")
    assert (result.kind.name, result.report.headline) == (kind, shown)
    assert expected in shown
    visit.look(page, f"report-{kind}")


def test_a_run_is_kept_repeated_and_compared(app, visit, tmp_path):
    project = app.project("Keep's", KNOWN)
    app.upload(project, LETTER, "?use=disputed")
    page = visit(app.page_of(project, "ask/attribute"))
    press(page, "Find out")
    headline(page)
    result = app.home / "Keep's" / "runs" / "1" / "result"

    # It equals the command line's on the user's own files, and so does the command that it shows.
    app.edit(project, "Ann_0.txt", "author", "Bob")  # A later edit must not change the run.
    known = write(tmp_path / "known", {name[:-4]: text for name, text in KNOWN.items()})
    letter = write(tmp_path, {"letter_1": LETTER["letter_1.txt"]}) / "letter_1.txt"
    direct = stylodist.attribute(known, letter, quiet=True)
    press(page, "Settings and command")
    visit.look(page, "command")
    words = shlex.split(page.get_by_label("In a terminal").inner_text(), posix=True)
    subprocess.run(
        [sys.executable, "-m", *words], cwd=tmp_path, env=app.environment, capture_output=True
    ).check_returncode()
    names = {}
    exec(page.get_by_label("In Python").inner_text(), names)
    kept = stylodist.load(result)
    direct.save(tmp_path / "direct")
    for name in ("verdicts", "candidates", "evidence", "validation"):
        saved = (result / f"{name}.csv").read_bytes()
        assert saved == (tmp_path / "direct" / f"{name}.csv").read_bytes()
        assert saved == (tmp_path / "stylodist-attribute" / f"{name}.csv").read_bytes()
    assert str(names["result"]) == str(kept)
    press(page, "Close")

    press(page, "Download")
    visit.look(page, "downloads")
    downloads = {}
    for name in ("figures/evidence.png", "verdicts.csv", "The whole folder"):
        with page.expect_download() as download:
            press(page, name, "link")
        downloads[name] = download.value.path()
    assert downloads["figures/evidence.png"].read_bytes().startswith(b"\x89PNG")
    assert downloads["verdicts.csv"].read_bytes() == (result / "verdicts.csv").read_bytes()
    with ZipFile(downloads["The whole folder"]) as archive:
        archive.extractall(tmp_path / "unpacked")
    assert str(stylodist.load(tmp_path / "unpacked")) == str(kept)
    press(page, "Close")

    visit.expected = ["400"]
    app.edit(project, "Ann_0.txt", "author", "Ann")
    press(page, "Run again with changes", "link")
    page.get_by_text("More settings").click()
    page.get_by_label("Method", exact=True).fill("burows")
    press(page, "Find out")
    page.get_by_text("Did you mean 'burrows'?").wait_for()
    visit.look(page, "form-error")
    page.get_by_label("Method", exact=True).fill("burrows")
    press(page, "Find out")
    page.get_by_text("Run 2 ·").wait_for()
    headline(page)
    press(page, "Results", "link")
    page.get_by_label("Compare run 1").check()
    page.get_by_label("Compare run 2").check()
    visit.look(page, "runs")
    press(page, "Compare side by side")
    page.get_by_text("Method: burrows").wait_for()
    for frame in page.locator("iframe").all():
        assert "Bob" in frame.content_frame.locator(".headline").inner_text()
    visit.look(page, "compare")


def test_a_damaged_file_and_a_misspelt_name_are_put_right_in_one_click(app, visit):
    page = visit(app.address)
    page.get_by_text("Drop your texts here").wait_for()
    visit.look(page, "start")
    drop(page, KNOWN | {"Ann_broken.docx": "PK not a document", "ANN_4.txt": TEXTS["Ann_4"]})
    page.get_by_role("button", name="Leave out Ann_broken").wait_for()
    assert page.locator("[data-file='Ann_broken.docx'] .badge").inner_text() == "Problem"
    visit.look(page, "texts")
    press(page, "Ask a question", "link")
    page.get_by_text("Ann_broken.docx cannot be read").first.wait_for()
    page.go_back()
    press(page, "Leave out Ann_broken")
    page.get_by_role("button", name="Call them all Ann", exact=True).click()
    until(lambda: not page.locator(".grave").count())
    assert cell(page, "Author", "ANN_4.txt").input_value() == "Ann"
    press(page, "Bob_0.txt")
    page.locator(".passage").get_by_text(TEXTS["Bob_0"][:60]).wait_for()
    visit.look(page, "preview")
    press(page, "Ask a question", "link")
    page.get_by_text("No text is disputed yet").first.wait_for()
    visit.look(page, "questions")

    visit.expected = ["400"]
    before = set(app.home.iterdir())
    page.goto(app.address)
    page.get_by_role("heading", name="Your projects").wait_for()
    drop(page, {"novels.zip": "PK cut short"})
    page.get_by_text("cannot unpack novels.zip").wait_for()
    until(lambda: set(app.home.iterdir()) == before)


def test_a_job_outlives_the_app_and_can_be_cancelled(app, visit):
    project = app.project("Long", KNOWN)
    app.ask("POST", f"{project}/runs", SLOW)
    app.ask("POST", f"{project}/runs", {"kind": "contrast"})  # It waits behind the first.
    visit.expected = ["ERR_CONNECTION", "ERR_EMPTY_RESPONSE"]
    old = visit(app.page_of(project, "run/1"))
    old.get_by_role("button", name="Cancel").wait_for()
    visit.look(old, "waiting")
    assert "Cancel it first" in app.ask("DELETE", project, status=400)["error"]
    app.stop()
    old.get_by_text("The app has stopped. Your projects").wait_for()
    app.start()
    page = visit(app.page_of(project, "run/1"))
    press(page, "Cancel")
    page.get_by_text("This run was cancelled").wait_for()
    visit.look(page, "cancelled")
    assert not (app.home / "Long" / "runs" / "1" / "result" / "job.toml").exists()
    page.goto(app.page_of(project, "run/2"))
    assert "Ann" in headline(page)


def test_two_tabs_keep_each_others_edits(app, visit):
    project = app.project("<img src=x onerror=alert(1)>", KNOWN)
    one, other = (visit(app.page_of(project, "texts")) for _ in range(2))
    markup = "=<b onclick='x'>Eve</b>"
    cell(one, "Author", "Ann_0.txt").fill(markup)
    cell(other, "Work", "Ann_0.txt").fill("Emma")
    one.keyboard.press("Enter")
    other.keyboard.press("Enter")
    until(lambda: cell(other, "Author", "Ann_0.txt").input_value() == markup)
    until(lambda: cell(one, "Work", "Ann_0.txt").input_value() == "Emma")
    assert one.locator("img, b[onclick]").count() == 0

    visit.expected = ["404"]
    one.goto(app.address)
    item = one.get_by_role("listitem").filter(has_text="<img")
    press(item, "Delete")
    press(one.get_by_role("dialog"), "Cancel")
    assert app.rows(project)
    press(item, "Delete")
    press(one.get_by_role("dialog"), "Delete")
    other.get_by_text("It may have been deleted in another tab").wait_for()


def test_a_long_table_draws_only_what_is_in_sight(app, visit):
    texts = invented([f"Writer{number:02}" for number in range(75)], works=10, words=40)
    project = app.project("Many", {f"{name}.txt": text for name, text in texts.items()})
    page = visit(app.page_of(project, "texts"))
    cell(page, "Author", "Writer00_0.txt").focus()
    for _ in range(45):  # Past the rows that were first drawn.
        page.keyboard.press("ArrowDown")
    page.keyboard.type("Zed\n")
    until(lambda: app.rows(project)["Writer04_5.txt"]["author"] == "Zed")
    page.get_by_role("grid").evaluate("grid => grid.scrollTop = grid.scrollHeight")
    cell(page, "Author", "Writer74_9.txt").wait_for()
    assert rows_in_sight(page).count() < 60

    press(page, "Add a column")
    page.get_by_label("Its name").fill("Genre")
    page.keyboard.press("Enter")
    cell(page, "Genre", "Writer74_9.txt").wait_for()
    page.get_by_label("Find texts").fill("writer1")
    page.get_by_label("Select all").check()
    press(page, "Change a column")
    page.get_by_role("dialog").get_by_role("combobox").select_option("genre")
    page.get_by_label("New value").fill("ode")
    page.keyboard.press("Enter")

    def odes():
        return sum(row["genre"] == "ode" for row in app.rows(project).values())

    until(lambda: odes() == 100)
    visit.look(page, "many")
    press(page, "Undo")
    until(lambda: odes() == 0)


def test_the_example_names_jefferson(app, visit):
    page = visit(app.address)
    press(page, "Try the example")
    assert "Thomas Jefferson" in headline(page)
    visit.look(page, "example")
    result = app.home / "Example_ the early presidents" / "runs" / "1" / "result"
    assert list(stylodist.load(result).verdicts.author) == ["Thomas Jefferson"]
