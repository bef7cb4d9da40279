mod files;
mod generate;
mod model;
mod payoff;
mod tables;
