mod pure;
mod support;
