"""What differs between systems, and between the folders that people work in."""


import pytest

from tests.helpers import GREEDY, finish, start, write


def test_redirected_output_keeps_every_letter():
    load = "--load", write("mine.py", GREEDY.replace('"greedy"', '"甲"'))
    ran = finish(start("run", "甲", "乙", *load))
    assert "Unknown strategy '乙'" in ran.err
    assert "甲" in finish(start("strategies", *load)).out


@pytest.mark.parametrize("command", ["simulate --games 400", "run memory --games 50k"])
def test_a_reader_that_leaves_early_is_no_error(command):
    process = start(*command.split(), "--out", "-")
    process.stdout.readline()
    process.stdout.close()
    errors = process.stderr.read()
    assert process.wait() == 0
    assert "Error" not in errors
