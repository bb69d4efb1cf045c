mod alternatives;
mod compliance;
mod evaluation;
mod explanations;
mod properties;
mod response;
mod syntax;
