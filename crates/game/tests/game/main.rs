mod files;
mod model;
mod payoff;
