from tuner.project.manifest import File, Manifest
from tuner.project.restoring import write_files


def test_no_name_or_link_leads_out_of_the_folder(tmp_path):
    folder, other = tmp_path / "a" / "out", tmp_path / "other"
    folder.mkdir(parents=True)
    other.mkdir()
    names = ["../x", "../../x", f"{other}/y", "sub/../../z", "link/w", "-rf", "new\nline"]
    links = {"link": str(other), "up": "../..", "up/deeper": "-rf", "../l": "../x"}
    files = dict.fromkeys(names, File("", 1, False, True))
    written = write_files(Manifest("/", files, links, {}, "", read=lambda _: b"1"), folder, {})
    assert len(set(written)) == len(names)
    outside = [path for path in tmp_path.rglob("*") if not path.is_relative_to(folder)]
    assert sorted(outside) == [folder.parent, other]
    assert all(path.resolve().is_relative_to(folder) for path in folder.rglob("*"))
