//! CSV, with whichever delimiter it was saved.

use super::{Sheet, TableError};

/// Of those that fit equally well, the last is taken.
const DELIMITERS: [u8; 4] = *b"|\t;,";

/// Reads with the delimiter that a first line of `sep=;` names, or else the one whose sheet has the highest `fit`.
pub(crate) fn delimited<K: Ord>(content: &str, fit: impl Fn(&Sheet) -> K) -> Result<Sheet, TableError> {
    let (first, rest) = content.split_once('\n').unwrap_or((content, ""));
    let (content, choices) = match first.trim_matches('"').strip_prefix("sep=").map(str::as_bytes) {
        Some([named, padding @ ..]) if padding.iter().all(|byte| byte == named) => (rest, vec![*named]),
        _ => (content, DELIMITERS.into_iter().filter(|one| content.as_bytes().contains(one)).collect()),
    };
    let best = choices.into_iter().map(|one| (one, read(content, one))).max_by_key(|(_, sheet)| fit(sheet));
    let (delimiter, sheet) = best.unwrap_or_else(|| (b',', read(content, b',')));
    // The reader would take all that follows an unclosed quote for one cell.
    let last = sheet.rows.last().and_then(|row| row.last()).map(String::as_str).unwrap_or_default();
    if last.contains('\n') && !content.trim_end().trim_end_matches(char::from(delimiter)).ends_with('"') {
        return Err(TableError::OpenQuote(sheet.rows.len()));
    }
    Ok(sheet)
}

fn read(content: &str, delimiter: u8) -> Sheet {
    let mut reader = csv::ReaderBuilder::new()
        .delimiter(delimiter)
        .has_headers(false)
        .flexible(true)
        .from_reader(content.as_bytes());
    let mut rows = Vec::new();
    for record in reader.records().flatten() {
        // The reader passes over empty lines, which a spreadsheet counts as rows.
        let from = record.position().and_then(|position| content.get(usize::try_from(position.byte()).ok()?..));
        rows.extend(from.unwrap_or_default().bytes().take_while(|byte| *byte == b'\n').map(|_| Vec::new()));
        rows.push(record.iter().map(str::to_owned).collect());
    }
    Sheet { rows, ..Sheet::default() }
}
