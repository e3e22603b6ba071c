from pathlib import Path

import pytest

import bench
from reports.render.media import fonts
from strategies import Strategy
from strategies.builtin.simple import any_card
from tests.helpers import write

SCRIPT_A = "\N{MATHEMATICAL SCRIPT CAPITAL A}"  # matplotlib brings STIX, which has it


def run_named(name, **options):
    return bench.run(
        [Strategy(name, any_card, any_card), "memory", "random"], games=4, pairs=2, **options
    )


def test_a_character_that_the_usual_font_lacks_gets_an_installed_one(capsys):
    run_named("mine", out="rows.csv")
    write("rows.csv", Path("rows.csv").read_text("utf-8").replace("mine", SCRIPT_A))
    figure = bench.analyze("rows.csv", report="r.png").plot()
    [label] = [text for text in figure.axes[0].get_yticklabels() if text.get_text() == SCRIPT_A]
    usual, added = label.get_fontfamily()
    assert SCRIPT_A not in fonts._characters_of(usual)
    assert SCRIPT_A in fonts._characters_of(added)
    assert "boxes" not in capsys.readouterr().err


@pytest.mark.parametrize("suffix", ["png", "pdf"])
def test_without_such_a_font_there_is_a_notice(monkeypatch, capsys, suffix):
    monkeypatch.setattr(fonts, "_installed", lambda: ["DejaVu Serif"])
    summary = run_named("甲", report=[f"r.{suffix}", "r.svg"])
    [notice] = [line for line in capsys.readouterr().err.splitlines() if "boxes" in line]
    assert notice.startswith(f"r.{suffix} shows boxes in place of 甲")
    summary.plot()
    assert "The figure shows boxes in place of 甲" in capsys.readouterr().err
