"""The flags that commands share."""

from bench.cli.declaring import argument, files, option, pairs, switch, variant_flag, whole
from groundwork.rules import VARIANTS

SPECS = argument(
    "specs",
    list[str],
    "[SPEC]...",
    "Strategies, like memory, memory:capacity=7 or memory:capacity=1..20. "
    "Default: the first four, and all that are loaded.",
    default=None,
)
SEED = whole("seed", "Repeats the same games. Default: a new one, printed.")
LOAD = files("load", "Add the strategies in a file or notebook, or in a class's folder or zip.")
AGENT = option("agent", list[str], "NAME=COMMAND", "A program that plays as NAME. May repeat.")
MOVE_TIMEOUT = option("move_timeout", float, "SECONDS", "For each answer of an agent.", 10)
LOAD_AND_AGENTS = LOAD, AGENT, MOVE_TIMEOUT

PAIRS = pairs("Pairs of cards on the table, 1 to 128.", 26)
RANGE_OF_PAIRS = option(
    "pairs", str, "N", "Pairs of cards, 1 to 128; or a range, like 2..40.", "26"
)
RULES = [variant_flag(variant, variant.help, variant.usual) for variant in VARIANTS]
PLAYERS = whole("players", "Seats at the table, 1 to 6.", 2)
COLUMNS = whole("columns", "Cards in a row. It matters to slips and to neighbours.", 13)
TABLE_FOR_TWO = whole("players", "Only 2, for this command.", 2), PAIRS, COLUMNS, *RULES
SEATS_AND_TABLE = PLAYERS, PAIRS, COLUMNS, *RULES

FULL = switch("full", "Print every table.")
OUT = files("out", "Write a row for each game: .parquet, .csv, or - for CSV on standard output.")
REPORT = files(
    "report",
    "Save the result: .html, .md, .csv, .parquet or .json; or its figure: .svg, .pdf or .png.",
)
JSON = switch("json", "Print JSON instead of the report.")
RESULT = REPORT, JSON

THREADS = whole("threads", "Default: one for each core.")
ENGINE = option("engine", str, "NAME", "kernel, or reference: the slow, plain one.", "kernel")
MACHINE = THREADS, ENGINE
ENGINE_OR_GPU = option(
    "engine", str, "NAME", "kernel; gpu, for NVIDIA's; or reference: the slow, plain one.", "kernel"
)
MACHINE_WITH_GPU = THREADS, ENGINE_OR_GPU
