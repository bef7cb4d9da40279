mod bounds;
mod exact;
mod fitting;
mod games;
mod model;
