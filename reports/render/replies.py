"""What `best-reply` says."""

from reports.command_lines import command_line, load_flag
from reports.render.document import Chart, Document, Role, Table, Text, Verbatim, drawing
from reports.stats.replies import ReplyFigures
from reports.wording import percent


def reply_chart(reply: ReplyFigures) -> Chart:
    title = "Share of the reply's guesses"
    return Chart(drawing("shares", reply.moves, title), f"{title}, over both seats.")


def describe_reply(reply: ReplyFigures) -> Document:
    answer = (
        f"The best reply to {reply.opponent} scores {percent(reply.score)}: "
        f"its exploitability is {100 * reply.exploitability:.2f} points."
    )
    if reply.exploitability < 1e-9:
        answer = (
            f"{reply.opponent} cannot be exploited: the best reply scores {percent(reply.score)}."
        )
    seats = (
        f"Exactly {percent(reply.score_as_p1, 4)} as Player 1 and {percent(reply.score_as_p2, 4)} "
        f"as Player 2, with {reply.setup.in_words}."
    )
    rows = [[words, percent(share)] for words, share in reply.moves.items()]
    ending: Document = [Text("--save reply.py writes it as a strategy file.", Role.NOTE)]
    if reply.saved:
        name = reply.free_name
        source = reply.saved if name == "reply" else f"{name}={reply.saved}"
        table = reply.setup.flags
        load_flags = [load_flag(source), *reply.load_flags]
        command = command_line("run", [name, reply.opponent], table, load_flags)
        ending = [Verbatim("To play it", command)]
    if reply.waits_on_itself:
        ending.append(
            Text("It may wait for the opponent to move, so a game against itself may never end.")
        )
    moves = Table("What the reply does", ["Move", "Its guesses"], rows)
    return [Text(answer, Role.ANSWER), Text(seats, Role.MORE), moves, reply_chart(reply), *ending]
