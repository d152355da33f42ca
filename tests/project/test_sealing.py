"""A version plays what it played when it was saved, or is refused by the name of what changed."""

import os
import random
import shutil
import subprocess
import sys
import venv
from pathlib import Path

import pytest

import tuner
from tests.project.random_projects import make_project
from tests.repositories import commit_all, git, needs_git
from tests.study.runs.test_frozen import project, seen, strengths, study, write  # noqa: F401
from tuner.project import digests, selection, walk
from tuner.study.config.setup import load_setup

PYTHON = f"{sys.executable} -S -B"


def manifest():
    return load_setup("s.toml").freezer.snapshots["bot"]


def before_and_after(edits):
    """Save the bot, make the edits, and return what the version and today's bot then print."""
    tuner.save("s.toml", "v1")
    write(edits)
    Path(os.environ["SEEN"]).write_text("")
    return strengths("@v1", "@v1").pop(), strengths("bot", "bot").pop()


def assert_pinned(path, text="9"):
    tuner.save("s.toml", "v1")
    assert strengths("@v1", "@v1") == {"1"}
    before = Path(path).read_bytes()
    Path(path).write_text(text + "\n")
    with pytest.raises(tuner.InputError, match=f"{Path(path).name} has changed"):
        strengths("bot", "@v1")
    assert strengths("bot", "bot") == {"9"}
    Path(path).write_bytes(before)
    assert strengths("@v1", "@v1") == {"1"}


def install(path, text):
    write({path: f"#!/bin/sh\n{text}"})
    Path(path).chmod(0o755)


@pytest.mark.parametrize("seed", range(10))
def test_no_edit_makes_a_version_play_differently(seed):
    paths, chance = make_project(seed), random.Random(seed)
    study('run = "sh bot.sh"', "")
    if seed % 2 and shutil.which("git"):
        git("init", "..")
        git("add", "..")
    tuner.save("s.toml", "v1")
    played = strengths("@v1", "@v1")
    for path in map(Path, paths):
        before = path.read_bytes()
        if chance.random() < 0.5:
            path.write_bytes(before + b"echo 1\n")
        elif path.name != "bot.sh":
            path.unlink()
        try:
            assert strengths("@v1", "@v1") == played, path
        except tuner.InputError as error:
            assert "has changed or gone" in str(error)
            path.write_bytes(before)


UPWARD = {
    "dirname": "os.path.dirname(os.path.dirname(os.path.abspath(__file__)))",
    "parents": "str(pathlib.Path(__file__).resolve().parents[1])",
    "dots": "'..'",
    "constant": "(HERE := os.getcwd()) and os.path.dirname(HERE)",
}


@pytest.mark.parametrize("way", UPWARD)
def test_a_package_in_a_folder_that_the_code_works_out_is_stored(way):
    code = f"import os, pathlib, sys\nsys.path.append({UPWARD[way]})\nfrom kit import plan"
    write({"b.py": f"{code}\nprint(plan.X)", "../kit/plan.py": "X = 1", "../diary/a.py": ""})
    study(f'run = "{PYTHON} b.py"', "")
    assert "../diary/a.py" not in manifest().files
    assert before_and_after({"../kit/plan.py": "X = 9"}) == ("1", "9")


def test_a_model_among_the_logs_is_stored_and_the_logs_are_not():
    write({"bot.sh": "cat logs/run/best.pt; echo x > logs/last.txt", "logs/run/best.pt": "1"})
    write({"logs/last.txt": "", "logs/run/progress.csv": ""})
    assert [path for path in manifest().files if "logs" in path] == ["logs/run/best.pt"]
    assert before_and_after({"logs/run/best.pt": "9"}) == ("1", "9")
    assert Path("logs/last.txt").read_text() == "x\n"


@pytest.mark.parametrize("path", ["tuned.env", ".weights", ".hidden/w", "secrets/w.txt"])
def test_a_secret_or_hidden_file_that_the_code_reads_is_pinned(path):
    write({"bot.sh": f"cat ./{path}", path: "1"})
    assert path not in manifest().files
    assert_pinned(path)


def test_a_private_file_that_the_code_reads_is_pinned():
    Path("weights.txt").chmod(0o600)
    assert "weights.txt" not in manifest().files
    assert_pinned("weights.txt")


@pytest.mark.parametrize("path", ["weights.txt", "../../elsewhere/w.txt"])
def test_a_file_that_the_code_names_by_its_absolute_path_is_pinned(path):
    write({path: "1", "bot.sh": f'cat "{Path(path).resolve()}"'})
    assert_pinned(path)


@pytest.mark.parametrize(
    "command", ["cat <HERE/weights.txt", "cat HERE/wei*.txt", "cd HERE; cat weights.txt"]
)
def test_an_absolute_path_that_a_shell_works_out_is_pinned(command):
    Path("../plain").symlink_to(Path.cwd())  # Its name has no space.
    here = Path("..").resolve() / "plain"
    study(f"run = \"sh -c '{command.replace('HERE', str(here))}'\"", "")
    assert_pinned("weights.txt")


@pytest.mark.parametrize(("word", "choice"), [("{net}", "NETS/a"), ("NETS/{net}", "a")])
@pytest.mark.parametrize("is_absolute", [False, True])
def test_a_file_that_a_parameter_names_is_sealed(word, choice, is_absolute):
    write({"../nets/a": "1", "../nets/b": "2"})
    nets = str(Path("../nets").resolve()) if is_absolute else "../nets"
    params = f'[params]\nnet = {{ default = "{choice}", choices = ["{choice}", "b"] }}'
    study(f'run = "cat {word}"'.replace("NETS", nets), params.replace("NETS", nets))
    if is_absolute:
        assert_pinned("../nets/a")
    else:
        assert before_and_after({"../nets/a": "9"}) == ("1", "9")


def test_code_in_a_folder_that_is_named_by_its_absolute_path_is_pinned(tmp_path):
    write({tmp_path / "kit/plan.py": "X = 1", tmp_path / "kit/notes.txt": ""})
    write({"b.py": f"import sys\nsys.path.append('{tmp_path}/kit')\nimport plan\nprint(plan.X)"})
    study(f'run = "{PYTHON} b.py"', "")
    assert list(manifest().pins) == [f"{tmp_path}/kit/plan.py"]
    assert_pinned(tmp_path / "kit/plan.py", "X = 9")


def test_what_the_code_only_writes_or_names_in_a_comment_is_not_pinned(tmp_path):
    write({tmp_path / "trace": "", tmp_path / "old": "", ".env": "", "token.txt": ""})
    Path("token.txt").chmod(0o600)
    comment = f"# Once read .env, token.txt and {tmp_path}/old."
    write({"bot.sh": f'OUT={tmp_path}/trace\necho 1 {comment}\necho >> "$OUT"'})
    assert not manifest().pins


def test_private_files_never_reach_the_database():
    private = ["session.txt", "keys.py", "vault/plain.txt"]
    write(dict.fromkeys([*private, "id_rsa", "deep/credentials.json"], "hush"))
    for path, mode in (("session.txt", 0o600), ("keys.py", 0o640), ("vault", 0o700)):
        Path(path).chmod(mode)
    Path("innocent").symlink_to("id_rsa")
    study('source = "bot.sh"\nrun = "sh {source}"\nfiles = ["**"]', "")
    tuner.save("s.toml", "v1")
    tuner.restore("v1", "../out")
    restored = [path.read_text() for path in Path("../out").rglob("*") if path.is_file()]
    assert restored and "hush\n" not in restored


@pytest.mark.parametrize("run", ["echo 3", "sh rival.sh"])
def test_a_player_without_a_public_source_stores_no_private_file_beside_it(run):
    write({"rival.sh": "echo 3", "session.txt": "hush"})
    for path in ("rival.sh", "session.txt"):
        Path(path).chmod(0o600)
    study(f'run = "{run}"', "")
    assert "session.txt" not in manifest().files


def test_where_all_files_are_private_none_is_more_so():
    for path in Path().iterdir():
        path.chmod(0o600)
    assert before_and_after({"weights.txt": "9"}) == ("1", "9")


def test_the_bot_on_the_path_is_stored(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", f"{tmp_path}/programs:{os.environ['PATH']}")
    install(tmp_path / "programs/champion", "echo 1")
    study('run = "champion"', "")
    assert before_and_after({tmp_path / "programs/champion": "#!/bin/sh\necho 9"}) == ("1", "9")


def test_a_program_that_a_script_finds_on_the_path_is_pinned(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", f"{tmp_path}/programs:{os.environ['PATH']}")
    install(tmp_path / "programs/champion", "echo 1")
    write({"bot.sh": "cat /nowhere/champion"})
    assert not manifest().pins
    write({"bot.sh": "exec champion"})
    assert_pinned(tmp_path / "programs/champion", "#!/bin/sh\necho 9")


def test_large_tables_are_pinned_and_crowd_out_nothing(monkeypatch):
    monkeypatch.setattr(selection, "MAX_BYTES", 1000)
    write({f"../tables/{n}": "t" * 100 for n in range(12)} | {"net": "1\n" + "0" * 2000})
    write({"bot.sh": 'test -f "$2/11" && head -n 1 "$1"'})
    study('run = "sh bot.sh net ../tables"', "")
    assert set(manifest().pins) == {f"../tables/{n}" for n in range(12)}
    assert before_and_after({"net": "9"}) == ("1", "9")


def test_a_crowded_folder_is_pinned_if_the_code_names_it_and_else_absent(monkeypatch, caplog):
    monkeypatch.setattr(walk, "MAX_FOLDER_ENTRIES", 10)
    write({f"{folder}/{n}": "1" for folder in ("book", "games") for n in range(12)})
    write({"bot.sh": "cat book/7"})
    assert list(manifest().pins) == ["book"]
    assert "The bot's copy lacks games" in caplog.text
    tuner.save("s.toml", "v1")
    write({"book/7": "99"})
    with pytest.raises(tuner.InputError, match="book has changed"):
        strengths("bot", "@v1")


def test_a_virtual_environment_is_linked_and_its_editable_package_is_stored():
    venv.create(".venv", symlinks=True)
    packages = next(Path(".venv").glob("lib/*/site-packages"))
    write(
        {packages / "library.py": "TEN = 10", packages / "brain.pth": str(Path("../src").resolve())}
    )
    write({"b.py": "import brain, library\nprint(brain.X + library.TEN)"})
    write({"../src/brain/__init__.py": "X = 1"})
    study('run = ".venv/bin/python -B b.py"', "")
    assert not any(".venv" in path for path in manifest().files)
    assert before_and_after({"../src/brain/__init__.py": "X = 9"}) == ("11", "19")


def test_node_modules_is_linked_and_a_workspaces_own_package_is_stored():
    write({"../package.json": '{"workspaces": ["*"]}', "../brain/x": "1"})
    write({"../node_modules/library/x": "2"})
    write({"bot.sh": "cd ..; m=node_modules; echo $(cat $m/@us/b*/x)$(cat $m/l*/x)"})
    Path("../node_modules/@us").mkdir()
    Path("../node_modules/@us/brain").symlink_to("../../brain")
    assert not any("node_modules" in path for path in manifest().files)
    assert before_and_after({"../brain/x": "9"}) == ("12", "92")


@pytest.mark.skipif(not shutil.which("cargo"), reason="needs cargo")
def test_a_member_of_a_cargo_workspace_builds_with_the_workspaces_settings():
    package = '[package]\nname = "{}"\nversion = "0.1.0"\nedition.workspace = true\n'
    members = 'members = ["my bot", "kit"]\nresolver = "2"\npackage.edition = "2021"'
    write({"../Cargo.toml": f"[workspace]\n{members}", "../.cargo/config.toml": '[env]\nA = "1"'})
    write({"../kit/Cargo.toml": package.format("kit"), "../kit/src/lib.rs": "pub const B: u8 = 2;"})
    write({"Cargo.toml": package.format("bot") + '[dependencies]\nkit.path = "../kit"'})
    write({"src/main.rs": 'fn main() { println!("{}{}", env!("A"), kit::B); }'})
    study('source = "src"\nbuild = "cargo build --offline"\nrun = "{dir}/../target/debug/bot"', "")
    assert before_and_after({"../.cargo/config.toml": '[env]\nA = "9"'}) == ("12", "92")


def test_a_referee_beside_the_project_keeps_its_own_data():
    Path("../referee").mkdir()
    Path("referee.sh").rename("../referee/play.sh")
    with Path("../referee/play.sh").open("a") as script:
        script.write("test -f ../referee/maps/1 || exit 1\n")
    write({"../referee/maps/1": ""})
    study(referee="sh ../referee/play.sh")
    assert not any("referee" in path for path in manifest().files)
    assert before_and_after({"weights.txt": "9"}) == ("1", "9")


@needs_git
def test_a_repository_gives_what_it_tracks_and_an_edit_elsewhere_changes_no_player():
    write({"../rival/bot.sh": "", "../zz": "1", ".tracked": "", "../rival/.env": ""})
    write({"bot.sh": 'cat "$(echo __/yy | tr _y .z)"', "../.gitignore": "weights.txt"})
    git("init", "..")
    commit_all()
    write({"../untracked": "", ".untracked": ""})
    then = manifest()
    assert {"../rival/bot.sh", ".tracked", "weights.txt"} <= then.files.keys()
    assert not {"../untracked", ".untracked", "../rival/.env"} & {*then.files, *then.pins}
    write({"../rival/bot.sh": "New"})
    now = manifest()
    assert (now.code_digest, now.build_digest) == (then.code_digest, then.build_digest)
    assert not now.changes(then)
    assert before_and_after({"../zz": "9"}) == ("1", "9")


def test_in_the_home_folder_only_the_bots_files_are_stored(monkeypatch):
    monkeypatch.setenv("HOME", str(Path.cwd()))
    write({"letters/dear.md": "", "diary.md": ""})
    assert set(manifest().files) == {"bot.sh", "weights.txt"}


def test_an_unchanged_file_is_not_hashed_again_and_a_disguised_edit_is_seen(monkeypatch):
    monkeypatch.setattr(digests, "SETTLING_NS", 0)
    monkeypatch.setattr(digests, "BUSY_NS", 0)
    before, hashed, hash_file = manifest(), [], digests.digest_of_file
    monkeypatch.setattr(
        digests, "digest_of_file", lambda path: hashed.append(path) or hash_file(path)
    )
    subprocess.run(
        "cp -p weights.txt ../t; echo 9 > weights.txt; touch -r ../t weights.txt",
        shell=True,
        check=True,
    )
    assert manifest().changes(before) == ["weights.txt"]
    assert hashed == [str(Path("weights.txt").resolve())]


def test_long_work_shows_its_progress(monkeypatch, caplog):
    monkeypatch.setattr(walk, "PROGRESS_SECONDS", -1)
    manifest()
    assert "Reading the bot's files: 2 of 4" in caplog.text
    assert "Copying the bot's files: 2 of 4" in caplog.text


def test_a_declared_player_is_new_on_the_ladder_once_a_file_that_it_reads_has_changed():
    write({"old.sh": "cat logs/best.pt", "logs/best.pt": "3"})
    study('run = "sh bot.sh"', '[players.old]\nrun = "sh old.sh"')
    tuner.save("s.toml", "v1")
    tuner.ladder("s.toml", games=2, jobs=1)
    write({"logs/best.pt": "9"})
    assert len(tuner.ladder("s.toml", games=8, jobs=1).players) == 3
    assert "9" in seen()
    assert len(tuner.ladder("s.toml", games=0).players) == 3


def test_a_match_after_retraining_does_not_count_for_the_version_on_a_ladder():
    tuner.save("s.toml", "v0")
    write({"bot.sh": "cat logs/best.pt", "logs/best.pt": "3"})
    tuner.save("s.toml", "v1")
    tuner.match("s.toml", "bot", "@v0", games=4, jobs=1)
    write({"logs/best.pt": "9"})
    tuner.match("s.toml", "bot", "@v0", games=2, jobs=1)
    assert [player.games for player in tuner.ladder("s.toml", games=0).players] == [4, 4]
