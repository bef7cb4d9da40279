//! Tables of observed joint actions, and their files.
