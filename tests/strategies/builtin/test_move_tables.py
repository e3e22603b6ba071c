from strategies.builtin.move_tables import margin_moves, winning_moves


def test_margin_moves_follow_the_rule_of_zwick_and_paterson():
    """The closed form from "The memory game" (1993)."""
    moves = margin_moves(100)
    for n in range(1, 101):
        for k in range(n):
            if (k >= 1 and (n + k) % 2 == 0) or (n, k) == (6, 1):
                expected = 1
            else:
                expected = 0 if (n + k) % 2 and 3 * k >= 2 * (n + 1) else 2
            assert moves[n, k] == expected, (n, k)


def test_optimal_ends_a_game_that_it_leads_and_never_one_that_it_trails():
    moves = winning_moves(26)
    pairs = 26
    assert moves[10, 4, 1, pairs + 2] == 0
    assert (moves[:, :, 1, :pairs] != 0).all()
    assert (moves[:, :2] != 0).all()  # a pass needs two singles
