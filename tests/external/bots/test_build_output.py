import pytest

from tuner.external.bots.build_output import MAX_SHOWN, excerpt, read_output

WARNINGS = "g++ -Werror=return-type -c error.cpp\nbot.cpp:1:1: warning: unused variable\n" * 30_000


@pytest.mark.parametrize(
    "first",
    [
        "bot.cpp:7:3: \x1b[31merror\x1b[0m: the cause",
        "error[E0308]: the cause",
        "Bot.cs(7,3): error CS1002: the cause",
        "[ERROR] Bot.java:[7,3] the cause",
        "bot.cpp:(.text+0x5): undefined reference to the cause",
    ],
)
def test_the_first_error_and_the_end_are_shown(tmp_path, first):
    (tmp_path / "stdout.txt").write_text(WARNINGS[:20_000])
    later = "bot.cpp:9:1: error: a consequence\n" * 100
    (tmp_path / "stderr.txt").write_text(f"{WARNINGS[:9000]}\n{first}\n{later}{WARNINGS}Stop.")
    shown = excerpt(read_output(tmp_path))
    assert "the cause\n" in shown and shown.endswith("Stop.")
    assert len(shown) <= MAX_SHOWN


def test_a_short_output_is_shown_whole():
    output = WARNINGS[:3000] + "error: the cause"
    assert excerpt(output) == output
