mod reading;
mod refusals;
mod schema;
