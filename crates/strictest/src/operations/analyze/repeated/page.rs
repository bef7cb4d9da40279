//! The analysis of repeated play as a page.

use itertools::Itertools;
use strictest_report::page::{Block, Page, Picture, Section, Table};

use super::PlayAnalysis;
use super::figures::{GROUPS_DRAWN, ROUNDS_DRAWN};
use super::text::{
    BRIER_HEADER, BRIER_TITLE, CALIBRATION_HEADER, about_endings, brier_rows, calibration,
    calibration_rows, endings, misjudged, verdict,
};
use crate::base::spell_settings;
use crate::report::Illustrated;
use crate::text::repeated::{
    COMPARISON_HEADER, PARAMETER_HEADER, about_types, comparison_rows, comparison_title,
    ending_rows, finding, other_parameters, parameter_rows, size, type_title,
};
use crate::text::{as_flag, percent, row};
use crate::{Progress, Result};

/// The most subjects that the page lists.
const SUBJECTS_LISTED: usize = 1000;

pub fn page(analysis: &PlayAnalysis, call: &str, progress: &Progress) -> Result<String> {
    let (fit, validation) = (&analysis.fit.learners, analysis.validation.as_ref());
    let picture = |name: &'static str, title: &str, caption: &str| -> Result<Option<Block>> {
        let chart = if analysis.figure_names().contains(&name) {
            analysis.chart(name, progress)?
        } else {
            None
        };
        Ok(chart.map(|chart| Picture::new(name, title, chart, caption).into()))
    };
    let paths = format!(
        "Each row is a group, and each colour is what its members played in a round. Groups that ended alike \
         stand together. At most {GROUPS_DRAWN} groups and {ROUNDS_DRAWN} rounds are drawn."
    );
    let bands = match validation {
        Some(own) => format!(
            "Each group was held out and carried on from its first {} rounds, so the two lines agree up to there. \
             Where the observed line leaves the band, the learners miss something.",
            own.seen
        ),
        None => "The chances for a new group, round by round.".into(),
    };
    let (header, rows) = endings(analysis);
    let ends =
        Table::new("endings", "How groups end", header, rows).with_legend(about_endings(analysis));
    let outcomes = [
        Some(ends.into()),
        picture("paths", "The groups' paths", &paths)?,
        picture("forecast", "The forecast", &bands)?,
    ];

    let gaps = "The difference is from the fitted learners, with its standard error.";
    let comparison =
        Table::new("actions", comparison_title(fit), COMPARISON_HEADER, comparison_rows(fit));
    let tests = [
        validation.map(|own| {
            Table::new("brier", BRIER_TITLE, BRIER_HEADER, brier_rows(own)).with_legend(gaps).into()
        }),
        picture(
            "calibration",
            "Calibration",
            "Forecasts of endings are pooled in fifths by the chance that they gave.",
        )?,
        validation.map(|own| {
            Table::new("fifths", "Forecasts in fifths", CALIBRATION_HEADER, calibration_rows(own))
                .into()
        }),
        Some(comparison.with_legend(gaps).into()),
    ];
    let payoffs = analysis.fit.network.iter().map(|own| Block::Paragraph(own.statement.clone()));
    let arrows = picture(
        "network",
        "Who responds to whom",
        "No game was given, so the payoffs were fitted to the play.",
    )?;
    let spelled = |note: &String| {
        spell_settings(&analysis.origin.without_folders(note), |name, value| {
            Some(as_flag(name, value))
        })
    };
    let notes = analysis.notes.iter().map(|note| format!("Note: {}.", spelled(note))).collect_vec();
    let sections = vec![
        Section::new("How groups end", outcomes.into_iter().flatten()),
        Section::new("The test on held-out groups", tests.into_iter().flatten()),
        Section::new("The payoffs", payoffs.chain(arrows)),
        Section::new("The learners", learners(analysis)),
        Section::new("Limits and notes", (!notes.is_empty()).then_some(Block::List(notes))),
        analysis.origin.section(call, vec![("Seed", analysis.seed.to_string())]),
    ];
    let likeliest = ending_rows(&[&analysis.forecast.overall])
        .into_iter()
        .max_by(|a, b| a.1[0].total_cmp(&b.1[0]));
    let likeliest = likeliest.map(|(name, chance)| {
        format!("A new group's likeliest ending, at {}, is {name}.", percent(chance[0]))
    });
    Page {
        title: analysis.origin.name().unwrap_or_else(|| "Repeated play".into()),
        subject: size(fit),
        finding: [verdict(analysis), finding(fit).into()].into_iter().chain(likeliest).collect(),
        trust: [validation.map(calibration), misjudged(analysis), Some(TRUST.into())]
            .into_iter()
            .flatten()
            .collect(),
        sections,
        players: Vec::new(),
    }
    .html()
}

const TRUST: &str = "The learners are a description of these subjects in this design. The test says nothing of other designs.";

fn learners(analysis: &PlayAnalysis) -> Vec<Block> {
    let fit = &analysis.fit.learners;
    let mut blocks = vec![Block::Paragraph(about_types(fit).replace('\n', " "))];
    for (at, kind) in fit.types.iter().enumerate() {
        let table = Table::new(
            format!("type-{}", at + 1),
            format!("Type {}", at + 1),
            PARAMETER_HEADER,
            parameter_rows(kind),
        );
        blocks.extend([
            Block::Paragraph(type_title(fit, at).replace('\n', " ")),
            table.with_legend(other_parameters(kind)).into(),
        ]);
    }
    let subjects = fit.subjects.iter().take(SUBJECTS_LISTED);
    let subjects =
        subjects.map(|own| row![own.group, own.subject, own.r#type, percent(own.chance)]);
    let subjects = Table::new(
        "subjects",
        "Each subject's likeliest type",
        ["group", "subject", "type", "chance"],
        subjects,
    );
    let legend = format!(
        "The chance is the mean over the subject's rounds. At most {SUBJECTS_LISTED} subjects are listed."
    );
    blocks.extend(
        (fit.types.len() > 1).then(|| {
            Block::Folded(subjects.title.clone(), vec![subjects.with_legend(legend).into()])
        }),
    );
    blocks
}
