//! Where a network's nodes and their names go.

use std::f64::consts::TAU;

use itertools::Itertools;

use crate::canvas::Point;

const ROUNDS: usize = 200;
const SEPARATING_ROUNDS: usize = 150;
/// With no more nodes than this and no anchors, they stand in a circle.
const MOST_IN_A_CIRCLE: usize = 8;
const GOLDEN_ANGLE: f64 = 2.399_963;

/// Places in the unit square. An anchor gives a node's first coordinates, and Fruchterman and
/// Reingold's forces settle the others.
pub fn arrange(anchors: &[&[f64]], links: &[[usize; 2]]) -> Vec<Point> {
    let count = anchors.len();
    let anchored = anchors.iter().map(|anchor| anchor.len()).min().unwrap_or(0).min(2);
    let in_a_circle = anchored == 0 && count <= MOST_IN_A_CIRCLE;
    let start = |node: usize| {
        let (turn, radius) = match in_a_circle {
            true => (TAU * node as f64 / count as f64, 1.0),
            false => (GOLDEN_ANGLE * node as f64, (node as f64 + 1.0).sqrt()),
        };
        let mut place = [-radius * turn.cos(), radius * turn.sin()];
        place[..anchored].copy_from_slice(&anchors[node][..anchored]);
        place
    };
    let mut places = stretched((0..count).map(start).collect());
    let rest = (1.0 / count as f64).sqrt();
    for round in 0..if anchored == 2 || in_a_circle { 0 } else { ROUNDS } {
        // The pull to the middle keeps loose parts from drifting off.
        let mut forces = places.iter().map(|place| place.map(|at| 0.5 - at)).collect_vec();
        let mut push = |[first, second]: [usize; 2], strength: &dyn Fn(f64) -> f64| {
            let apart = [0, 1].map(|axis| places[first][axis] - places[second][axis]);
            let strength = strength((apart[0] * apart[0] + apart[1] * apart[1]).max(1e-9));
            for axis in 0..2 {
                forces[first][axis] += apart[axis] * strength;
                forces[second][axis] -= apart[axis] * strength;
            }
        };
        (0..count).array_combinations().for_each(|pair| push(pair, &|square| rest * rest / square));
        links.iter().for_each(|&pair| push(pair, &|square| -square.sqrt() / rest));
        let reach = 0.15 * (1.0 - round as f64 / ROUNDS as f64).powi(2);
        for (place, force) in places.iter_mut().zip(forces) {
            let shortening = (reach / force[0].hypot(force[1])).min(1.0);
            (anchored..2).for_each(|axis| place[axis] += force[axis] * shortening);
        }
    }
    stretched(places)
}

fn stretched(mut places: Vec<Point>) -> Vec<Point> {
    for axis in 0..2 {
        let ends = places.iter().map(|place| place[axis]).minmax().into_option();
        let (low, high) = ends.unwrap_or_default();
        for place in &mut places {
            place[axis] = if high - low > 1e-9 { (place[axis] - low) / (high - low) } else { 0.5 };
        }
    }
    places
}

/// Nudges places apart until none lies in the ellipse of these half-axes about another.
pub fn separate(places: &mut [Point], room: Point, [least, most]: [Point; 2]) {
    for _ in 0..SEPARATING_ROUNDS {
        let mut is_crowded = false;
        for [first, second] in (0..places.len()).array_combinations() {
            let mut apart =
                [0, 1].map(|axis| (places[first][axis] - places[second][axis]) / room[axis]);
            if apart[0] * apart[0] + apart[1] * apart[1] >= 0.98 {
                continue;
            }
            // The tilt parts places that coincide or lie in one line.
            let tilt: Point = (GOLDEN_ANGLE * (first + 2 * second) as f64).sin_cos().into();
            apart = [0, 1].map(|axis| apart[axis] + 0.01 * tilt[axis]);
            let excess = 0.5 * (1.0 / apart[0].hypot(apart[1]) - 1.0);
            for axis in 0..2 {
                let shift = apart[axis] * excess * room[axis];
                places[first][axis] = (places[first][axis] + shift).clamp(least[axis], most[axis]);
                places[second][axis] =
                    (places[second][axis] - shift).clamp(least[axis], most[axis]);
            }
            is_crowded = true;
        }
        if !is_crowded {
            break;
        }
    }
}

/// The boxes that are taken, each as its middle and its half-sides.
pub struct Occupied {
    pub boxes: Vec<[Point; 2]>,
    pub size: Point,
}

impl Occupied {
    /// Takes a free box of these half-sides at a gap from a place, and returns its middle.
    pub fn take_beside(&mut self, place: Point, gap: f64, half: Point) -> Option<Point> {
        let sides = [
            [0.0, -1.0],
            [1.0, 0.0],
            [-1.0, 0.0],
            [0.0, 1.0],
            [0.9, -0.9],
            [-0.9, -0.9],
            [0.9, 0.9],
            [-0.9, 0.9],
        ];
        let mut middles = sides
            .into_iter()
            .map(|side: Point| [0, 1].map(|axis| place[axis] + side[axis] * (gap + half[axis])));
        let middle = middles.find(|middle| {
            let is_inside =
                |axis: usize| (half[axis]..self.size[axis] - half[axis]).contains(&middle[axis]);
            let overlaps = |[other, sides]: &[Point; 2]| {
                (0..2).all(|axis| (middle[axis] - other[axis]).abs() < half[axis] + sides[axis])
            };
            (0..2).all(is_inside) && !self.boxes.iter().any(overlaps)
        })?;
        self.boxes.push([middle, half]);
        Some(middle)
    }
}
