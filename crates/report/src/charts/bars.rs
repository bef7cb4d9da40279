//! Shares with their intervals.

use plotters::style::text_anchor::HPos;
use strictest_base::{Result, percent};
use strictest_dynamics::Share;

use crate::axes::{BELOW, Frame};
use crate::canvas::{Key, Legend, MARGIN, TEXT, draw, fitted};
use crate::palette::{GREY, INK, series};
use crate::{Axis, Figure, Scale};

const ROW: f64 = 40.0;
const THICKNESS: f64 = 14.0;
const VALUE_WIDTH: f64 = 56.0;

#[derive(Clone, Debug)]
pub struct Bars(pub Vec<Bar>);

#[derive(Clone, Debug)]
pub struct Bar {
    pub label: String,
    pub share: Share,
    pub is_settled: bool,
}

impl Bars {
    pub(super) fn draw(&self, width: f64) -> Result<Figure> {
        let colour = |is_settled: bool| if is_settled { series(0) } else { GREY };
        let kinds = [(true, "settled"), (false, "unsettled")].into_iter();
        let kinds = kinds.filter(|&(kind, _)| self.0.iter().any(|bar| bar.is_settled == kind));
        let legend =
            Legend::new(kinds.map(|(kind, name)| (Key::Patch(colour(kind)), name.into())), width);
        let (left, rows) = (2.0 * MARGIN, self.0.len() as f64);
        let longest = self.0.iter().map(|bar| bar.share.interval[1]).fold(0.01, f64::max);
        let x = Axis::new("share of runs, with 95% intervals", Scale::Share);
        let y = Axis::new("", Scale::Linear);
        let frame = Frame::new(
            [left, MARGIN],
            x.between([0.0, (1.02 * longest).min(1.0)], width - left - VALUE_WIDTH),
            y.between([rows, 0.0], rows * ROW),
        );
        let bottom = MARGIN + rows * ROW + BELOW;
        draw([width, bottom + legend.height + MARGIN], |canvas| {
            frame.draw(canvas, false)?;
            for (row, Bar { label, share, is_settled }) in self.0.iter().enumerate() {
                let at = |value: f64| frame.place([value, row as f64 + 0.64]);
                let [end, middle] = at(share.share);
                let corners = [[left, middle - THICKNESS / 2.0], [end, middle + THICKNESS / 2.0]];
                canvas.rectangle(corners, colour(*is_settled))?;
                canvas.whisker(share.interval.map(at), INK)?;
                let label = fitted(label, TEXT - 1.0, width - left - MARGIN);
                canvas.text([left, middle - 17.0], HPos::Left, &label, TEXT - 1.0, INK)?;
                let after = [at(share.interval[1])[0] + 6.0, middle];
                canvas.text(after, HPos::Left, &percent(share.share), TEXT - 1.0, INK)?;
            }
            canvas.legend(&legend, bottom + 2.0)
        })
    }
}
