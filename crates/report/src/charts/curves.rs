//! Lines with bands, or points with intervals.

use itertools::Itertools;
use plotters::style::Color;
use strictest_base::Result;

use crate::axes::{BELOW, BESIDE, Frame};
use crate::canvas::{Key, Legend, MARGIN, Marker, Stroke, draw};
use crate::palette::{INK, SERIES_COUNT, WHITE, series};
use crate::{Axis, Figure, Scale};

/// A series with more samples than this is a plain line.
const MOST_MARKED: usize = 24;
const DASHES: [f64; 3] = [0.0, 7.0, 2.5];
const CHOSEN: Marker = Marker { shape: 0, radius: 7.0, fill: WHITE, edge: INK };

#[derive(Clone, Debug)]
pub struct Curves {
    pub x: Axis,
    pub y: Axis,
    pub series: Vec<Series>,
    /// What the bands stand for.
    pub band: Option<String>,
    /// A point to ring, and what it is.
    pub chosen: Option<([f64; 2], String)>,
}

#[derive(Clone, Debug)]
pub struct Series {
    pub name: String,
    pub samples: Vec<Sample>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sample {
    pub x: f64,
    pub y: f64,
    pub band: Option<[f64; 2]>,
}

impl Curves {
    pub fn new(x: Axis, y: Axis, series: Vec<Series>) -> Self {
        Self { x, y, series, band: None, chosen: None }
    }

    /// The held-out log loss for each number of some thing, with a ring round the number chosen.
    pub fn of_trials(
        things: &str,
        trials: impl IntoIterator<Item = (usize, f64)>,
        chosen: usize,
    ) -> Self {
        let sample = |(number, loss)| Sample { x: number as f64, y: loss, band: None };
        let samples = trials.into_iter().map(sample).collect_vec();
        let chosen = samples.iter().find(|sample| sample.x == chosen as f64);
        let chosen = chosen.map(|sample| ([sample.x, sample.y], "chosen".into()));
        let (x, y) =
            (Axis::new(things, Scale::Count), Axis::new("held-out log loss", Scale::Linear));
        Self { chosen, ..Self::new(x, y, vec![Series { name: String::new(), samples }]) }
    }

    pub fn with_band(self, band: impl Into<String>) -> Self {
        Self { band: Some(band.into()), ..self }
    }

    fn stroke(position: usize) -> Stroke {
        Stroke { colour: series(position), width: 2.0, dash: DASHES[position % DASHES.len()] }
    }

    fn marker(position: usize) -> Marker {
        Marker { shape: position % 6, radius: 4.0, fill: series(position), edge: series(position) }
    }

    fn legend(&self, width: f64) -> Legend {
        let named = self.series.iter().take(SERIES_COUNT).enumerate();
        let named =
            named.filter(|(_, series)| !series.name.is_empty()).map(|(position, series)| {
                let is_marked = series.samples.len() <= MOST_MARKED;
                let key = if is_marked {
                    Key::Marker(Self::marker(position))
                } else {
                    Key::Line(Self::stroke(position))
                };
                (key, series.name.clone())
            });
        let hidden = self.series.len().saturating_sub(SERIES_COUNT);
        let hidden =
            (hidden > 0).then(|| (Key::Patch(WHITE), format!("({hidden} more not shown)")));
        let shade = if self.series.len() == 1 { series(0) } else { INK };
        let band = self.band.clone().map(|name| (Key::Patch(shade.mix(0.18)), name));
        let chosen = self.chosen.clone().map(|(_, name)| (Key::Marker(CHOSEN), name));
        Legend::new(named.chain(hidden).chain(band).chain(chosen), width)
    }

    pub(super) fn draw(&self, width: f64) -> Result<Figure> {
        let can_place = |sample: &&Sample| self.x.holds(sample.x) && self.y.holds(sample.y);
        let shown = self.series.iter().take(SERIES_COUNT);
        let shown =
            shown.map(|series| series.samples.iter().filter(can_place).collect_vec()).collect_vec();
        let all = || shown.iter().flatten();
        let (legend, height) = (self.legend(width), (0.42 * width).max(210.0));
        let heights = all().flat_map(|sample| sample.band.into_iter().flatten().chain([sample.y]));
        let frame = Frame::new(
            [BESIDE + 4.0, MARGIN],
            self.x.around(all().map(|sample| sample.x), width - BESIDE - 2.5 * MARGIN),
            self.y.around(heights, height),
        );
        let (is_named, bottom) = (matches!(self.x.scale, Scale::Named(_)), MARGIN + height + BELOW);
        draw([width, bottom + legend.height + MARGIN], |canvas| {
            frame.draw(canvas, true)?;
            for (position, samples) in shown.iter().enumerate() {
                // Points over one name stand side by side.
                let aside = f64::from(is_named)
                    * 0.6
                    * ((position as f64 + 0.5) / shown.len() as f64 - 0.5);
                let at = |sample: &Sample, y: f64| frame.place([sample.x + aside, y]);
                let bands = samples.iter().filter_map(|sample| {
                    let band =
                        sample.band.filter(|band| band.iter().all(|&end| self.y.holds(end)))?;
                    Some(band.map(|end| at(sample, end)))
                });
                let points = samples.iter().map(|sample| at(sample, sample.y));
                if is_named || samples.len() == 1 {
                    bands.clone().try_for_each(|ends| canvas.whisker(ends, series(position)))?;
                } else {
                    let outline =
                        bands.clone().map(|[low, _]| low).chain(bands.rev().map(|[_, high]| high));
                    canvas.polygon(outline, series(position).mix(0.18))?;
                    canvas.line(points.clone(), Self::stroke(position))?;
                }
                if is_named || samples.len() <= MOST_MARKED {
                    points
                        .clone()
                        .try_for_each(|point| canvas.marker(point, Self::marker(position)))?;
                }
            }
            for (point, _) in self.chosen.iter().filter(|([x, _], _)| self.x.holds(*x)) {
                canvas.marker(frame.place(*point), CHOSEN)?;
            }
            canvas.legend(&legend, bottom + 2.0)
        })
    }
}
