import json
import os
import shutil
import time
from itertools import count
from pathlib import Path
from uuid import uuid4

import fsspec
import pytest
from fsspec.implementations.memory import MemoryFileSystem

from stylodist import DamagedResultError, FolderInUseError, KeptElsewhereError, StylodistError
from stylodist import locations as locations_module
from stylodist.engine.store import Store
from stylodist.locations import locate
from stylodist.results import files, locks
from stylodist.results.claims import Claim
from stylodist.results.reserving import is_reserved, reserve, reserve_free, settle
from tests.results import jobs
from tests.results.jobs import is_killed, publish, results_of, visible, writer

NOTES = {"notes.txt": b"mine"}


def with_old_results(folder):
    publish(folder, "old")
    (folder / "notes.txt").write_bytes(b"mine")
    return folder


def leftovers(folder):
    return [path.name for path in folder.rglob(".*")]


def killed_while_moving(folder):
    """Leaves a folder whose old results have gone, and whose new ones have partly come."""
    assert is_killed(jobs.publish_until_moving, with_old_results(folder), "new", "table.csv")
    assert (folder / "new.csv").exists()
    return folder


@pytest.mark.parametrize("existing", [False, True])
def test_a_kill_at_any_step_leaves_the_old_results_or_the_new(tmp_path, existing):
    old = results_of("old") | NOTES if existing else {}
    new = results_of("new") | NOTES if existing else results_of("new")
    outcomes = []
    for step in count():
        out = tmp_path / str(step) / "out"
        if existing:
            with_old_results(out)
        if not is_killed(jobs.publish_until_killed, out, "new", step):
            break
        seen = visible(out)
        assert seen.items() <= old.items() or seen.items() <= new.items(), "they are mixed"
        assert seen in (old, new) or not (out / "job.toml").exists()
        if step % 2:  # Someone opens the folder first.
            settle(out)
            assert visible(out) in (old, new)
            outcomes.append(visible(out) == new)
        publish(out, "new", overwrite=existing)
        assert visible(out) == new
        assert (list(out.parent.iterdir()), leftovers(out)) == ([out], [])
    assert set(outcomes) == {False, True}
    assert outcomes == sorted(outcomes)


def test_a_kill_at_any_step_of_recovery_loses_nothing(tmp_path):
    interrupted = killed_while_moving(tmp_path / "interrupted")
    for step in count():
        out = shutil.copytree(interrupted, tmp_path / str(step))
        killed = is_killed(jobs.settle_until_killed, out, step)
        settle(out)
        assert visible(out) == results_of("new") | NOTES
        if not killed:
            break
    assert step > 5


def test_a_file_saved_after_a_kill_is_not_replaced_by_recovery(tmp_path):
    out = killed_while_moving(tmp_path / "out")
    (out / "table.csv").write_bytes(b"mine")
    with pytest.warns(UserWarning, match="kept, whole, in .*out-2"):
        settle(out)
    assert visible(out) == results_of("old") | NOTES | {"table.csv": b"mine"}
    assert visible(tmp_path / "out-2") == results_of("new") | {
        "earlier/table.csv": results_of("old")["table.csv"]
    }


@pytest.mark.parametrize("existing", [False, True])
def test_of_two_jobs_that_race_at_any_step_exactly_one_has_the_folder(tmp_path, existing):
    winners = set()
    for step in count():
        out = tmp_path / str(step) / "out"
        (out if existing else out.parent).mkdir(parents=True)
        here, there = jobs.PROCESSES.Pipe()
        child = jobs.PROCESSES.Process(
            target=jobs.publish_with_a_pause, args=(out, "first", step, there)
        )
        child.start()
        if here.recv() != "paused":
            child.join()
            break
        try:
            publish(out, "second", overwrite=False)
            second = "published"
        except StylodistError as error:
            second = type(error).__name__
        here.send("go on")
        endings = {"first": here.recv(), "second": second}
        child.join()
        (winner,) = [job for job, ending in endings.items() if ending == "published"]
        assert "KeptElsewhereError" not in endings.values()  # The loser did no work.
        assert visible(out) == results_of(winner)
        assert (list(out.parent.iterdir()), leftovers(out)) == ([out], [])
        winners.add(winner)
    assert winners == {"first", "second"}


def test_a_folder_made_after_its_reservation_is_still_reserved(tmp_path):
    with reserve(tmp_path / "out", Claim("first")):
        (tmp_path / "out").mkdir()
        assert is_reserved(tmp_path / "out")
        with pytest.raises(FolderInUseError):
            reserve(tmp_path / "out", Claim("second"))
    assert not is_reserved(tmp_path / "out")


def test_jobs_without_a_folder_each_get_their_own(tmp_path):
    with reserve_free(tmp_path / "out", Claim("a")) as one:
        with reserve_free(tmp_path / "out", Claim("b")) as other:
            other.publish(writer("b"))
        one.publish(writer("a"))
    assert visible(tmp_path / "out") == results_of("a")
    assert visible(tmp_path / "out-2") == results_of("b")


def test_a_job_that_fails_leaves_not_even_its_parent_folders(tmp_path):
    with pytest.raises(ZeroDivisionError), reserve(tmp_path / "a" / "b" / "out", Claim("a")):
        raise ZeroDivisionError
    assert not list(tmp_path.iterdir())


def test_finished_work_is_kept_when_a_file_is_saved_in_its_folder(tmp_path):
    out = tmp_path / "out"
    with reserve(out, Claim("new")) as reservation:
        out.mkdir()
        (out / "table.csv").write_bytes(b"mine")
        with pytest.raises(KeptElsewhereError, match=r"table\.csv.*kept, whole, in .*out-2"):
            reservation.publish(writer("new"))
    assert visible(out) == {"table.csv": b"mine"}
    assert visible(tmp_path / "out-2") == results_of("new")
    assert not leftovers(tmp_path)


@pytest.mark.skipif(os.name == "nt", reason="Windows does not delete a lock that is held")
def test_finished_work_is_kept_when_its_folder_is_deleted_and_taken(tmp_path):
    out = tmp_path / "out"
    out.mkdir()
    with reserve(out, Claim("first")) as first:
        shutil.rmtree(out)
        with reserve(out, Claim("second")) as second:
            with pytest.raises(KeptElsewhereError) as error:
                first.publish(writer("first"))
            second.publish(writer("second"))
    assert visible(out) == results_of("second")
    assert visible(error.value.folder) == results_of("first")


def test_a_file_that_cannot_be_moved_at_any_step_rolls_everything_back(tmp_path, monkeypatch):
    """As on Windows, when Excel has it open."""
    move = files.move
    for step in count():
        out = with_old_results(tmp_path / str(step) / "out")
        moves = count()

        def refusing_once(source, target, step=step, moves=moves):
            if next(moves) == step:
                raise PermissionError(13, "Permission denied", str(source))
            move(source, target)

        with monkeypatch.context() as patched:
            patched.setattr(files, "move", refusing_once)
            try:
                publish(out, "new")
                break
            except KeptElsewhereError as error:
                assert visible(error.folder) == results_of("new")
        assert visible(out) == results_of("old") | NOTES
        assert not leftovers(out.parent)
        publish(out, "new")
        assert visible(out) == results_of("new") | NOTES
    assert step > 12


def test_finished_work_is_kept_when_its_disk_is_full(tmp_path):
    def write(draft):
        if draft.is_relative_to(tmp_path):
            raise OSError(28, "No space left on device")
        return writer("new")(draft)

    with (
        reserve(tmp_path / "out", Claim("new")) as reservation,
        pytest.raises(KeptElsewhereError, match="No space left") as error,
    ):
        reservation.publish(write, can_repeat=True)
    assert visible(error.value.folder) == results_of("new")
    assert not leftovers(tmp_path)


def test_a_draft_that_has_lost_a_file_is_not_published(tmp_path):
    def write(draft):
        written = writer("new")(draft)
        (draft / "table.csv").unlink()
        return written

    with (
        reserve(tmp_path / "out", Claim("new")) as reservation,
        pytest.raises(StylodistError, match=r"table\.csv was deleted"),
    ):
        reservation.publish(write)
    assert not (tmp_path / "out").exists()


def test_results_are_not_written_through_a_link(tmp_path):
    (tmp_path / "elsewhere").mkdir()
    (tmp_path / "elsewhere" / "a.svg").write_bytes(b"mine")
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / "figures").symlink_to(tmp_path / "elsewhere")
    (tmp_path / "out" / "table.csv").symlink_to(tmp_path / "elsewhere" / "a.svg")
    publish(tmp_path / "out", "new")
    assert visible(tmp_path / "elsewhere") == {"a.svg": b"mine"}
    assert visible(tmp_path / "out") == results_of("new")


@pytest.mark.parametrize("name", ["../mine.txt", "link/mine.txt"])
def test_a_journal_reaches_nothing_outside_its_folder(tmp_path, name):
    (tmp_path / "mine.txt").write_bytes(b"mine")
    stage = tmp_path / "out" / files.DRAFT
    (stage / "new").mkdir(parents=True)
    (stage / "new" / "job.toml").touch()
    (tmp_path / "out" / "link").symlink_to(tmp_path)
    entries = {"new": {}, "displaced": {name: files.hash_of(tmp_path / "mine.txt")}}
    (stage / "journal.json").write_text(json.dumps(entries))
    with pytest.raises(DamagedResultError):
        settle(tmp_path / "out")
    assert (tmp_path / "mine.txt").read_bytes() == b"mine"


def test_at_a_url_an_interruption_at_any_step_is_finished_by_the_next_job(monkeypatch):
    """A move there is a copy and then a deletion, so it can stop halfway."""
    delete = MemoryFileSystem.rm
    for step in count():
        out = with_old_results(locate(f"memory://{uuid4().hex}/out"))
        deletions = count()

        def dying(*arguments, step=step, deletions=deletions, **options):
            if next(deletions) >= step:
                raise SystemExit
            delete(*arguments, **options)

        with monkeypatch.context() as patched:
            patched.setattr(MemoryFileSystem, "rm", dying)
            try:
                publish(out, "new")
                break
            except SystemExit:
                pass
        settle(out)
        assert visible(out) in (results_of("old") | NOTES, results_of("new") | NOTES)
        publish(out, "new")
        assert visible(out) == results_of("new") | NOTES
        assert not (out / files.DRAFT).exists()
    assert step > 12


def test_at_a_url_another_computer_is_kept_out_until_the_lease_ends(tmp_path, monkeypatch):
    out = locate(f"memory://{uuid4().hex}/out")
    with reserve(out, Claim("first")) as first:
        monkeypatch.setenv("STYLODIST_CACHE", str(tmp_path / "another computer"))
        monkeypatch.chdir(tmp_path)
        with pytest.raises(FolderInUseError):
            publish(out, "second")
        later = time.time() + locks.LEASE_SECONDS + 1
        monkeypatch.setattr(locks.time, "time", lambda: later)
        publish(out, "second")
        with pytest.raises(KeptElsewhereError) as error:
            first.publish(writer("first"))
    assert visible(out) == results_of("second")
    assert visible(error.value.folder) == results_of("first")


def test_a_mistyped_bucket_is_not_created(monkeypatch):
    monkeypatch.setattr(locations_module, "_OBJECT_STORE", locations_module._URL)
    bucket = uuid4().hex
    for write in (lambda path: publish(path, "a"), lambda path: files.write_whole(path, b"")):
        with pytest.raises(StylodistError, match=f"there is no bucket '{bucket}'"):
            write(locate(f"memory://{bucket}/out"))
    monkeypatch.setattr(MemoryFileSystem, "makedirs", lambda *_, **__: pytest.fail("it was made"))
    Store(f"memory://{uuid4().hex}/cache", 100).write("0" * 64, b"")
    assert not fsspec.filesystem("memory").exists(bucket)


@pytest.mark.parametrize("remote", [False, True])
def test_a_file_is_written_whole_or_left_alone(tmp_path, remote, monkeypatch):
    path = (locate(f"memory://{uuid4().hex}") if remote else tmp_path) / "models" / "a.npz"
    files.write_whole(path, b"first")

    write = type(path).write_bytes

    def half(self, data):
        write(self, data[:2])
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(type(path) if remote else Path, "write_bytes", half)
    with pytest.raises(StylodistError, match=r"a\.npz: No space left"):
        files.write_whole(path, b"second")
    assert {file.name: file.read_bytes() for file in path.parent.iterdir()} == {"a.npz": b"first"}
