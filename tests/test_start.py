import nbformat

from labkit.cli import main


def test_copies_the_lessons_without_outputs_and_never_overwrites(tmp_path, capsys):
    folder = tmp_path / "my lessons"
    assert main(["start", str(folder), "--copy-only"]) == 0
    lesson = nbformat.read(folder / "03_hald_cement.ipynb", 4)
    code = [cell for cell in lesson.cells if cell.cell_type == "code"]
    assert code
    assert all(cell.outputs == [] and cell.execution_count is None for cell in code)
    (folder / "01_mammal_brain.ipynb").write_text("my work")
    (folder / "03_hald_cement.ipynb").unlink()
    assert main(["start", str(folder), "--copy-only"]) == 0
    assert (folder / "01_mammal_brain.ipynb").read_text() == "my work"
    assert (folder / "03_hald_cement.ipynb").exists()
    assert "kept your" in capsys.readouterr().out


def test_a_file_is_not_a_folder(tmp_path, capsys):
    (tmp_path / "notes").write_text("")
    assert main(["start", str(tmp_path / "notes")]) == 1
    assert "is a file" in capsys.readouterr().err
