//! Markdown or plain text, cut into list items, paragraphs and table rows.

use super::document::{Document, Requirement};
use super::table;
use crate::table::Sheet;

pub(super) fn items(content: &str) -> Document {
    let mut items: Vec<Requirement> = Vec::new();
    let mut section = "";
    // The indent of the latest item, while it is a list item.
    let mut list_indent: Option<usize> = None;
    let (mut after_break, mut in_fence) = (true, false);
    for (number, raw) in content.lines().enumerate() {
        let line = raw.trim();
        let indent = raw.chars().take_while(|c| c.is_whitespace()).map(|c| if c == ' ' { 1 } else { 4 }).sum::<usize>();
        let was_in_fence = in_fence;
        in_fence ^= line.starts_with("```");
        let heading = line
            .strip_prefix('#')
            .map(|rest| rest.trim_start_matches('#'))
            .filter(|rest| !rest.starts_with(|c: char| c.is_ascii_digit()));
        if !was_in_fence && (heading.is_some() || line.chars().all(|c| "-=*_ ".contains(c))) {
            list_indent = list_indent.filter(|_| line.is_empty());
            section = heading.map_or(section, str::trim);
            after_break = true;
            continue;
        }
        let marker = marker(line).filter(|_| !was_in_fence);
        let is_nested = list_indent.is_some_and(|outer| indent >= outer + 2);
        match items.last_mut().filter(|_| was_in_fence || is_nested || !after_break && marker.is_none()) {
            Some(item) => item.text.extend(["\n", line]),
            None => {
                let (id, text) = marker.unwrap_or(("", line));
                let (section, place) = (section.to_owned(), format!("line {}", number + 1));
                items.push(Requirement { id: id.to_owned(), section, text: text.to_owned(), place });
                list_indent = marker.map(|_| indent);
            }
        }
        after_break = false;
    }
    let mut skipped_rows = Vec::new();
    let requirements = items.into_iter().flat_map(|item| rows(item, &mut skipped_rows)).collect();
    Document { requirements, skipped_rows, ..Document::default() }
}

/// The number (empty for a bullet) and the text of a list item.
fn marker(line: &str) -> Option<(&str, &str)> {
    if let Some(text) = ["- ", "* ", "+ ", "•", "·"].iter().find_map(|bullet| line.strip_prefix(bullet)) {
        return Some(("", text.trim_start()));
    }
    let line = line.trim_start_matches(['(', '（']);
    let end = line.find(|c: char| !c.is_numeric() && !"一二三四五六七八九十.".contains(c))?;
    let (number, rest) = line.split_at(end);
    let text = match rest.strip_prefix(['、', ')', '）', '．']) {
        Some(text) => text,
        // "3 packs cost…" and "1.5倍" start with a quantity.
        None if number.ends_with('.') || number.contains('.') && rest.starts_with(' ') => rest,
        None => return None,
    };
    Some((number.trim_end_matches('.'), text.trim_start())).filter(|(number, _)| !number.is_empty())
}

/// A Markdown table of requirements is an item a row; any other table stays one item.
fn rows(item: Requirement, skipped: &mut Vec<String>) -> Vec<Requirement> {
    if !item.text.lines().all(|line| line.starts_with('|')) {
        return vec![item];
    }
    let lines = item.text.lines().filter(|line| !line.chars().all(|c| "|-: ".contains(c)));
    let cells = |line: &str| {
        line.trim_matches('|').replace("\\|", "｜").split('|').map(|cell| cell.replace("<br>", "\n")).collect()
    };
    let sheet = Sheet { name: item.place.clone(), rows: lines.map(cells).collect(), ..Sheet::default() };
    match table::requirements(&sheet, skipped) {
        Some(rows) => rows.into_iter().map(|row| Requirement { section: item.section.clone(), ..row }).collect(),
        None => vec![item],
    }
}
