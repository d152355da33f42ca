import zipfile

import pytest

from tuner.external.referees.command import RefereeCommand
from tuner.external.referees.warm.java import CannotHost, parse_java

QUICK = ("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xshare:auto")


@pytest.fixture
def parse(folder, monkeypatch):
    for name in ("CLASSPATH", "JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS"):
        monkeypatch.delenv(name, raising=False)
    manifests = {
        "a.jar": "Main-Class: com.example.Ref\r\n eree\r\n",
        "opens.jar": "main-class: Main\nAdd-Opens: java.base/java.lang java.base/java.util\n",
        "library.jar": "Manifest-Version: 1.0\n",
    }
    for name, text in manifests.items():
        with zipfile.ZipFile(folder / name, "w") as jar:
            jar.writestr("META-INF/MANIFEST.MF", text)
    return lambda text: parse_java(RefereeCommand(f"{text} -p1 {{p1}} -p2 {{p2}}", (2,)), folder)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("java -jar a.jar", (QUICK, "a.jar", "com.example.Referee", 3)),
        ("java -jar -Dlevel=5 a.jar", ((*QUICK, "-Dlevel=5"), "a.jar", "com.example.Referee", 4)),
        ("java -cp 'out:lib/*' Main -cp x", (QUICK, "out:lib/*", "Main", 4)),
        ("java --class-path=out Main", (QUICK, "out", "Main", 3)),
        ("CLASSPATH=out java Main", (QUICK, "out", "Main", 2)),
        ("java --add-opens a/b=ALL Main", ((*QUICK, "--add-opens", "a/b=ALL"), ".", "Main", 4)),
        ("java -XX:+UseG1GC Main", ((*QUICK[::2], "-XX:+UseG1GC"), ".", "Main", 3)),
        ("JAVA_TOOL_OPTIONS=-XX:+UseZGC java Main", (QUICK[::2], ".", "Main", 2)),
    ],
)
def test_plain_commands(parse, text, expected):
    assert parse(text) == expected


def test_a_manifest_opens_packages(parse):
    assert parse("java -jar opens.jar").options[3:] == (
        "--add-opens=java.base/java.lang=ALL-UNNAMED",
        "--add-opens=java.base/java.util=ALL-UNNAMED",
    )


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("java -Dseed={seed} -jar a.jar", "gives {seed} to Java itself"),
        ("SEED={seed} java -jar a.jar", "gives {seed} to Java itself"),
        ("java -javaagent:spy.jar -jar a.jar", "option -javaagent:spy.jar"),
        ("java @options Main", "option @options"),
        ("java -p mods -m game/Main", "option -p"),
        ("java Referee.java", "names no jar or class"),
        ("java -jar library.jar", "does not start with a main class"),
        ("java -jar absent.jar", "manifest of absent.jar cannot be read"),
    ],
)
def test_other_commands_are_refused_with_the_reason(parse, text, reason):
    with pytest.raises(CannotHost, match=reason):
        parse(text)
