//! The analysis of repeated play in words, and the tables that its text and its page share.

use itertools::Itertools;
use statrs::distribution::{Binomial, DiscreteCDF};

use super::PlayAnalysis;
use crate::repeated::{Fifth, Measured, Outlook, Validation};
use crate::text::repeated::{
    comparison, ending_rows, ending_rule, finding, gap, headed, in_percent, size, types,
};
use crate::text::{counted, interval, percent, row};

/// A way to end was misjudged if its share was off by this much, and chance alone would give so great a
/// gap less often than this.
const MISJUDGED: (f64, f64) = (0.05, 0.005);

pub const BRIER_TITLE: &str = "Which equilibrium each held-out group ended at, if any";
pub const BRIER_HEADER: [&str; 3] = ["model", "Brier score", "difference"];
pub const CALIBRATION_HEADER: [&str; 5] =
    ["chances given", "forecasts", "mean chance", "came true", "95% interval"];

/// The result of the test, in a sentence.
pub fn verdict(analysis: &PlayAnalysis) -> String {
    let Some(Validation { groups, seen, endings, .. }) = &analysis.validation else {
        return "Forecasts of endings were not tested: that takes three groups of four rounds or more, \
                with a record of who met whom and of every player's action."
            .into();
    };
    if analysis.observed.as_ref().is_some_and(|own| own.endings.is_empty()) {
        let chance = analysis.validation.iter().map(|own| own.forecast.strict + own.forecast.tied);
        return format!(
            "No group ended at a pure equilibrium. Held-out forecasts gave each a chance of {} to do so, on average.",
            percent(chance.sum())
        );
    }
    let (ours, baselines) = (&endings[0], &endings[1..]);
    let best = baselines.iter().min_by(|a, b| a.brier.total_cmp(&b.brier)).unwrap_or(ours);
    let how = match best.behind / (2.0 * best.standard_error).max(0.002) {
        1.0.. => "better than by",
        ..=-1.0 => "worse than by",
        _ => "no clearly better or worse than by",
    };
    format!(
        "From their first {}, the endings of {} were forecast {how} the best plain baseline: a Brier score of {:.3}, against {:.3}.",
        counted(*seen, "round"),
        counted(*groups, "held-out group"),
        ours.brier,
        best.brier
    )
}

pub fn brier_rows(validation: &Validation) -> Vec<Vec<String>> {
    let line = |own: &Measured| {
        row![own.model, format!("{:.3}", own.brier), gap(own.behind, own.standard_error)]
    };
    validation.endings.iter().map(line).collect()
}

pub fn calibration_rows(validation: &Validation) -> Vec<Vec<String>> {
    let line = |Fifth { range: [low, high], forecasts, chance, happened }: &Fifth| {
        let range = format!("{:.0}% to {:.0}%", 100.0 * low, 100.0 * high);
        row![
            range,
            forecasts,
            percent(*chance),
            percent(happened.share),
            interval(happened.interval)
        ]
    };
    validation.calibration.iter().map(line).collect()
}

pub fn calibration(validation: &Validation) -> String {
    let is_off = |own: &&Fifth| {
        !(own.happened.interval[0]..=own.happened.interval[1] + 1e-9).contains(&own.chance)
    };
    match validation.calibration.iter().filter(is_off).count() {
        0 => "Equilibria were reached about as often as their forecast chances said, as far as these groups can show.".into(),
        off => format!(
            "In {off} of {} of forecast chances, equilibria were reached clearly more or less often than forecast, so take such chances loosely.",
            counted(validation.calibration.len(), "range")
        ),
    }
}

/// A sentence on the ways to end that were forecast clearly too often or too seldom, if there are any.
pub fn misjudged(analysis: &PlayAnalysis) -> Option<String> {
    let (validation, observed) = (analysis.validation.as_ref()?, analysis.observed.as_ref()?);
    let ways = ["at an equilibrium", "taking turns", "in another cycle", "in no pattern"];
    let shares = |own: &Outlook| [own.strict + own.tied, own.turns, own.cycle, own.moving];
    let is_off = |&(_, seen, chance): &(&str, f64, f64)| {
        let groups = validation.groups as u64;
        let count = (seen * groups as f64).round() as u64;
        let tail = Binomial::new(chance.clamp(0.0, 1.0), groups).map_or(1.0, |own| {
            if seen > chance { own.sf(count.saturating_sub(1)) } else { own.cdf(count) }
        });
        (seen - chance).abs() >= MISJUDGED.0 && tail < MISJUDGED.1
    };
    let off = itertools::izip!(ways, shares(observed), shares(&validation.forecast)).filter(is_off);
    let off = off.map(|(way, seen, chance)| {
        format!("{way} ({} did, against a forecast of {})", percent(seen), percent(chance))
    });
    let off = { off }.join(", and ");
    (!off.is_empty()).then(|| format!("The forecasts misjudged how many groups end {off}."))
}

/// The header and rows of how groups ended, and were or are forecast to.
pub fn endings(analysis: &PlayAnalysis) -> (Vec<&'static str>, Vec<Vec<String>>) {
    let columns = [
        ("observed", analysis.observed.as_ref()),
        ("held-out forecast", analysis.validation.as_ref().map(|own| &own.forecast)),
        ("a new group", Some(&analysis.forecast.overall)),
    ];
    let (names, outlooks): (Vec<_>, Vec<_>) =
        columns.into_iter().filter_map(|(name, own)| Some((name, own?))).unzip();
    ([vec!["ending"], names].concat(), in_percent(ending_rows(&outlooks)))
}

pub fn about_endings(analysis: &PlayAnalysis) -> String {
    let (forecast, tested) = (&analysis.forecast, analysis.validation.as_ref());
    let differs = tested.filter(|own| own.last != forecast.last);
    let differs = differs.map_or(String::new(), |own| {
        format!(" For the groups that were seen, those are the last {}.", own.last)
    });
    format!(
        "{} The new group plays {}.{differs}",
        ending_rule(forecast.last),
        counted(forecast.until as usize, "round")
    )
}

pub fn text(analysis: &PlayAnalysis) -> String {
    let (fit, (header, rows)) = (&analysis.fit.learners, endings(analysis));
    let opening = [verdict(analysis)].into_iter().chain(misjudged(analysis)).join("\n");
    let mut parts = vec![format!("{opening}\n{}\n\n{}\n", finding(fit), size(fit))];
    parts.extend(analysis.validation.iter().flat_map(|own| {
        [
            format!(
                "{BRIER_TITLE} (a lower Brier score is better):\n{}",
                headed("lrr", &BRIER_HEADER, brier_rows(own))
            ),
            format!(
                "{}\n{}",
                calibration(own),
                headed("lrrrr", &CALIBRATION_HEADER, calibration_rows(own))
            ),
        ]
    }));
    parts.push(comparison(fit));
    parts.push(format!(
        "How groups end:\n{}{}\n",
        headed("lrrr", &header, rows),
        about_endings(analysis)
    ));
    parts.extend(analysis.fit.edges());
    parts.push(types(fit));
    parts.iter().join("\n")
}
