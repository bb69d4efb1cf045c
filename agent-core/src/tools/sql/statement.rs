//! Finds the `:name` parameters of one SQL statement, outside its quotes, comments and `::` casts.

use super::error::SqlError;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Dialect {
    Sqlite,
    Postgres,
    MySql,
}

#[derive(Debug, Default, PartialEq, Eq)]
pub(super) struct Statement {
    pub slots: Vec<Slot>,
    /// The SQL after the last slot.
    pub end: String,
    /// In lower case.
    pub keyword: String,
}

/// One occurrence of a parameter.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct Slot {
    /// The SQL since the slot before.
    pub before: String,
    pub name: String,
    pub place: Place,
}

/// Where a parameter stands, which decides what a list means there.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Place {
    /// `in (:ids)`, or `in (1, :ids)`
    InList,
    /// `in :ids`
    AfterIn,
    /// Where JSON text is meant or does no harm: `json_each(:ids)`, `cast(:ids as json)`, `:ids is null`.
    Json,
    Other,
}

/// What has been read of a statement, as far as a parameter's [`Place`] goes. All is in lower case.
#[derive(Default)]
struct Surroundings {
    /// The last token that was not blank.
    last: String,
    /// The token before each bracket that is open.
    brackets: Vec<String>,
}

impl Surroundings {
    fn pass(&mut self, token: &str) {
        let token = token.to_lowercase();
        match (self.last.as_str(), token.as_str(), self.brackets.last_mut()) {
            (_, "(", _) => self.brackets.push(self.last.clone()),
            (_, ")", _) => drop(self.brackets.pop()),
            // A subquery is no list of values.
            ("(", "select" | "with" | "values", Some(opener)) => opener.clear(),
            _ => {}
        }
        self.last = token;
    }

    /// `after` is the SQL that follows the parameter.
    fn place(&self, after: &str) -> Place {
        let after = after.trim_start();
        let is_tested = after.get(..word(after)).is_some_and(|next| next.eq_ignore_ascii_case("is"));
        let reads_json = |opener: &String| opener.starts_with("json") || ["cast", "convert", "of"].contains(&&**opener);
        match self.last.as_str() {
            "(" | "," if self.brackets.last().is_some_and(|opener| opener == "in") => Place::InList,
            "in" => Place::AfterIn,
            _ if is_tested || after.starts_with("::") || after.starts_with("->") => Place::Json,
            _ if self.brackets.iter().any(reads_json) => Place::Json,
            _ => Place::Other,
        }
    }
}

/// The names that a step's `with` must set, for showing a query before its database is known.
pub(crate) fn parameters(sql: &str) -> Vec<String> {
    let dialects = [Dialect::Postgres, Dialect::MySql, Dialect::Sqlite];
    let statement = dialects.into_iter().find_map(|dialect| Statement::parse(sql, dialect).ok()).unwrap_or_default();
    let names: indexmap::IndexSet<&str> = statement.names().collect();
    names.into_iter().map(String::from).collect()
}

impl Statement {
    pub(super) fn parse(sql: &str, dialect: Dialect) -> Result<Self, SqlError> {
        let mut statement = Self::default();
        let (mut rest, mut previous, mut ended) = (sql, "", false);
        let mut surroundings = Surroundings::default();
        while !rest.is_empty() {
            let (kind, length) = token(rest, previous, dialect)?;
            let (text, after) = rest.split_at_checked(length).unwrap_or((rest, ""));
            match kind {
                Token::End => ended = true,
                Token::Blank if ended => {}
                _ if ended => return Err(SqlError::Statement("has more than one statement")),
                Token::Parameter => {
                    let before = std::mem::take(&mut statement.end);
                    let name = text.trim_start_matches(':').to_owned();
                    statement.slots.push(Slot { before, name, place: surroundings.place(after) });
                }
                Token::Word if statement.keyword.is_empty() => {
                    statement.keyword = text.to_lowercase();
                    statement.end.push_str(text);
                }
                _ => statement.end.push_str(text),
            }
            if !matches!(kind, Token::Blank) {
                surroundings.pass(text);
            }
            (previous, rest) = (text, after);
        }
        if statement.keyword.is_empty() { Err(SqlError::Statement("is empty")) } else { Ok(statement) }
    }

    /// One for each occurrence.
    pub(super) fn names(&self) -> impl Iterator<Item = &str> {
        self.slots.iter().map(|slot| slot.name.as_str())
    }

    /// The SQL with the driver's placeholder for each occurrence, counted from 0.
    pub(super) fn render(&self, placeholder: impl Fn(usize) -> String) -> String {
        let slots = self.slots.iter().enumerate().map(|(index, slot)| format!("{}{}", slot.before, placeholder(index)));
        slots.chain([self.end.clone()]).collect()
    }
}

#[derive(Clone, Copy)]
enum Token {
    Blank,
    Word,
    Parameter,
    End,
    Other,
}

fn token(rest: &str, previous: &str, dialect: Dialect) -> Result<(Token, usize), SqlError> {
    let mut chars = rest.chars();
    let (first, second) = (chars.next().unwrap_or(' '), chars.next().unwrap_or(' '));
    let (postgres, mysql) = (dialect == Dialect::Postgres, dialect == Dialect::MySql);
    let line = || rest.find('\n').unwrap_or(rest.len());
    let closed = |length: Option<usize>| length.ok_or(SqlError::Statement("has a quote or comment that is not closed"));
    Ok(match (first, second) {
        (';', _) => (Token::End, 1),
        ('-', '-') if !mysql || chars.next().is_none_or(char::is_whitespace) => (Token::Blank, line()),
        ('#', _) if mysql => (Token::Blank, line()),
        ('/', '*') => (Token::Blank, closed(comment(rest, postgres))?),
        ('\'' | '"' | '`', _) => {
            let backslashes = (mysql && first != '`') || (postgres && previous.eq_ignore_ascii_case("e"));
            (Token::Other, closed(quoted(rest, first, backslashes))?)
        }
        ('[', _) if dialect == Dialect::Sqlite => (Token::Other, closed(quoted(rest, ']', false))?),
        (':', ':') => (Token::Other, 2),
        // In `list[low:high]` the colon follows a word.
        (':', _) if (second.is_alphabetic() || second == '_') && !(postgres && is_slice_bound(previous)) => {
            (Token::Parameter, 1 + word(rest.get(1..).unwrap_or_default()))
        }
        ('$', '0'..='9' | '{') => return Err(SqlError::Statement("must name its parameters as :name")),
        ('?', _) if !postgres => return Err(SqlError::Statement("must name its parameters as :name")),
        ('$', _) if postgres => (Token::Other, closed(dollar_quoted(rest))?),
        _ if first.is_whitespace() => (Token::Blank, first.len_utf8()),
        _ if is_word(first) => (Token::Word, rest.find(|c| !is_word(c) && c != '$').unwrap_or(rest.len())),
        _ => (Token::Other, first.len_utf8()),
    })
}

fn is_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

fn is_slice_bound(previous: &str) -> bool {
    previous.starts_with(is_word)
}

fn word(text: &str) -> usize {
    text.find(|c| !is_word(c)).unwrap_or(text.len())
}

fn quoted(text: &str, closing: char, backslashes: bool) -> Option<usize> {
    let mut chars = text.char_indices().skip(1).peekable();
    while let Some((at, c)) = chars.next() {
        if c == '\\' && backslashes {
            chars.next();
        } else if c == closing && chars.next_if(|(_, next)| *next == closing).is_none() {
            return Some(at + 1);
        }
    }
    None
}

fn comment(text: &str, nests: bool) -> Option<usize> {
    let (mut depth, mut at) = (1, 2);
    while depth > 0 {
        match text.as_bytes().get(at..at + 2)? {
            b"*/" => (depth, at) = (depth - 1, at + 2),
            b"/*" if nests => (depth, at) = (depth + 1, at + 2),
            _ => at += 1,
        }
    }
    Some(at)
}

/// `$tag$ … $tag$`
fn dollar_quoted(text: &str) -> Option<usize> {
    let tag = text.get(..word(text.get(1..)?) + 2).filter(|tag| tag.ends_with('$'))?;
    Some(text.get(tag.len()..)?.find(tag)? + 2 * tag.len())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::Dialect::{MySql, Postgres, Sqlite};
    use super::*;

    #[test]
    fn only_real_parameters_are_found() {
        for (dialect, sql) in [
            (Postgres, "select :id::int, a[lo:hi], b ? 'k', $t$ :no; $t$, E'\\' :no', /* /* :no */ :no */ '\\'"),
            (MySql, "select 'it\\'s :no', `:no`, @a:=1, 1--:id # :no ;\n"),
            (Sqlite, "select [:no], \":no\", 'it''s :no;' where a=:id; -- :no"),
        ] {
            assert_eq!(Statement::parse(sql, dialect).unwrap().names().collect::<Vec<_>>(), ["id"], "{sql}");
        }
    }

    #[test]
    fn each_occurrence_gets_a_placeholder() {
        let statement = Statement::parse("/* x */ SELECT :a, :编号, :a;\n", Postgres).unwrap();
        assert_eq!(statement.render(|index| format!("${}", index + 1)), "/* x */ SELECT $1, $2, $3");
        assert_eq!(statement.keyword, "select");
        assert_eq!(parameters("select :a, :b, :a"), ["a", "b"]);
    }

    #[test]
    fn anything_but_one_whole_statement_is_refused() {
        for sql in ["select 1; delete from t", "select 'a", "select /* a", " -- a", "select ?", "select ${id}"] {
            assert!(Statement::parse(sql, Sqlite).is_err(), "{sql}");
        }
    }

    proptest! {
        #[test]
        fn nothing_but_parameters_is_changed(sql in "select [a:'\"$/*\\\\ é\n#\\[\\]-]{0,24}") {
            for statement in [Sqlite, Postgres, MySql].into_iter().flat_map(|dialect| Statement::parse(&sql, dialect)) {
                let names: Vec<_> = statement.names().collect();
                prop_assert_eq!(&statement.render(|index| format!(":{}", names[index])), &sql);
            }
        }
    }
}
