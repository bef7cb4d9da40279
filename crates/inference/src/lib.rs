//! Learning graphical games from observed play.
