//! The handle through which long work reports progress and is cancelled.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError};

use crate::{Error, Result};

/// Work writes to this handle; a caller polls a clone of it from another thread.
#[derive(Clone, Debug, Default)]
pub struct Progress {
    cancelled: Arc<AtomicBool>,
    state: Arc<State>,
}

#[derive(Debug, Default)]
struct State {
    name: Mutex<&'static str>,
    done: AtomicU64,
    total: AtomicU64,
}

/// What is being done now. `total` is 0 when it is unknown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stage {
    pub name: &'static str,
    pub done: u64,
    pub total: u64,
}

impl Progress {
    pub fn begin(&self, name: &'static str, total: u64) {
        *self.state.name.lock().unwrap_or_else(PoisonError::into_inner) = name;
        self.state.done.store(0, Relaxed);
        self.state.total.store(total, Relaxed);
    }

    /// Records finished work, and fails if the work has been cancelled.
    pub fn advance(&self, steps: u64) -> Result<()> {
        self.state.done.fetch_add(steps, Relaxed);
        self.check()
    }

    pub fn check(&self) -> Result<()> {
        if self.cancelled.load(Relaxed) { Err(Error::Cancelled) } else { Ok(()) }
    }

    pub fn cancel(&self) {
        self.cancelled.store(true, Relaxed);
    }

    /// A handle for inner work: it is cancelled with this one, but its stages are not shown.
    pub fn silent(&self) -> Self {
        Self { cancelled: self.cancelled.clone(), state: Arc::default() }
    }

    pub fn stage(&self) -> Stage {
        Stage {
            name: *self.state.name.lock().unwrap_or_else(PoisonError::into_inner),
            done: self.state.done.load(Relaxed),
            total: self.state.total.load(Relaxed),
        }
    }
}
