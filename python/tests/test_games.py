"""Games from arrays and from other libraries. The games are asymmetric, so that axes matter."""

import itertools
import pickle
from fractions import Fraction

import nashpy
import networkx as nx
import numpy as np
import pandas as pd
import pyspiel
import pytest
from quantecon import game_theory

import strictest as st


def random_arrays(*shape):
    payoffs = np.random.default_rng(len(shape)).integers(-9, 9, (len(shape), *shape))
    return list(payoffs / 4)


def profiles(shape):
    return itertools.product(*map(range, shape))


def test_floats_stand_for_their_shortest_spelling():
    term = {"player": "Ann", "parents": []}
    terms = [{**term, "payoffs": np.array([0.1, 0.3])}, {**term, "payoffs": [0.2, 0]}]
    assert st.Game({"Ann": ["a", "b"]}, terms).equilibria().count == 2
    for payoffs, exact in [
        (np.array([0.1], np.float32), Fraction(1, 10)),
        ([Fraction(1, 3)], Fraction(1, 3)),
        ([2**60 + 1], 2**60 + 1),
        ([1e-20], Fraction(1, 10**20)),
    ]:
        game = st.Game.from_arrays(payoffs)
        assert game.to_arrays(exact=True)[0][0] == exact
        assert st.Game.from_dict(game.to_dict()) == pickle.loads(pickle.dumps(game)) == game


def test_frames_name_the_actions():
    row = pd.DataFrame([[1, 2, 3], [4, 5, 6]], index=["up", "down"], columns=list("lmr"))
    game = st.Game.from_arrays(row, -row.iloc[::-1, ::-1])
    assert game.actions == [["up", "down"], ["l", "m", "r"]]
    assert np.array_equal(game.to_arrays(), [row, -row])


@pytest.mark.parametrize("shape", [(2, 3), (3, 3), (2, 3, 4), (2, 2, 2, 3)])
def test_quantecon(shape):
    arrays = random_arrays(*shape)
    theirs = game_theory.NormalFormGame(np.stack(arrays, axis=-1))
    game = st.Game.from_quantecon(theirs)
    assert np.array_equal(game.to_arrays(), arrays)
    assert np.array_equal(game.to_quantecon().payoff_profile_array, theirs.payoff_profile_array)
    found = st.equilibria(theirs).profiles.tolist()
    assert sorted(map(tuple, found)) == sorted(game_theory.pure_nash_brute(theirs))


def test_nashpy():
    arrays = list(np.random.default_rng(3).normal(size=(2, 3, 4)))
    theirs = st.Game.from_arrays(*arrays).to_nashpy()
    assert np.array_equal(theirs.payoff_matrices, arrays)
    ours = st.equilibria(nashpy.Game(*arrays), mixed=True).strategies
    expected = sorted(np.concatenate(both).tolist() for both in theirs.support_enumeration())
    assert np.allclose(sorted(np.concatenate(both).tolist() for both in ours), expected)


@pytest.mark.parametrize("shape", [(2, 3), (2, 3, 4)])
def test_openspiel(shape):
    arrays = random_arrays(*shape)
    actions = [[f"{player}{action}" for action in range(size)] for player, size in enumerate(shape)]
    theirs = st.Game.from_arrays(*arrays, actions=actions).to_openspiel()
    for profile in profiles(shape):
        state = theirs.new_initial_state()
        state.apply_actions(list(profile))
        assert state.returns() == [array[profile] for array in arrays]
    back = st.Game.from_openspiel(theirs)
    assert back.actions == actions and np.array_equal(back.to_arrays(), arrays)
    assert st.equilibria(pyspiel.load_matrix_game("matrix_sh")).count == 2
    with pytest.raises(ValueError, match="matrix and tensor"):
        st.Game.from_openspiel(pyspiel.load_game("kuhn_poker"))


@pytest.mark.parametrize("shape", [(2, 3), (2, 3, 4)])
def test_gambit(shape):
    gambit = pytest.importorskip("pygambit")
    arrays = [array.astype(int) + np.array(Fraction(1, 3)) for array in random_arrays(*shape)]
    assert np.array_equal(
        st.Game.from_gambit(gambit.Game.from_arrays(*arrays)).to_arrays(True), arrays
    )
    game = st.Game.from_arrays(*arrays, players=['Zoë "Z"', "Bo", "Cy"][: len(shape)], title="T")
    theirs = game.to_gambit()
    assert np.array_equal(theirs.to_arrays(), arrays)
    assert st.Game.from_gambit(theirs) == game


def test_networkx():
    game = st.generate("polymatrix", players=6, actions=3, parents=2, seed=1)
    graph = game.to_networkx()
    assert set(graph.edges) == {(edge.parent, edge.player) for edge in game.edges}
    assert np.array_equal(st.Game.from_networkx(graph).to_arrays(True), game.to_arrays(True))

    follows = st.Game.from_networkx(nx.DiGraph([("a", "b", {"weight": 2})]), [[1, 0], [3, 4]])
    assert np.array_equal(follows.to_arrays(), [np.zeros((2, 2)), [[2, 6], [0, 8]]])
    assert st.Game.from_networkx(nx.cycle_graph(3), np.eye(2)).equilibria().count == 2
    on_a_path = st.generate("coordination", edges=nx.path_graph(["a, b", "#c", "d"]))
    assert nx.is_isomorphic(on_a_path.to_networkx().to_undirected(), nx.path_graph(3))
    with pytest.raises(ValueError, match="several parents"):
        st.Game.from_networkx(st.generate("random", players=3).to_networkx())
