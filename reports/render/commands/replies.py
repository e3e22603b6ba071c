"""What `best-reply` says."""

from groundwork.command_lines import Flags, command_line, load_flag
from groundwork.wording import counted, interval, percent
from reports.render.commands import maps
from reports.render.document import Block, Chart, Document, Role, Screen, Table, Text, Verbatim
from reports.stats.commands.replies import Learning, ReplyFigures, ScoreState

_STANDINGS = {
    ScoreState.BEHIND: "Two or more behind",
    ScoreState.CLOSE: "Within one match",
    ScoreState.AHEAD: "Two or more ahead",
}
_AS_MEMORY = "Plain memory turns two unseen cards, unless it remembers a pair or match."


def chart(reply: ReplyFigures) -> Chart:
    panels = {name: reply.departures.guesses[standing] for standing, name in _STANDINGS.items()}
    caption = (
        "The reply's commonest choice in each position, paler where it makes others too. It "
        f"hardly ever meets the white ones. {_AS_MEMORY} {maps.A_SINGLE}"
    )
    return maps.chart(panels, caption)


def _solved(reply: ReplyFigures) -> Document:
    answer = (
        f"The best reply to {reply.opponent} scores {percent(reply.score)}: "
        f"its exploitability is {100 * reply.exploitability:.2f} points."
    )
    if reply.exploitability < 1e-9:
        how = " by the three moves" if reply.recall else ""
        answer = (
            f"{reply.opponent} cannot be exploited{how}: the best reply scores "
            f"{percent(reply.score)}."
        )
    seats = (
        f"Exactly {percent(reply.score_as_p1, 4)} as Player 1 and {percent(reply.score_as_p2, 4)} "
        f"as Player 2, with {reply.table.in_words}."
    )
    if reply.recall:
        seats += f" {_means(reply)}"
    return [Text(answer, Role.ANSWER), Text(seats, Role.MORE)]


def _learned(reply: ReplyFigures, learning: Learning) -> Document:
    answer = (
        f"A learned reply to {reply.opponent} scores {percent(reply.score)} (95% interval "
        f"{interval(learning.score)})."
    )
    bound = "That is a lower bound, as a better reply may exist"
    if reply.gain and reply.plain_score:
        gain, low, high = (100 * points for points in reply.gain)
        answer += (
            f" It recalls more than its opponent, and plain memory with that recall scores "
            f"{percent(reply.plain_score.value)}: its moves gain {gain:.2f} points (95% interval "
            f"{low:.2f} to {high:.2f})."
        )
        bound += "." if low > 0 else ". This one is not shown to do better than plain memory."
    elif learning.score.low > 0.5:
        bound += f": the exploitability is at least about {100 * reply.exploitability:.2f} points."
    else:
        bound += ". This one is not shown to beat its opponent."
    scope = (
        f"The score is from {counted(learning.fresh_games, 'game')} that the learning never saw. "
        f"In all: {counted(learning.games, 'game')}, {reply.table.in_words}, seed {learning.seed}."
    )
    return [
        Text(answer if reply.complete else f"PARTIAL: interrupted. {answer}", Role.ANSWER),
        Text(bound, Role.MORE),
        Text(f"{_means(reply)} {scope}", Role.MORE),
    ]


def _means(reply: ReplyFigures) -> str:
    return (
        f"The reply has {reply.recall or 'perfect recall'}, takes every pair and match that it "
        "remembers, and chooses among the moves pass, single and unseen."
    )


def _to_play(reply: ReplyFigures) -> Document:
    ending: Document = [Text("--save reply.py writes it as a strategy file.", Role.NOTE)]
    if reply.saved:
        name = reply.free_name
        source = reply.saved if name == "reply" else f"{name}={reply.saved}"
        spec = f"{name}:{reply.recall}" if reply.recall else name
        load_flags = [load_flag(source), *reply.load_flags]
        caption = "To play it"
        flags: Flags = reply.table.flags
        if reply.learning:
            caption = "To confirm it (another seed plays other games)"
            flags = {"games": reply.learning.fresh_games, "seed": reply.learning.seed, **flags}
        ending = [Verbatim(caption, command_line("run", [spec, reply.opponent], flags, load_flags))]
    if reply.waits_on_itself:
        ending.append(
            Text("It may wait for the opponent to move, so a game against itself may never end.")
        )
    return ending


def _describe(reply: ReplyFigures, *its_map: Block) -> Screen:
    rows = [[words, percent(share)] for words, share in reply.moves.items()]
    moves = Table("What the reply does", ["Move", "Its guesses"], rows)
    opening = _learned(reply, reply.learning) if reply.learning else _solved(reply)
    return Screen(opening, [[moves]], [*its_map, *_to_play(reply)])


def _in_letters(reply: ReplyFigures) -> Verbatim:
    at_any_score = reply.departures.guesses.sum(axis=0)
    return maps.in_letters(at_any_score, "Its commonest choice in each position, at any score")


def on_screen(reply: ReplyFigures) -> Screen:
    note = f"{_AS_MEMORY} {maps.A_SINGLE} --report reply.html shows how the score matters."
    return _describe(reply, _in_letters(reply), Text(note, Role.NOTE))


def on_paper(reply: ReplyFigures) -> Document:
    """Markdown and notebooks leave out the chart."""
    return _describe(reply, chart(reply), _in_letters(reply)).answer_first()
