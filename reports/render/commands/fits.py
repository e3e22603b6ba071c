"""What a fit says."""

from collections.abc import Sequence

from groundwork.wording import counted, interval, listed, percent
from reports.render.document import Chart, Document, Heading, Role, Screen, Table, Text, drawing
from reports.render.subjects import Subject
from reports.stats.commands.fits import Capacity, Finding, FitFigures, PlayerFit

_PANELS = 12
_MOST_PANELS = 60
_BAND = (
    "The chance that a card is still remembered so many guesses after it was shown. Dots and their "
    "95% band allow any shape; the dashed line is the model that fits best."
)
_WHY_UNCLEAR = {
    Finding.EITHER: "a capacity and a chance to forget explain the games about as well. More "
    "games may tell",
    Finding.NEITHER: "neither a capacity nor one chance to forget describes the curve of recall, "
    "so the figures are only the nearest of each",
    Finding.TOO_LITTLE: "no card was plainly lost, but the table is too small or the games are "
    "too few to show a limit",
    Finding.NO_SIGN: "the flips show no use of the faces that had been seen",
}


def cards_held(capacity: Capacity) -> str:
    value, low, high = capacity
    if value is None or high is None:
        return f"{counted(low, 'card')} or more"
    return counted(value, "card") + ("" if low == high else f" ({low}-{high})")


def _forgets(person: PlayerFit) -> str:
    return f"{percent(person.forget.value, 1)} ({interval(person.forget, 1)})"


def _sentence(person: PlayerFit) -> str:
    name = person.player
    if person.finding is Finding.CAPACITY:
        return f"{name} holds the last {cards_held(person.capacity)} seen."
    if person.finding is Finding.FORGET:
        return f"{name} forgets each card with a chance of {_forgets(person)} a guess."
    if person.finding is Finding.PERFECT:
        return f"{name} forgets nothing in these games, and holds {cards_held(person.capacity)}."
    return f"It is unclear what {name} remembers: {_WHY_UNCLEAR[person.finding]}."


def _from_to(lowest: str, highest: str) -> str:
    return lowest if lowest == highest else f"{lowest} to {highest}"


def _of_the_group(people: Sequence[PlayerFit]) -> str:
    by_model = {person.model: list[PlayerFit]() for person in people}
    for person in people:
        by_model[person.model].append(person)
    parts = []
    if limited := by_model.get("capacity"):
        held = [person.capacity.value or 0 for person in limited]
        cards = _from_to(str(min(held)), str(max(held)))
        parts.append(f"{len(limited):,} with a capacity ({cards} cards)")
    if forgetful := by_model.get("forget"):
        chances = [person.forget.value for person in forgetful]
        shares = _from_to(percent(min(chances), 1), percent(max(chances), 1))
        parts.append(f"{len(forgetful):,} with a chance to forget ({shares} a guess)")
    if perfect := by_model.get("perfect"):
        parts.append(f"{len(perfect):,} with no loss in these games")
    if unclear := by_model.get("unclear"):
        parts.append(f"{len(unclear):,} unclear")
    return f"{len(people):,} players: {listed(parts, 4)}."


def _row(person: PlayerFit) -> list[str]:
    finding = person.finding
    has_capacity = finding not in (Finding.FORGET, Finding.NO_SIGN)
    forgets = finding in (Finding.FORGET, Finding.EITHER, Finding.NEITHER)
    return [
        person.player,
        f"{person.games:,}",
        person.model,
        cards_held(person.capacity) if has_capacity else "",
        _forgets(person) if forgets else "",
        f"{person.lapses:.1%}",
    ]


def _scope(result: FitFigures) -> str:
    guesses = counted(sum(person.guesses for person in result.people), "guess", "guesses")
    return f"From {guesses}{'' if result.seed is None else f', seed {result.seed}'}."


def on_screen(result: FitFigures) -> Screen:
    people = result.people
    headers = ["Player", "Games", "Model", "Holds", "Forgets a guess", "Lapses"]
    table = Table("Recall, with 95% intervals", headers, list(map(_row, people)), left=(0, 2))
    section: Document = [table]
    if len(people) == 1:
        sentence = _sentence(people[0])
        scope = f"{_scope(result)} The nearest spec is {people[0].spec}."
    else:
        sentence = _of_the_group(people)
        scope = _scope(result)
        for finding, why in _WHY_UNCLEAR.items():
            if names := [person.player for person in people if person.finding is finding]:
                section.append(Text(f"Unclear for {listed(names, 8)}: {why}.", Role.NOTE))
    return Screen([Text(sentence, Role.ANSWER), Text(scope, Role.MORE)], [section])


def _each_curve(people: Sequence[PlayerFit]) -> Chart:
    return Chart(drawing("recall_panels", people), _BAND)


def _all_curves(people: Sequence[PlayerFit]) -> Chart:
    caption = "Each player's chance of remembering a card so many guesses after it was shown."
    return Chart(drawing("recall_of_all", people), caption)


def chart(result: FitFigures) -> Chart:
    return (_each_curve if len(result.people) <= _PANELS else _all_curves)(result.people)


def on_paper(result: FitFigures) -> Document:
    people = result.people
    screen = on_screen(result)
    at_a_glance = [_all_curves(people)] if len(people) > 1 else []
    document: Document = [*screen.answer, *at_a_glance, *screen.results[0]]
    document.append(Heading("Curves of recall"))
    if len(people) > _MOST_PANELS:
        document.append(Text(f"Shown: the first {_MOST_PANELS}. The JSON has all.", Role.NOTE))
    for start in range(0, min(len(people), _MOST_PANELS), _PANELS):
        document.append(_each_curve(people[start : start + _PANELS]))
    specs = [[person.player, person.spec] for person in people]
    document.append(Heading("The nearest specs"))
    document.append(Table("The nearest specs", ["Player", "Plays like"], specs, left=(0, 1)))
    lapses = "Lapses are the flips that the model puts down to any card, whatever was remembered."
    return [*document, Text(lapses, Role.NOTE)]


def subject(result: FitFigures) -> Subject:
    people = result.people
    if len(people) == 1:
        return Subject(f"What {people[0].player} remembers", _scope(result))
    return Subject(f"What {len(people):,} players remember", _scope(result))
