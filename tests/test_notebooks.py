import nbformat
import pytest
from nbclient import NotebookClient

from tests.clusters import ROOT

SHOWN = {
    "1": ["iframe", "image/svg+xml"],
    "2": ["goes to Barack Obama", "The chance that this is wrong"],
    "3": ["image/svg+xml", "masked"],
    "4": ["'True'", "Fragments:"],
}


@pytest.mark.parametrize("path", sorted(ROOT.glob("notebooks/*.ipynb")), ids=lambda path: path.stem)
def test_it_runs(path, tmp_path):
    book = nbformat.read(path, 4)
    NotebookClient(book, timeout=300, resources={"metadata": {"path": tmp_path}}).execute()
    outputs = [output for cell in book.cells for output in cell.get("outputs", ())]
    assert all(expected in str(outputs) for expected in SHOWN[path.name[0]])
    assert not [output for output in outputs if "Warning" in output.get("text", "")]
