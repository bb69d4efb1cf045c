//! What each column of a table holds, and one row by those columns.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use serde::Deserialize;

use crate::generate::requirements::layout::{self, Role};
use crate::import::SAY;
use crate::phrases::Lang;
use crate::table::Sheet;
use crate::text::one_line;

pub(super) static WORDS: LazyLock<Words> =
    LazyLock::new(|| toml::from_str(include_str!("../../../data/lexicon/request-columns.toml")).unwrap_or_default());

#[derive(Default, Deserialize)]
pub(super) struct Words {
    columns: HashMap<Column, Vec<String>>,
    pub demanding: Vec<String>,
    pub answering: Vec<String>,
    nothing: Vec<String>,
    yes: Vec<String>,
    no: Vec<String>,
    running: Vec<String>,
    resting: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Column {
    Id,
    Title,
    Module,
    Remark,
    Run,
    Skip,
    Precondition,
    Steps,
    Method,
    Url,
    Host,
    Headers,
    Query,
    /// The query or the body, whichever the method takes.
    Params,
    Body,
    Encoding,
    Files,
    Extract,
    Status,
    Expected,
    /// An expectation that needs its header to be understood, as in `Expected message`.
    Headed,
    Exclude,
    Sql,
    Clerical,
}

fn column(header: &str) -> Option<Column> {
    let name = layout::header_key(header);
    let own = WORDS.columns.iter().find(|(_, names)| names.contains(&name)).map(|(column, _)| *column);
    own.or_else(|| match layout::role(header) {
        Some(Role::Id) => Some(Column::Id),
        Some(Role::Title) => Some(Column::Title),
        Some(Role::Steps) => Some(Column::Steps),
        Some(Role::Expected) => Some(Column::Expected),
        Some(Role::Observed | Role::Requirement) => Some(Column::Clerical),
        None => WORDS.demanding.iter().any(|word| name.contains(word)).then_some(Column::Headed),
    })
}

/// Of the rows that could be the header, the first with the most known names.
pub(super) fn header(sheet: &Sheet) -> Option<(usize, Vec<Option<Column>>)> {
    let rows = sheet.rows.iter().take(layout::LATEST_HEADER_ROW);
    let rows = rows.map(|row| row.iter().map(|name| column(name)).collect::<Vec<_>>()).enumerate();
    let kinds = |columns: &[Option<Column>]| {
        columns.iter().flatten().filter(|column| **column != Column::Headed).collect::<HashSet<_>>().len()
    };
    let holds_tests =
        |columns: &[Option<Column>]| columns.iter().flatten().any(|it| [Column::Url, Column::Expected].contains(it));
    rows.filter(|(_, columns)| holds_tests(columns) && kinds(columns) > 1)
        .min_by_key(|(_, columns)| std::cmp::Reverse(kinds(columns)))
}

/// What the columns `Run` and `Skip` say of a row. Of two, the later one here counts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Switch {
    On,
    Off,
    /// Neither yes nor no, such as a reason.
    Unclear,
}

pub(super) struct Row<'a> {
    pub names: &'a [String],
    pub columns: &'a [Option<Column>],
    pub cells: &'a [String],
}

impl<'a> Row<'a> {
    /// The number, column, header and text of each cell that says anything.
    fn filled(&self) -> impl Iterator<Item = (usize, Option<Column>, &'a str, &'a str)> + use<'a> {
        let (names, columns) = (self.names, self.columns);
        self.cells.iter().enumerate().filter_map(move |(at, cell)| {
            let (column, cell) = (columns.get(at).copied().flatten(), cell.trim());
            let is_nothing = WORDS.nothing.contains(&cell.to_lowercase()) && (column, cell) != (Some(Column::Url), "/");
            (!cell.is_empty() && !is_nothing).then(|| (at, column, names.get(at).map_or("", |name| name.trim()), cell))
        })
    }

    /// The header and the text of each such cell.
    pub(super) fn all(&self, wanted: Column) -> impl Iterator<Item = (&'a str, &'a str)> + use<'a> {
        self.filled().filter(move |(_, column, ..)| *column == Some(wanted)).map(|(.., name, cell)| (name, cell))
    }

    pub(super) fn get(&self, wanted: Column) -> &'a str {
        self.all(wanted).next().map_or("", |(_, cell)| cell)
    }

    /// The number of each column that is not known and has something in this row, with its header and its cell.
    pub(super) fn unread(&self) -> impl Iterator<Item = (usize, &'a str, &'a str)> + use<'a> {
        self.filled().filter(|(_, column, ..)| column.is_none()).map(|(at, _, name, cell)| (at, name, cell))
    }

    /// `None` when neither column says anything.
    pub(super) fn switch(&self) -> Option<Switch> {
        let read = |column, on: &[String], off: &[String]| {
            let word = Some(self.get(column).to_lowercase()).filter(|word| !word.is_empty())?;
            Some(if on.contains(&word) || WORDS.running.contains(&word) {
                Switch::On
            } else if off.contains(&word) || WORDS.resting.contains(&word) {
                Switch::Off
            } else {
                Switch::Unclear
            })
        };
        read(Column::Run, &WORDS.yes, &WORDS.no).max(read(Column::Skip, &WORDS.no, &WORDS.yes))
    }

    /// A column called `API` may hold its name as well as its path.
    pub(super) fn url(&self) -> Option<&'a str> {
        self.all(Column::Url).map(|(_, cell)| cell).find(|cell| cell.contains('/'))
    }

    pub(super) fn has_request(&self) -> bool {
        self.url().is_some() || !self.get(Column::Method).is_empty()
    }

    pub(super) fn name(&self) -> Option<String> {
        let title = Some(self.get(Column::Title)).filter(|title| !title.is_empty()).unwrap_or(self.get(Column::Remark));
        let name = one_line(&format!("{} {title}", self.get(Column::Id)));
        Some(name.trim().to_owned()).filter(|name| !name.is_empty())
    }

    /// Whether this column has nothing new in this row, which is row `number` of `sheet`.
    fn is_unsaid(&self, wanted: Column, sheet: &Sheet, number: usize) -> bool {
        self.filled().all(|(at, column, ..)| column != Some(wanted) || sheet.merged_down.contains(&(number, at)))
    }

    /// Whether it only expects more of the request above it.
    pub(super) fn only_expects(&self, sheet: &Sheet, number: usize) -> bool {
        use Column::{Body, Files, Headers, Host, Method, Params, Query, Steps, Url};
        [Steps, Method, Url, Host, Headers, Query, Params, Body, Files]
            .iter()
            .all(|own| self.is_unsaid(*own, sheet, number))
    }

    /// Whether its author has hidden it or struck it out, as people do with a test that is obsolete.
    pub(super) fn is_withdrawn(&self, sheet: &Sheet, number: usize) -> bool {
        let names_it = |column| matches!(column, Some(Column::Id | Column::Title | Column::Url | Column::Steps));
        sheet.is_hidden
            || self.filled().any(|(at, column, ..)| names_it(column) && sheet.struck.contains(&(number, at)))
    }

    /// A case of several rows has its id and title once, merged down its rows, or repeats its id.
    pub(super) fn continues(&self, opening: &Row<'_>, sheet: &Sheet, number: usize) -> bool {
        let is_unsaid = |wanted| self.is_unsaid(wanted, sheet, number);
        let is_same = |column| !self.get(column).is_empty() && self.get(column) == opening.get(column);
        let names_case = !opening.get(Column::Id).is_empty() || !opening.get(Column::Title).is_empty();
        names_case
            && match is_same(Column::Id) {
                true => is_unsaid(Column::Title) || is_same(Column::Title),
                false => is_unsaid(Column::Id) && is_unsaid(Column::Title),
            }
    }

    /// The row as a tester would say it. Only the row that `opens` a case gives its precondition.
    pub(super) fn task(&self, opens: bool, lang: Lang) -> String {
        let plain = |column| self.all(column).map(|(_, cell)| cell.to_owned()).collect::<Vec<_>>();
        let headed = |column| self.all(column).map(|(name, cell)| format!("{name}: {cell}")).collect::<Vec<_>>();
        let mut lines = if opens { plain(Column::Precondition) } else { Vec::new() };
        let has_steps = !self.get(Column::Steps).is_empty();
        lines.extend(plain(if has_steps || !opens { Column::Steps } else { Column::Title }));
        lines.extend(
            [Column::Url, Column::Headers, Column::Query, Column::Params, Column::Body].into_iter().flat_map(headed),
        );
        // Which result goes with which step is not for a grammar to guess.
        if [Column::Steps, Column::Expected].iter().all(|column| self.get(*column).contains('\n')) {
            let lang = if Lang::of(self.get(Column::Expected)) == Lang::Zh { Lang::Zh } else { lang };
            lines.push(SAY.say(lang, "results_of_steps", &[]));
        }
        lines.extend(plain(Column::Expected));
        lines.extend([Column::Status, Column::Headed, Column::Sql].into_iter().flat_map(headed));
        crate::text::printable(&lines.join("\n")).into_owned()
    }
}
