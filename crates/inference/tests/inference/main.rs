mod games;
mod model;
