"""Other libraries' games. Each is imported only when it is asked for."""

import io
from fractions import Fraction
from importlib import import_module
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._settings import label


def to_gambit(nfg: str) -> Any:
    return import_module("pygambit").read_nfg(io.StringIO(nfg))


def to_nashpy(arrays: list[NDArray[Any]]) -> Any:
    if len(arrays) != 2:
        raise ValueError(f"Nashpy's games have two players, not {len(arrays)}")
    return import_module("nashpy").Game(*arrays)


def _from_own_axis(player: int, count: int) -> NDArray[np.int64]:
    """QuantEcon's axes start at the player's own, and go round."""
    return np.roll(np.arange(count), -player)


def quantecon_arrays(game: Any) -> list[NDArray[Any]]:
    return [
        player.payoff_array.transpose(np.argsort(_from_own_axis(position, game.N)))
        for position, player in enumerate(game.players)
    ]


def to_quantecon(arrays: list[NDArray[Any]]) -> Any:
    theory = import_module("quantecon.game_theory")
    turned = [array.transpose(_from_own_axis(at, len(arrays))) for at, array in enumerate(arrays)]
    return theory.NormalFormGame([theory.Player(array) for array in turned])


def openspiel_parts(game: Any) -> tuple[list[Any], list[list[str]], str]:
    """The arrays, the actions and the title."""
    title = game.get_type().long_name
    if hasattr(game, "row_utilities"):
        rows = [game.row_action_name(row) for row in range(game.num_rows())]
        columns = [game.col_action_name(column) for column in range(game.num_cols())]
        return [game.row_utilities(), game.col_utilities()], [rows, columns], title
    if not hasattr(game, "player_utilities"):
        raise ValueError(
            "only OpenSpiel's matrix and tensor games have payoff tables; "
            "see pyspiel.load_matrix_game and pyspiel.extensive_to_tensor_game"
        )
    actions = [
        [game.action_name(player, action) for action in range(size)]
        for player, size in enumerate(game.shape())
    ]
    return [game.player_utilities(player) for player in range(len(actions))], actions, title


def to_openspiel(arrays: list[NDArray[Any]], actions: list[list[str]], title: str) -> Any:
    pyspiel = import_module("pyspiel")
    if len(arrays) == 2:
        tables = [array.tolist() for array in arrays]
        return pyspiel.create_matrix_game("strictest", title, *actions, *tables)
    flat = [array.ravel().tolist() for array in arrays]
    return pyspiel.create_tensor_game("strictest", title, actions, flat)


def to_networkx(fields: dict[str, Any], edges: list[Any]) -> Any:
    graph = import_module("networkx").DiGraph()
    graph.add_nodes_from((own["name"], {"actions": own["actions"]}) for own in fields["players"])
    for edge in edges:
        graph.add_edge(edge.parent, edge.player, strength=edge.strength, leaning=edge.leaning)
    for term in fields["terms"]:
        match term["parents"]:
            case []:
                graph.nodes[term["player"]]["payoffs"] = term["payoffs"]
            case [parent]:
                graph.add_edge(parent, term["player"], payoffs=term["payoffs"])
            case _:
                graph.graph["polymatrix"] = False
    return graph


def networkx_parts(
    graph: Any, payoffs: Any, actions: Any
) -> tuple[list[dict[str, Any]], list[dict[str, Any]]]:
    """The players and the terms."""
    if payoffs is None and not graph.graph.get("polymatrix", True):
        raise ValueError("this graph's game has terms of several parents, which no edge holds")
    terms = [
        {"player": label(node), "parents": [], "payoffs": own}
        for node, own in graph.nodes(data="payoffs")
        if own is not None
    ]
    for parent, player, edge in graph.to_directed(as_view=True).edges(data=True):
        if "payoffs" not in edge and payoffs is None:
            raise ValueError(f"the edge from {parent!r} to {player!r} needs payoffs")
        table = edge["payoffs"] if "payoffs" in edge else _times(payoffs, edge.get("weight", 1))
        terms.append({"player": label(player), "parents": [label(parent)], "payoffs": table})
    sizes = {term["player"]: len(term["payoffs"]) for term in terms}
    sizes |= {term["parents"][0]: len(term["payoffs"][0]) for term in terms if term["parents"]}
    usual_size = 2 if payoffs is None else len(payoffs)
    players = []
    for node, own in graph.nodes(data="actions", default=actions):
        labels = range(1, sizes.get(label(node), usual_size) + 1) if own is None else own
        players.append({"name": label(node), "actions": list(map(label, labels))})
    return players, terms


def _times(table: Any, weight: Any) -> Any:
    """The exact product, so that ties in the table stay ties."""
    if weight == 1:
        return table
    return [[Fraction(str(payoff)) * Fraction(str(weight)) for payoff in row] for row in table]
