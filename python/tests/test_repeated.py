import json
import pickle

import numpy as np
import pandas as pd
import pytest
from conftest import ROOT, command

import strictest as st

GAME, KNOWN, PLAY = (
    ROOT / "examples" / name for name in ["chicken.json", "chicken-learners.json", "chicken.csv"]
)
ORDER = {"group": "group", "round": "round"}
pytestmark = pytest.mark.filterwarnings("ignore::strictest.Note")


@pytest.fixture(scope="module")
def play():
    return pd.read_csv(PLAY)


@pytest.fixture(scope="module")
def fitted(play):
    return st.fit(play, game=st.load(GAME), **ORDER)


def long_table(play):
    table = play.melt(["group", "round"], var_name="role", value_name="action")
    return table.assign(subject=table.role.str[0] + table.group.astype(str))


def test_the_numbers_are_the_commands_and_a_model_survives_pickling(play, fitted, tmp_path):
    model, flags = tmp_path / "model.json", ["--group", "group", "--round", "round"]
    assert command("fit", PLAY, *flags, "--game", GAME, "-o", model) == fitted.data
    opening = play[play["round"] <= 10]
    found = st.forecast(pickle.loads(pickle.dumps(fitted.game)), opening, until=40, **ORDER)
    flags += ["--where", "round=1..10", "--until", 40]
    assert command("forecast", model, PLAY, *flags) == found.data
    assert np.allclose(found.to_frame().groupby("group").chance.sum(), 1)
    assert {"forget", "step"} < set(fitted.to_frame().name)


def test_pickled_play_keeps_its_order(play, fitted):
    restored = pickle.loads(pickle.dumps(st.observations(play, **ORDER)))
    assert st.score(fitted.game, restored).data == st.score(fitted.game, play, **ORDER).data


def test_a_sweep_tries_other_designs_and_names_each(fitted):
    settings = {"game": [str(GAME), "stag-hunt"], "runs": 192}
    table = st.sweep({"operation": "forecast", "games": [fitted.game], "settings": settings})
    table = table.to_frame()
    assert table.given_game.tolist() == settings["game"] and table.error.isna().all()
    assert table.likeliest[1] in ["stag, stag", "hare, hare"]


def test_analyze_says_which_ways_to_end_it_misjudged(play):
    assert "misjudged" not in repr(st.analyze(play, game=GAME, types=2, **ORDER))
    # Nothing in the opening rounds foretells that every pair will take turns at the end.
    late = play["round"] > 30
    turns = np.where(play["round"][late] % 2, "dare", "yield")
    changed = play.copy()
    changed.loc[late, "Row"], changed.loc[late, "Column"] = turns, np.roll(turns, 1)
    found = repr(st.analyze(changed, game=GAME, types=1, **ORDER))
    assert "misjudged how many groups end" in found and "taking turns (100% did" in found


def test_coin_tosses_are_not_learning():
    tosses = pd.DataFrame(np.random.default_rng(0).choice(["a", "b"], (120, 100))).add_prefix("p")
    found = st.fit(tosses.assign(round=range(1, 121)), round="round")
    assert found.finding in ["habits_only", "frequencies"]


def test_every_layout_of_one_experiment_scores_alike(play, fitted):
    table = long_table(play).sample(frac=1, random_state=0)
    export = pd.DataFrame(
        {
            "participant.code": table.subject,
            "player.id_in_group": table.role.map({"Row": 1, "Column": 2}),
            "player.role": None,
            "player.move": table.action,
            "group.id_in_subsession": table.group,
            "subsession.round_number": table["round"],
            "session.code": "x7",
        }
    )
    otree = {
        "long": "subsession.round_number,participant.code,player.move",
        "round": "subsession.round_number",
    }
    layouts = [
        (table, {"long": "round,subject,action", **ORDER}),
        (export, {**otree, "group": "session.code,group.id_in_subsession"}),
        (export, {**otree, "group": "session.code", "match": "group.id_in_subsession"}),
    ]
    wide = st.score(fitted.game, play, **ORDER)
    for frame, reading in layouts:
        assert st.score(fitted.game, frame, **reading).log_loss == pytest.approx(wide.log_loss)


def test_groups_may_be_short_and_have_holes(play, fitted):
    ragged = play[play["round"] <= 5 + play.group % 30].sample(frac=0.9, random_state=0)
    ragged.loc[ragged.index[:20], "Row"] = None
    assert st.score(fitted.game, ragged, **ORDER).decisions == 2 * len(ragged) - 20
    found = st.forecast(fitted.game, ragged, until=40, runs=16, **ORDER)
    seen = ragged.groupby("group")["round"].max()
    assert {int(own.group): own.seen for own in found.groups} == seen.to_dict()


def test_a_crowd_is_played_as_its_tables_are(tmp_path):
    learners = json.loads(KNOWN.read_text())["learners"]
    crowd = {
        "strictest": 2,
        "players": [{"name": "guest", "count": 3, "actions": ["go", "stay"]}],
        "tallies": [{"name": "bar", "counts": {"guest": ["go"]}, "payoffs": [0, 1, 1, -1]}],
    }
    (tmp_path / "crowd.json").write_text(json.dumps({**crowd, "learners": learners}))
    st.forecast(tmp_path / "crowd.json", runs=20, observations=tmp_path / "play.csv")
    st.convert(tmp_path / "crowd.json", tmp_path / "tables.nfg")
    fits = [
        st.fit(tmp_path / "play.csv", game=tmp_path / name, types=1, **ORDER)
        for name in ["crowd.json", "tables.nfg"]
    ]
    assert fits[0].log_loss == pytest.approx(fits[1].log_loss, abs=1e-3)
    found = st.forecast(fits[0].game).overall.endings[0]
    assert found.counts == {"guest": {"go": 2, "stay": 1}}


def test_the_same_learners_play_another_design(fitted):
    def strict(payoffs):
        table = np.array(payoffs)
        game = st.Game.from_arrays(table, table.T, actions=[["dare", "yield"]] * 2)
        return st.forecast(fitted.game, game=game).overall.endings[0]

    assert strict([[10, 10], [0, 0]]).actions == ["dare", "dare"]
    assert strict([[0, 0], [10, 10]]).actions == ["yield", "yield"]


def test_basins_and_tipping_run_the_fitted_learners(fitted):
    ends, forecast = st.basins(fitted.game, runs=9600), st.forecast(fitted.game).overall
    assert ends.endings.strict == pytest.approx(forecast.strict, abs=0.03)
    assert ends.endings.cycle == pytest.approx(forecast.turns + forecast.cycle, abs=0.03)
    assert st.basins(fitted.game, plain=True).data == st.basins(GAME).data
    tipped = st.influence(fitted.game, target="dare,yield", tip=0.99)
    assert tipped.size == 2 and tipped.unaided.share < 0.3


def test_analyze_leads_with_its_test_and_draws_it(play):
    found = pickle.loads(pickle.dumps(st.analyze(play, game=GAME, **ORDER)))
    ours, *baselines = found.validation.endings
    assert ours.brier < min(own.brier for own in baselines)
    assert f"{ours.brier:.3f}" in repr(found).splitlines()[0]
    assert found.figure_names[:3] == ["paths", "forecast", "calibration"]
    assert "Calibration" in found.html


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda play: pd.concat([play[:3], play[1:2]]), "line 5, column 4: round 2 of group"),
        (lambda play: play[:50].assign(Row=["dare"] * 49 + ["run"]), 'line 51: "Row" plays "run"'),
        (lambda play: play[play["round"] == 1], "line 2: each group has a single round"),
    ],
)
def test_faults_are_placed(play, change, message):
    with pytest.raises(ValueError, match=message):
        st.fit(change(play).reset_index(drop=True), game=GAME, **ORDER)
