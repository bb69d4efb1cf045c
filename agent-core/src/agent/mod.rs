//! The agent: planners, budgets and the state machine around them.
