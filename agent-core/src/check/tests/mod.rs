mod alternatives;
mod compliance;
mod evaluation;
mod explanations;
mod functions;
mod properties;
mod response;
mod syntax;
