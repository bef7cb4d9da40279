//! Players and the links between them.

use itertools::Itertools;
use plotters::style::Color;
use plotters::style::text_anchor::HPos;
use strictest_base::Result;

use super::layout::{Occupied, arrange, separate};
use crate::Figure;
use crate::canvas::{Key, Legend, MARGIN, Marker, Point, SMALL, Stroke, draw, fitted, text_width};
use crate::palette::{Colour, GREY, INK, MUTED, VERMILION, WHITE, series};

const LONGEST_NAME: f64 = 120.0;
/// With no more nodes than this, all get room for their names.
const FEW: usize = 24;

#[derive(Clone, Debug)]
pub struct Network {
    pub nodes: Vec<Node>,
    pub links: Vec<Link>,
    places: Vec<Point>,
}

#[derive(Clone, Debug)]
pub struct Node {
    pub name: String,
    pub bloc: Option<usize>,
    /// Its ideal point, which may have no coordinates.
    pub anchor: Vec<f64>,
}

#[derive(Clone, Copy, Debug)]
pub struct Link {
    pub ends: [usize; 2],
    pub kind: LinkKind,
    /// The share of resamples that have it.
    pub support: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum LinkKind {
    /// An edge of a fitted game that may stand for a common cause.
    Predicts,
    /// An edge of a given game, by whether the two would act alike.
    Given { alike: Option<bool> },
    /// An edge that outlasts common causes.
    Outlasts { alike: bool },
}

impl Network {
    pub const MOST_NODES: usize = 1000;

    pub fn new(nodes: Vec<Node>, mut links: Vec<Link>) -> Self {
        links.sort_by_key(|link| link.kind);
        let anchors = nodes.iter().map(|node| &node.anchor[..]).collect_vec();
        let places = arrange(&anchors, &links.iter().map(|link| link.ends).collect_vec());
        Self { nodes, links, places }
    }

    fn legend(&self, width: f64) -> Legend {
        let blocs = self.nodes.iter().filter_map(|node| node.bloc).counts().into_iter().sorted();
        let blocs = blocs.map(|(bloc, size)| {
            (Key::Marker(marker(Some(bloc), 6.0)), format!("bloc {} ({size})", bloc + 1))
        });
        let kinds = self.links.iter().map(|link| link.kind).dedup().map(|kind| {
            let name = match kind {
                LinkKind::Predicts => "predicts",
                LinkKind::Given { alike: Some(true) } => "gains by acting alike",
                LinkKind::Given { alike: Some(false) } => "gains by differing",
                LinkKind::Given { alike: None } => "depends otherwise",
                LinkKind::Outlasts { alike: true } => "alike, beyond common causes",
                LinkKind::Outlasts { alike: false } => "opposed, beyond common causes",
            };
            (Key::Line(stroke(kind, Some(1.0))), name.into())
        });
        let is_supported = |link: &Link| link.kind != LinkKind::Predicts && link.support.is_some();
        let support = self.links.iter().any(is_supported).then(|| {
            let stroke = stroke(LinkKind::Outlasts { alike: true }, Some(0.5));
            (Key::Line(stroke), "thinner: in half of the resamples".into())
        });
        Legend::new(blocs.chain(kinds).chain(support), width)
    }

    /// Also gives each node's place, in fractions of the figure.
    pub(crate) fn draw(&self, width: f64) -> Result<(Figure, Vec<Point>)> {
        let (count, legend) = (self.nodes.len(), self.legend(width));
        let height = (230.0 + 26.0 * (count as f64).sqrt()).min(540.0);
        let radius = (0.16 * (width * height / count as f64).sqrt()).clamp(2.2, 7.5);
        let name = |node: usize| fitted(&self.nodes[node].name, SMALL, LONGEST_NAME);
        let longest = (0..count).map(|node| text_width(&name(node), SMALL)).fold(0.0, f64::max);
        let (room, border) = match count {
            ..=FEW => ([longest + 12.0, 42.0], [longest / 2.0 + MARGIN, 32.0]),
            _ => ([2.7 * radius; 2], [2.0 * MARGIN; 2]),
        };
        let bounds = [border, [width - border[0], height - border[1]]];
        let placed = |[x, y]: &Point| {
            let inset = |axis: usize, at: f64| {
                bounds[0][axis] + (bounds[1][axis] - bounds[0][axis]) * (0.04 + 0.92 * at)
            };
            [inset(0, *x), inset(1, 1.0 - y)]
        };
        let mut places = self.places.iter().map(placed).collect_vec();
        separate(&mut places, room, bounds);

        let size = [width, height + legend.height + MARGIN];
        let figure = draw(size, |canvas| {
            for link in &self.links {
                canvas.line(link.ends.map(|node| places[node]), stroke(link.kind, link.support))?;
            }
            for (node, &place) in self.nodes.iter().zip(&places) {
                canvas.marker(place, marker(node.bloc, radius))?;
            }
            let boxes = places.iter().map(|&place| [place, [radius + 1.5; 2]]).collect();
            let mut occupied = Occupied { boxes, size: [width, height] };
            let gap = if count > FEW { 6.0 } else { 2.0 };
            // Those with a marked link are named first, and the rest where there is room.
            let marked = self
                .links
                .iter()
                .rev()
                .filter(|link| matches!(link.kind, LinkKind::Outlasts { .. }));
            for node in marked.flat_map(|link| link.ends).chain(0..count).unique() {
                let name = name(node);
                let half = [text_width(&name, SMALL) / 2.0 + 2.0, 6.5];
                if let Some([x, y]) = occupied.take_beside(places[node], radius + gap, half) {
                    // In a crowd, a line says whose name it is.
                    let [from_x, from_y] = places[node];
                    let nearest = [
                        from_x.clamp(x - half[0], x + half[0]),
                        from_y.clamp(y - half[1], y + half[1]),
                    ];
                    if count > FEW {
                        canvas.line(
                            [places[node], nearest],
                            Stroke::solid(node_colour(self.nodes[node].bloc), 1.0),
                        )?;
                    }
                    canvas.rectangle(
                        [[x - half[0], y - half[1]], [x + half[0], y + half[1]]],
                        WHITE.mix(0.75),
                    )?;
                    canvas.text([x, y], HPos::Center, &name, SMALL, INK)?;
                }
            }
            canvas.legend(&legend, height)
        })?;
        Ok((figure, places.iter().map(|[x, y]| [x / size[0], y / size[1]]).collect()))
    }
}

fn node_colour(bloc: Option<usize>) -> Colour {
    bloc.map_or(MUTED, series)
}

fn marker(bloc: Option<usize>, radius: f64) -> Marker {
    Marker { shape: bloc.unwrap_or(0), radius, fill: node_colour(bloc), edge: WHITE }
}

fn stroke(kind: LinkKind, support: Option<f64>) -> Stroke {
    let width = 0.5 + 2.5 * support.unwrap_or(0.8).powi(2);
    match kind {
        LinkKind::Predicts => Stroke::solid(GREY.mix(0.6), 0.9),
        LinkKind::Given { alike: Some(true) } => Stroke::solid(series(0), 1.1),
        LinkKind::Given { alike: Some(false) } => {
            Stroke { colour: VERMILION, width: 1.1, dash: 5.0 }
        }
        LinkKind::Given { alike: None } => Stroke::solid(GREY, 1.1),
        LinkKind::Outlasts { alike: true } => Stroke::solid(INK, width),
        LinkKind::Outlasts { alike: false } => Stroke { colour: VERMILION, width, dash: 5.0 },
    }
}
