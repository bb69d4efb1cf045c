//! List numbering and bullets, which are the only part of a task that no clause holds.

/// How far ahead the next item of a list within one line is looked for.
const LONGEST_ITEM: usize = 300;

#[derive(Default)]
pub(crate) struct Numbering {
    last: u32,
}

impl Numbering {
    /// Where the marker that starts at `at` ends, if one does.
    pub(crate) fn marker(&mut self, chars: &[char], at: usize) -> Option<usize> {
        let (before, rest) = chars.split_at_checked(at)?;
        if rest.first() == Some(&' ') {
            return None;
        }
        let previous = before.iter().rev().find(|&&c| c != ' ').copied().unwrap_or('\n');
        if let Some(length) = bullet(rest).filter(|_| previous == '\n').or_else(|| circled(rest)) {
            return Some(at + length);
        }
        let (number, length) = numbered(rest)?;
        let line = rest.get(length..)?;
        let line = line.get(..line.iter().take(LONGEST_ITEM).take_while(|&&c| c != '\n').count())?;
        let comes_later = |wanted| (1..line.len()).any(|i| is_item(line, i, wanted));
        let after_punctuation = ".;:。,!?".contains(previous) && before.last() != Some(&'.');
        // Within a line, "is 2. Then" must keep its 2, so only an unbroken count is taken for numbering.
        let in_line = match number {
            1 => after_punctuation && comes_later(2),
            _ => {
                number == self.last + 1 && (after_punctuation || (before.last() == Some(&' ') && !comes_later(number)))
            }
        };
        let alone = before.iter().rev().take(LONGEST_ITEM).all(|&c| c != '\n') || after_punctuation;
        let has_item = line.iter().any(|&c| c != ' ');
        (has_item && (previous == '\n' || (in_line && alone))).then(|| {
            self.last = number;
            at + length
        })
    }
}

fn is_item(line: &[char], at: usize, wanted: u32) -> bool {
    line.split_at_checked(at).is_some_and(|(before, rest)| {
        !before.last().is_some_and(char::is_ascii_alphanumeric) && numbered(rest).is_some_and(|(n, _)| n == wanted)
    })
}

fn bullet(text: &[char]) -> Option<usize> {
    match text {
        ['-' | '*', ' ', '[', ' ', ']', ..] => Some(5),
        ['•' | '·' | '●' | '▪', ..] | ['-' | '*' | '+', ' ', ..] => Some(1),
        ['-', next, ..] if next.is_alphabetic() => Some(1),
        ['#', '#', ' ', ..] | ['a'..='h', ')' | '.', ' ', ..] => Some(2),
        ['一' | '二' | '三' | '四' | '五' | '六' | '七' | '八' | '九' | '十', '、', ..] => Some(2),
        ['第', _, '步', ':' | ',' | '、', ..] | ['步', '骤', _, ':' | '.' | '、', ..] => Some(4),
        ['S' | 's', 't', 'e', 'p', ' ', '0'..='9', ':' | '.', ..] => Some(7),
        _ => None,
    }
}

fn circled(text: &[char]) -> Option<usize> {
    matches!(text, ['①'..='⑳', ..]).then_some(1)
}

/// `1.`, `1)`, `1、` or `(1)`: the number and the marker's length.
fn numbered(text: &[char]) -> Option<(u32, usize)> {
    let open = usize::from(text.first() == Some(&'('));
    let digits: String = text.iter().skip(open).take(4).take_while(|c| c.is_ascii_digit()).collect();
    let end = open + digits.len();
    let closed = match text.get(end)? {
        ')' => true,
        '.' | '、' => open == 0 && !text.get(end + 1).is_some_and(|c| c.is_ascii_digit() || *c == '.'),
        _ => false,
    };
    (closed && digits.len() <= 3).then_some((digits.parse().ok()?, end + 1))
}
