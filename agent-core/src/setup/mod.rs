//! `init` and `doctor`.
