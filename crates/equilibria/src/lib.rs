//! Pure, mixed and correlated equilibria of graphical games.
