//! Follow-the-regularized-leader learning in graphical games.
