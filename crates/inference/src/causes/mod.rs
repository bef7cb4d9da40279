//! Common causes beside the edges: covariates, and hidden factors.
//!
//! Each player's action, given the rest of its row, is a softmax of its response to the occasion's
//! common causes and to the players that it is linked with. [`network`] says which links remain,
//! and [`whatif`] what fixing a player would do. `docs/theory/common-causes.md` derives the method.

mod algebra;
mod choice;
mod columns;
mod conclusion;
mod majority;
mod model;
mod network;
mod options;
mod places;
mod pooling;
mod regression;
mod response;
mod scores;
mod selection;
mod structure;
mod study;
mod sweep;
mod table;
mod validation;
mod whatif;

pub use conclusion::{Conclusion, HeldOutLoss};
pub use network::{AdjustedEdge, Network, PlayerPlace, network};
pub use options::{NetworkOptions, WhatIfOptions};
pub use validation::FactorTrial;
pub use whatif::{Forecast, Shares, WhatIf, whatif};
