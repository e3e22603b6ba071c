"""How the help is laid out."""

from typing import Any

from typer.core import TyperArgument, TyperCommand, TyperGroup, TyperOption

_AIMS = {
    "Learn which strategy wins": "run compare exact tournament",
    "Write and improve a strategy": "strategies explain tune best-reply solve verify",
    "Look at games": "simulate replay analyze fit",
    "Play yourself": "play deal",
}
_INTRODUCTION = (
    "Find out which strategy wins the card game Memory, and by how much.",
    "Start with `bench run`. `bench help COMMAND` lists a command's flags.",
)


class CommandsByAim(TyperGroup):
    """The program itself, which lists its commands by what they are for."""

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        for aim, names in _AIMS.items():
            with formatter.section(aim):
                formatter.write_dl(self._descriptions(names))

    def overview(self) -> str:
        """What `bench` alone prints. It fits a screen of 24 lines, with the prompts."""
        lines = list(_INTRODUCTION)
        for aim, names in _AIMS.items():
            lines.append(f"{aim}:")
            lines += [f"  {name}  {text}" for name, text in self._descriptions(names)]
        return "\n".join(lines)

    def _descriptions(self, names: str) -> list[tuple[str, str]]:
        return [(name.ljust(10), self.commands[name].help or "") for name in names.split()]


class PlainCommand(TyperCommand):
    """A command whose help names each argument as declared, without brackets or Python's types."""

    def collect_usage_pieces(self, ctx: object) -> list[str]:
        return ["[OPTIONS]", *self._arguments()]

    def format_options(self, ctx: Any, formatter: Any) -> None:
        if arguments := self._arguments():
            with formatter.section("Arguments"):
                formatter.write_dl(list(arguments.items()))
        options = [flag for flag in self.get_params(ctx) if isinstance(flag, TyperOption)]
        with formatter.section("Options"):
            formatter.write_dl([option.get_help_record(ctx) for option in options])

    def _arguments(self) -> dict[str, str]:
        arguments = [flag for flag in self.params if isinstance(flag, TyperArgument)]
        return {argument.metavar or "": argument.help or "" for argument in arguments}
