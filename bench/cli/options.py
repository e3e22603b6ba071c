"""The flags that commands share."""

import re
from decimal import Decimal
from pathlib import Path
from typing import Annotated, Any

import typer

_COUNT = re.compile(r"(-?\d{1,3}(?:,\d{3})+|-?\d+(?:_\d+)*(?:\.\d+)?(?:e\+?\d{1,2})?)([kmb]?)")
_SUFFIXES = {"": 1, "k": 10**3, "m": 10**6, "b": 10**9}


def parse_count(text: object) -> int:
    """Reads 100000, 100_000, 100,000, 1e5 and 100k alike. The library checks the range."""
    found = _COUNT.fullmatch(str(text).strip().lower()[:100])
    # "100.000" is a hundred thousand in much of the world, so it is not taken as 100.
    if found and not re.fullmatch(r"\d+\.\d{3}", found[0]):
        number = Decimal(found[1].replace(",", "")) * _SUFFIXES[found[2]]
        if number == int(number):
            return int(number)
    raise typer.BadParameter(f"{text!r} is not a whole number. Write it like 100000 or 100k.")


def parse_whole(text: object) -> int:
    if not re.fullmatch(r"-?\d{1,30}(_\d{3})*", str(text).strip()):
        raise typer.BadParameter(f"{text!r} is not a whole number. Write it in digits, like 7.")
    return int(str(text))


def count_option(text: str) -> Any:
    return typer.Option(parser=parse_count, metavar="N", help=text)


def whole_option(text: str) -> Any:
    return typer.Option(parser=parse_whole, metavar="N", help=text)


def spec_argument(metavar: str, text: str) -> Any:
    return typer.Argument(metavar=metavar, help=text, show_default=False)


def files_option(text: str) -> Any:
    return typer.Option(metavar="FILE", help=f"{text} May repeat.")


Specs = Annotated[
    list[str] | None,
    spec_argument(
        "[SPEC]...",
        "Strategies, like memory, memory:capacity=7 or memory:capacity=1..20. "
        "Default: the first four, and all that are loaded.",
    ),
]
Seed = Annotated[int | None, whole_option("Repeats the same games. Default: a new one, printed.")]
Pairs = Annotated[int, whole_option("Pairs of cards on the table, 1 to 128.")]
Load = Annotated[
    list[Path] | None,
    files_option("Add the strategies in a file or notebook, or in a class's folder or zip."),
]
Threads = Annotated[int | None, whole_option("Default: one for each core.")]
Engine = Annotated[
    str, typer.Option(metavar="NAME", help="kernel, or reference: the slow, plain one.")
]
Json = Annotated[bool, typer.Option("--json", help="Print JSON instead of the report.")]
Out = Annotated[
    list[Path] | None,
    files_option("Write a row for each game: .parquet, .csv, or - for CSV on standard output."),
]
Report = Annotated[
    list[Path] | None,
    files_option(
        "Save the result: .html, .md, .csv, .parquet or .json; or its figure: .svg, .pdf or .png."
    ),
]
Full = Annotated[bool, typer.Option("--full", help="Print every table.")]
Match = Annotated[
    str, typer.Option(metavar="RULE", help="colour, or rank: any two of a rank match.")
]
NoExtraTurn = Annotated[
    bool, typer.Option("--no-extra-turn", help="The turn passes after a match too.")
]
