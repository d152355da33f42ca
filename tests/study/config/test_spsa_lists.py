import tomllib

import pytest

from tuner.core.errors import InputError
from tuner.core.params import Param
from tuner.study.config.space import merge_params
from tuner.study.config.spsa_lists import as_list, params_from_list

OPENBENCH = "Margin, int, 80.0, 0.0, 200.0, 12.0, 0.002\nLMR Base, float, 0.75, 0, 2, 0.1, 0.001\n"
FISHTEST = "Bonus[2][0],-8,-50,50,2.5,0.0020\n\nMärz,80.4,0,200,10,0.0020\n"


@pytest.fixture
def read(tmp_path):
    def params(text, encoding="utf-8"):
        (tmp_path / "list.txt").write_bytes(text.encode(encoding))
        table = tomllib.loads(params_from_list(tmp_path / "list.txt"))
        return merge_params((), table, owner="bot", closed=False, uci=True).params

    return params


def test_both_lists_are_written_back_with_new_starts(read):
    assert as_list(read(OPENBENCH), {"Margin": 93, "LMR Base": 0.8125}, typed=True) == (
        "Margin, int, 93, 0, 200, 12, 0.002\nLMR Base, float, 0.8125, 0, 2, 0.1, 0.001"
    )
    assert as_list(read(FISHTEST), {"Bonus[2][0]": 3}, typed=False) == (
        "Bonus[2][0],3,-50,50,2.5,0.002\nMärz,80,0,200,10,0.002"
    )


def test_other_parameters_get_the_usual_steps_or_are_refused():
    assert as_list([Param("A", 5, 0, 50)], {}, typed=False) == "A,5,0,50,2.5,0.002"
    with pytest.raises(InputError, match="only sends integers"):
        as_list([Param("A", 0.5, 0, 1)], {}, typed=False)
    with pytest.raises(InputError, match="takes only numbers"):
        as_list([Param("A", "x", choices=("x", "y"))], {}, typed=True)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("separator", [" , ", ";", "\t"])
def test_a_list_is_read_as_people_save_it(read, encoding, separator):
    text = f"name,start,min,max,c_end,r_end\n# Search\n{FISHTEST}".replace("\n", ",\r\n")
    assert read(text.replace(",", separator), encoding) == read(FISHTEST)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "lists 0 parameters"),
        ("Margin, 93", "line 1: 'Margin, 93' fits neither list"),
        ("A,1,0,2,0,5,0,002", "fits neither list"),
        ("A;1;0;2;0,5;0,002", "decimals with a point"),
        ("A,1,0,2,1,1\na,1,0,2,1,1", "line 2: a is listed twice"),
        ("A,int,7,0,2,1,1", "A = 7 is out of range"),
        ("A,0.75,0.1,2,0.1,0.002", "fractional range"),
        ("A,float,nan,0,2,1,1", "finite"),
    ],
)
def test_a_faulty_list_is_refused_with_its_line(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_init_writes_a_chess_study_from_a_list_or_nothing(command, tmp_path):
    (tmp_path / "list.txt").write_text(OPENBENCH)
    assert command("init", "--spsa", "missing.txt").status == 2
    assert command("init", "--spsa", "list.txt", "--kind", "referee").status == 2
    assert not (tmp_path / "study.toml").exists()
    assert command("init", "new", "--spsa", "list.txt").status == 0
    study = tomllib.loads((tmp_path / "new" / "study.toml").read_text())
    assert "chess" in study["game"]
    margin = {"default": 80, "low": 0, "high": 200, "c_end": 12, "r_end": 0.002}
    assert study["params"]["Margin"] == margin


def test_export_writes_a_studys_list(hill, command):
    params = command("tune", hill, "--games", 200, "--jobs", 1, "--json").json["params"]
    lines = command("export", "hill", "--format", "openbench").out.splitlines()
    assert {line.split(", ")[0]: float(line.split(", ")[2]) for line in lines} == params


def test_rates_of_zero_are_read_as_absent(read):
    (param,) = read("A, int, 5, 0, 50, 0, 0\n")
    assert as_list([param], {}, typed=False) == "A,5,0,50,2.5,0.002"
