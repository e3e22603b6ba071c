"""Strategies as users write them, for the benchmark."""

from strategies import Strategy, count, newest


def either(wanted, otherwise):
    return wanted or otherwise


def first(view):
    return either(view.pairs, view.unseen)


def second(view):
    return either(view.match, view.unseen)


def newest_first(view):
    return newest(view, view.pairs) or view.unseen


def newest_second(view):
    return view.match or newest(view, view.singles) or view.unseen


def noting_first(view, notes):
    notes[0] += count(view.last_guess)
    return view.pairs or view.unseen


def noting_second(view, notes):
    notes[1] |= view.face_up
    return view.match or view.unseen & ~notes[1] or view.unseen


mine = Strategy("mine", first, second)
recent = Strategy("recent", newest_first, newest_second)
noting = Strategy("noting", noting_first, noting_second, notes=2)


def beyond_the_compiler(view):
    if view.guesses < 0:
        print("This line keeps it in Python.")
    return view.pairs or view.unseen


uncompiled = Strategy("uncompiled", beyond_the_compiler, second)
