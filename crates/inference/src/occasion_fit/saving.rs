//! A model as a game that shifts with the occasion, and back.

use itertools::Itertools;
use strictest_base::{Error, Result, find_label};
use strictest_game::occasions::{
    FITTED_PLACES, Occasion, Occasions, Precedence, Reading, Response,
};
use strictest_game::{Game, Payoff, Player, Term};
use strictest_observations::Observations;

use super::algebra::Matrix;
use super::covariates::{CovariateBasis, readings, typical};
use super::model::{LogitRule, OccasionModel, edge_payoffs};
use super::precedents::Precedents;
use super::predictions::Predictions;
use super::quadrature::{MOST_FACTORS, POINTS};
use super::table::ChoiceTable;
use crate::office::out_of_office;

/// Enough steps for a row's scores to reach their posterior mode from zero.
const SETTLING_STEPS: usize = 14;

fn rounded(values: Vec<f64>) -> Vec<f64> {
    let unit = 10f64.powi(FITTED_PLACES);
    values.into_iter().map(|value| (value * unit).round() / unit + 0.0).collect()
}

impl OccasionModel {
    /// The game has occasions if there is a covariate, a factor or a player who was out of office.
    pub fn game(&self, table: &ChoiceTable, observations: &Observations) -> Result<Game> {
        let mut occasions = self.occasions(table, observations);
        let typical = occasions.features(&occasions.typical);
        let (mut terms, counts) = (Vec::new(), observations.action_counts());
        for (player, (rule, counts)) in self.rules.iter().zip(counts).enumerate() {
            let mut add_term = |parents, payoffs: &[f64]| {
                let payoffs = payoffs.iter().map(|&own| Payoff::rounded(own, FITTED_PLACES));
                terms.push(Term { player, parents, payoffs: payoffs.collect() });
            };
            let mut direct = self.response(table, player, &rule.direct);
            let at_typical = |action: usize| {
                typical.iter().map(|&(feature, value)| value * direct[feature][action]).sum()
            };
            let own = rounded((0..counts.len()).map(at_typical).collect());
            direct[0] = rounded(direct[0].iter().zip(&own).map(|(all, own)| all - own).collect());
            add_term(Vec::new(), &own);
            for &parent in &rule.parents {
                let slopes = &rule.direct[self.coupling_range(table, player, parent)];
                add_term(vec![parent], &edge_payoffs(table, (player, parent), slopes));
            }
            let total =
                (!rule.parents.is_empty()).then(|| self.response(table, player, &rule.total));
            occasions.responses.push(Response { counts, direct, total });
        }
        let players = observations.players().iter().map(|own| Player::new(&own.name, &own.actions));
        let game = Game::new(players.collect(), terms)?;
        let shifts = occasions.rows.iter().any(|row| *row != Occasion::default());
        if shifts { game.with_occasions(occasions) } else { Ok(game) }
    }

    /// With no responses yet.
    fn occasions(&self, table: &ChoiceTable, observations: &Observations) -> Occasions {
        let occasion = |(row, (factors, out_of_office)): (usize, _)| Occasion {
            covariates: table.covariates.iter().map(|basis| basis.readings[row].clone()).collect(),
            factors: rounded(factors),
            out_of_office,
        };
        let rows = self.scores(table, None).into_iter().zip(out_of_office(observations));
        let rows = rows.enumerate().map(occasion).collect_vec();
        let rosters = rows.iter().map(|row| &row.out_of_office).counts();
        let commonest = rosters.into_iter().max_by_key(|&(roster, rows)| (rows, roster));
        Occasions {
            covariates: table.covariates.iter().map(|basis| basis.scale.clone()).collect(),
            factors: self.factors(),
            factor_points: self.points.iter().cloned().map(rounded).collect(),
            precedence: None,
            responses: Vec::new(),
            typical: Occasion {
                covariates: table
                    .covariates
                    .iter()
                    .map(|own| typical(own.readings.iter()))
                    .collect(),
                factors: vec![0.0; self.factors()],
                out_of_office: commonest.map_or(Vec::new(), |(roster, _)| roster.clone()),
            },
            rows,
        }
    }

    /// Logits by [feature of an occasion](Occasions::features) and action.
    fn response(&self, table: &ChoiceTable, player: usize, coefficients: &[f32]) -> Vec<Vec<f64>> {
        let (choice, outputs) = (&table.choices[player], table.outputs(player));
        let mut logits =
            (0..).map(|at: usize| choice.logits(&coefficients[at * outputs..][..outputs]));
        let mut rows = logits.by_ref().take(1).collect_vec();
        rows[0]
            .iter_mut()
            .zip(&choice.offsets)
            .for_each(|(own, &offset)| *own += f64::from(offset));
        for CovariateBasis { scale, features, .. } in &table.covariates {
            let slopes = logits.by_ref().take(features.len()).collect_vec();
            let logit = |at: usize, action: usize| {
                features
                    .iter()
                    .zip(&slopes)
                    .map(|(own, slopes)| own.values[at] * slopes[action])
                    .sum()
            };
            let row = |at: usize| (0..choice.size()).map(|action| logit(at, action)).collect();
            rows.extend((0..scale.feature_count()).map(row));
        }
        rows.into_iter().chain(logits.take(self.factors())).map(rounded).collect()
    }

    fn of_game(table: &ChoiceTable, game: &Game, occasions: &Occasions) -> Self {
        let mut model = Self::new(table);
        let zeros = vec![table.columns.filled(0.0); occasions.factors];
        model.scores.fill(zeros);
        let rule = |(player, response): (usize, &Response)| {
            let coordinates = |rows: &Vec<Vec<f64>>| {
                rows.iter().flat_map(|row| table.choices[player].coordinates(row)).collect_vec()
            };
            LogitRule {
                parents: Vec::new(),
                direct: coordinates(&response.direct),
                total: response.total.as_ref().map_or(Vec::new(), coordinates),
                covariance: Matrix::zeros(0, 0),
            }
        };
        model.rules = occasions.responses.iter().enumerate().map(rule).collect();
        for Term { player, parents, payoffs } in game.terms() {
            let (rule, choice) = (&mut model.rules[player], &table.choices[player]);
            let payoffs = payoffs.iter().map(Payoff::to_f64).collect_vec();
            let Some(&parent) = parents.first() else {
                let intercepts = rule.direct.iter_mut().zip(choice.coordinates(&payoffs));
                intercepts.for_each(|(own, part)| *own += part);
                continue;
            };
            let theirs = &table.choices[parent];
            let by_own = payoffs
                .chunks_exact(theirs.size())
                .map(|row| theirs.coordinates(row))
                .collect_vec();
            for contrast in 0..theirs.outputs() {
                let slopes = by_own.iter().map(|slopes| slopes[contrast].into()).collect_vec();
                rule.direct.extend(choice.coordinates(&slopes));
            }
            rule.parents.push(parent);
        }
        for (player, rule) in model.rules.iter_mut().enumerate() {
            if rule.total.is_empty() {
                rule.total =
                    rule.direct[..occasions.feature_count() * table.outputs(player)].to_vec();
            }
        }
        let are_points_usable = occasions.factor_points.len() == POINTS
            && occasions.factors <= MOST_FACTORS
            && model.edges().is_empty();
        if are_points_usable {
            model.points.clone_from(&occasions.factor_points);
        } else {
            model.settle(table, SETTLING_STEPS);
        }
        model
    }
}

/// Passes `read` what the game predicts of each row, and the row's occasion. `aligned` must have the
/// game's players and actions.
pub fn predict_saved<T>(
    game: &Game,
    occasions: &Occasions,
    aligned: &Observations,
    read: impl FnOnce(&Predictions, Vec<Occasion>) -> T,
) -> Result<T> {
    let mut bases = Vec::new();
    for scale in &occasions.covariates {
        let (name, given) = (&scale.name, aligned.covariates());
        let found = find_label(given.iter().map(|covariate| covariate.name.as_str()), name);
        let values = readings(&given[found.ok_or_else(|| {
            Error::input(format!("the game responds to the covariate {name:?}, so name its column in `covariates`"))
        })?]);
        let is_of_another_kind = |value: &&Reading| match value {
            Reading::Number(_) => !scale.levels.is_empty(),
            Reading::Level(_) => !scale.knots.is_empty(),
            Reading::Missing => false,
        };
        if let Some(value) = values.iter().find(is_of_another_kind) {
            let kind = if scale.levels.is_empty() { "numbers" } else { "named levels" };
            return Err(Error::input(format!(
                "the covariate {name:?} holds {value}, but was fitted as {kind}"
            )));
        }
        bases.push(CovariateBasis::saved(scale, values));
    }
    let counts = occasions.responses.iter().map(|response| response.counts.clone()).collect_vec();
    let table = ChoiceTable::with(aligned, &counts, bases);
    let model = OccasionModel::of_game(&table, game, occasions);
    let mut predictions = model.predictions(&table);
    predictions.precedents = occasions.precedence.map(|Precedence { share, power }| {
        let scores = occasions.rows.iter().map(|row| &row.factors[..]).collect_vec();
        (Precedents::new(&table, &model, &scores, power), share)
    });
    Ok(read(&predictions, model.occasions(&table, aligned).rows))
}
