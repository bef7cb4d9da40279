//! Colours that stay apart for colour-blind readers, and whose neighbours stay apart in grey.

use plotters::style::{Color, RGBAColor, RGBColor};

pub type Colour = RGBAColor;

pub const INK: Colour = RGBAColor(26, 26, 26, 1.0);
pub const MUTED: Colour = RGBAColor(95, 95, 95, 1.0);
pub const GREY: Colour = RGBAColor(175, 175, 175, 1.0);
pub const FAINT: Colour = RGBAColor(228, 228, 228, 1.0);
pub const WHITE: Colour = RGBAColor(255, 255, 255, 1.0);
pub const VERMILION: Colour = RGBAColor(213, 94, 0, 1.0);

/// Okabe and Ito's colours.
const SERIES: [u32; 8] =
    [0x0072b2, 0xe69f00, 0x009e73, 0xcc79a7, 0x56b4e9, 0xd55e00, 0x1a1a1a, 0xb8ab1c];
/// Paul Tol's muted colours.
const ACTIONS: [u32; 9] =
    [0xddcc77, 0x332288, 0x44aa99, 0x882255, 0x88ccee, 0x117733, 0xcc6677, 0x999933, 0xaa4499];

pub const SERIES_COUNT: usize = SERIES.len();
pub const ACTION_COUNT: usize = ACTIONS.len();

fn of_hex(hex: u32) -> Colour {
    let [_, red, green, blue] = hex.to_be_bytes();
    RGBColor(red, green, blue).to_rgba()
}

pub fn series(position: usize) -> Colour {
    of_hex(SERIES[position % SERIES.len()])
}

pub fn action(position: usize) -> Colour {
    of_hex(ACTIONS[position % ACTIONS.len()])
}

/// The colour thinned with white. Unlike transparency, it leaves no seams between cells.
pub fn tint(RGBAColor(red, green, blue, _): Colour, strength: f64) -> Colour {
    let thin = |channel: u8| (255.0 - strength * f64::from(255 - channel)) as u8;
    RGBAColor(thin(red), thin(green), thin(blue), 1.0)
}

pub fn legible_on(RGBAColor(red, green, blue, _): Colour) -> Colour {
    let brightness = 0.3 * f64::from(red) + 0.59 * f64::from(green) + 0.11 * f64::from(blue);
    if brightness > 125.0 { INK } else { WHITE }
}
