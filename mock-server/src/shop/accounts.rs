//! Users, logging in, and tokens.

use std::hash::{BuildHasher, RandomState};

use hyper::StatusCode;
use hyper::header::AUTHORIZATION;
use jiff::Timestamp;
use serde_json::json;

use super::Shop;
use super::input::{Call, required};
use crate::bugs::Bug;
use crate::reply::{Refusal, Reply};

const MAX_TTL_SECONDS: u32 = 3600;

#[derive(Clone, Copy, Hash, PartialEq)]
pub(super) struct User {
    pub(super) id: &'static str,
    name: &'static str,
    password: &'static str,
}

pub(super) const ALICE: User = User { id: "USER001", name: "alice", password: "alice-password" };
const USERS: [User; 2] = [ALICE, User { id: "USER002", name: "bob", password: "bob-password" }];

/// A token is its expiry and a keyed hash, so log-ins leave no state behind. Good enough for a mock, and no more.
#[derive(Default)]
pub(super) struct Tokens(RandomState);

impl Tokens {
    fn issue(&self, user: User, expires_ms: i64) -> String {
        format!("{expires_ms:x}.{:016x}", self.0.hash_one((user, expires_ms)))
    }

    fn read(&self, token: &str) -> Option<(User, i64)> {
        let expires_ms = i64::from_str_radix(token.split_once('.')?.0, 16).ok()?;
        USERS.into_iter().find(|user| self.issue(*user, expires_ms) == token).map(|user| (user, expires_ms))
    }
}

impl Shop {
    pub(crate) fn login(&self, call: &Call) -> Result<Reply, Refusal> {
        let body = call.json(&["user", "password", "ttl_seconds"])?;
        let name = required("user", body.text("user", usize::MAX)?)?;
        let password = required("password", body.text("password", usize::MAX)?)?;
        let ttl = body.integer("ttl_seconds", 1..=MAX_TTL_SECONDS)?.unwrap_or(MAX_TTL_SECONDS);
        let user = USERS
            .into_iter()
            .find(|user| user.name == name && (user.password == password || self.bugs.has(Bug::WrongPassword)))
            .ok_or(Refusal::Unauthorized("Wrong user name or password"))?;
        let token = self.tokens.issue(user, Timestamp::now().as_millisecond() + i64::from(ttl) * 1000);
        Ok(Reply::data(StatusCode::OK, json!({"token": token, "expires_in": ttl, "user_id": user.id})))
    }

    pub(super) fn caller(&self, call: &Call) -> Result<User, Refusal> {
        let header = call.head.headers.get(AUTHORIZATION).ok_or(Refusal::Unauthorized("Log in first"))?;
        let bearer = header.to_str().ok().and_then(|value| value.split_once(' '));
        let token = bearer.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer")).map(|(_, token)| token);
        match token.and_then(|token| self.tokens.read(token)) {
            Some((user, expires_ms)) if Timestamp::now().as_millisecond() < expires_ms => Ok(user),
            Some((user, _)) if self.bugs.has(Bug::ExpiredToken) => Ok(user),
            Some(_) => Err(Refusal::Unauthorized("The token has expired")),
            None if self.bugs.has(Bug::ForgedToken) => Ok(ALICE),
            None => Err(Refusal::Unauthorized("The token is not valid")),
        }
    }
}
