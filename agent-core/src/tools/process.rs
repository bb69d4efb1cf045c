//! Child processes that end with their whole group.
