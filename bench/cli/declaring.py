"""The kinds of flag, and how a list of them becomes a command.

A flag is the parameter of a function, which is what typer reads. It has the name of the library's
argument, so commands can share flags, and pass their values on as they are.
"""

import inspect
import re
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperOption

from bench.cli.help import PlainCommand
from bench.errors import InputError
from bench.game.limits import read_count, refuse_range_of_pairs
from groundwork.rules import Variant

Flag = inspect.Parameter
Values = dict[str, Any]
"""By name, what was given or a flag's default. None, or a switch that is off, is left out."""
Action = Callable[[Values], None]

REQUIRED = inspect.Parameter.empty


def parse_count(text: object) -> int:
    """The library checks the range."""
    count = read_count(str(text))
    if count is None:
        raise typer.BadParameter(f"{text!r} is not a whole number. Write it like 100000 or 100k.")
    return count


def parse_whole(text: object) -> int:
    if not re.fullmatch(r"-?\d{1,30}(_\d{3})*", str(text).strip()):
        raise typer.BadParameter(f"{text!r} is not a whole number. Write it in digits, like 7.")
    return int(str(text))


def parse_pairs(text: object) -> int:
    try:
        refuse_range_of_pairs(text)
    except InputError as error:
        raise typer.BadParameter(str(error)) from None
    return parse_whole(text)


def _flag(name: str, value_type: object, default: object, description: object) -> Flag:
    annotation = Annotated[value_type, description]  # type: ignore[valid-type]
    return Flag(name, Flag.KEYWORD_ONLY, default=default, annotation=annotation)


def argument(
    name: str, value_type: object, metavar: str, text: str, default: object = REQUIRED
) -> Flag:
    description = typer.Argument(metavar=metavar, help=text, show_default=False)
    return _flag(name, value_type, default, description)


def option(name: str, value_type: object, metavar: str, text: str, default: object = None) -> Flag:
    return _flag(name, value_type, default, typer.Option(metavar=metavar, help=text))


def keyword(name: str, spelling: str, metavar: str, text: str, default: str) -> Flag:
    """An option whose spelling Python does not allow as a name."""
    return _flag(name, str, default, typer.Option(spelling, metavar=metavar, help=text))


def switch(name: str, text: str) -> Flag:
    spelling = "--" + name.replace("_", "-")
    return _flag(name, bool, False, typer.Option(spelling, help=text))


def variant_flag(variant: Variant, text: str, default: object) -> Flag:
    keyword = variant.option.keyword
    if isinstance(variant.usual, bool):
        return switch(keyword if variant.option.value else f"no_{keyword}", text)
    return option(keyword, str, "RULE", text, default)


def count(name: str, text: str, default: object = None) -> Flag:
    return _flag(name, int, default, typer.Option(parser=parse_count, metavar="N", help=text))


def whole(name: str, text: str, default: object = None) -> Flag:
    return _flag(name, int, default, typer.Option(parser=parse_whole, metavar="N", help=text))


def pairs(text: str, default: object = None) -> Flag:
    return _flag("pairs", int, default, typer.Option(parser=parse_pairs, metavar="N", help=text))


def files(name: str, text: str) -> Flag:
    return option(name, list[Path], "FILE", f"{text} May repeat.")


class _StrictCommand(PlainCommand):
    """It refuses a second value for a flag that takes one, where typer would drop the first."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        _, _, given = self.make_parser(ctx).parse_args(list(args))
        for flag, times in Counter(given).items():
            takes_one = isinstance(flag, TyperOption) and not (flag.multiple or flag.is_flag)
            if takes_one and times > 1 and not ctx.resilient_parsing:
                raise InputError(f"{flag.opts[0]} is given more than once. It takes one value.")
        return super().parse_args(ctx, args)


def command(app: typer.Typer, *flags: Flag) -> Callable[[Action], None]:
    """Make a function the command of its name. Its help lists the flags in this order."""

    def register(action: Action) -> None:
        def invoke(**given: object) -> None:
            values: Values = {}
            for name, value in given.items():
                if value is True and name.startswith("no_"):
                    values[name.removeprefix("no_")] = False
                elif value is not None and value is not False:
                    values[name] = value
            action(values)

        invoke.__signature__ = inspect.Signature(flags)  # type: ignore[attr-defined]
        name = action.__name__.replace("_", "-")
        app.command(name, cls=_StrictCommand, help=action.__doc__)(invoke)

    return register
