"""Invented people who play Memory. Nothing here comes from the product, so it can check a fit."""

import csv
import random
from dataclasses import dataclass


@dataclass(frozen=True)
class Person:
    name: str
    capacity: int | None = None
    forget: float = 0.0
    lapse: float = 0.0  # the chance of any second card
    tidy: float = 0.0  # that of the first unknown position, and not any
    cautious: float = 0.0  # that of a single as the second card, with no match remembered
    idle: float = 0.0  # that of a single as the first card, with no pair remembered
    favourite: float = 1.0  # how much likelier every third position is than another


def _unknown(person, table, held, chance):
    unknown = [place for place in sorted(table) if place not in held]
    if chance.random() < person.tidy:
        return unknown[0]
    return chance.choices(unknown, [1 if place % 3 else person.favourite for place in unknown])[0]


def _first(person, table, held, chance):
    paired = [place for place in held if sum(table[place] == table[other] for other in held) > 1]
    if paired:
        return chance.choice(paired)
    if held and chance.random() < person.idle:
        return chance.choice(held)
    return _unknown(person, table, held, chance)


def _second(person, table, held, chance, card):
    held = [place for place in held if place in table]
    if chance.random() < person.lapse:
        return chance.choice(sorted(table))
    if matches := [place for place in held if table[place] == card]:
        return chance.choice(matches)
    if held and chance.random() < person.cautious:
        return chance.choice(held)
    return _unknown(person, table, held, chance)


def _after(person, held, turned, matched, chance):
    held = [place for place in held if place not in turned] + ([] if matched else turned)
    if person.capacity:
        held = held[-person.capacity :]
    return [place for place in held if chance.random() >= person.forget]


def one_game(people, pairs, chance, alike=2):
    """Each flip's player, position and card."""
    cards = [f"card{index // alike}" for index in range(2 * pairs)]
    chance.shuffle(cards)
    table = dict(enumerate(cards))
    memories = [[] for _ in people]
    seat = 0
    while table:
        person = people[seat]
        first = _first(person, table, memories[seat], chance)
        del table[first]
        second = _second(person, table, memories[seat], chance, cards[first])
        yield person.name, first, cards[first]
        yield person.name, second, cards[second]
        matched = cards[first] == cards[second]
        if matched:
            del table[second]
        else:
            table[first] = cards[first]
            seat = (seat + 1) % len(people)
        memories = [
            _after(one, held, [first, second], matched, chance)
            for one, held in zip(people, memories, strict=True)
        ]


def flips_of(tables, games=12, pairs=15, seed=0, alike=2):
    """Rows of player, game, position and card. Each of `tables` is those who play together."""
    chance = random.Random(seed)
    rows = []
    for index, people in enumerate(tables):
        for game in range(1, games + 1):
            name = game if len(people) == 1 else f"{index}-{game}"
            for player, position, card in one_game(people, pairs, chance, alike):
                rows.append([player, name, position, card])
    return rows


def save(rows, path="flips.csv", header=("player", "game", "position", "card"), **dialect):
    with open(path, "w", newline="", encoding="utf-8") as file:
        csv.writer(file, **dialect).writerows([header, *rows])
    return path


def crowd(size, seed=0):
    """Half forget and half have a capacity. Some lapse, some are tidy, and some turn singles."""
    chance = random.Random(seed)
    people = []
    for index in range(size):
        forget = round(chance.uniform(0.05, 0.25), 3)
        recall = {"capacity": chance.randint(3, 9)} if index % 2 else {"forget": forget}
        habits = {
            "lapse": chance.choice([0, 0.02, 0.05]),
            "tidy": chance.choice([0, 0, 0.5, 0.9]),
            "favourite": chance.choice([1, 1, 4]),
            "cautious": chance.choice([0, 0, 0.3, 1]),
        }
        people.append(Person(f"P{index + 1:02}", **recall, **habits))
    return people
