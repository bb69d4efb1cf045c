//! A file of requirements, whatever its format, as a list of items.

use std::collections::HashSet;
use std::path::Path;

use serde::Serialize;

use super::{prose, table};
use crate::table::{TableError, is_workbook, sheets};
use crate::text;

const LARGEST_FILE: u64 = 20 << 20;
const MOST_ITEMS: usize = 2000;
const LONGEST_ITEM: usize = 12_000;

#[derive(Debug, thiserror::Error)]
pub(crate) enum DocumentError {
    #[error(transparent)]
    Unreadable(#[from] text::TextError),
    #[error("{0}: {1}")]
    Unusable(String, Flaw),
}

/// Why no requirements can be taken from a file.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Flaw {
    #[error(transparent)]
    NotText(#[from] text::TextError),
    #[error("this is a PDF; copy its text into a Markdown or text file")]
    Pdf,
    #[error(transparent)]
    NoTable(#[from] TableError),
    #[error(
        "no header row was found; name a column `Requirement` (需求), or `Expected result` (预期结果) beside `Title` \
         (用例标题) and `Steps` (步骤)"
    )]
    NoHeader,
    #[error("it holds no requirement")]
    Empty,
    #[error("it has {0} items, and the most is {MOST_ITEMS}; split it")]
    ManyItems(usize),
    #[error("the item at {0} is over {LONGEST_ITEM} characters; break it up with blank lines")]
    LongItem(String),
}

/// A list item, a paragraph or a table row. Whether it requires anything is for the designer to say.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub(crate) struct Requirement {
    /// The document's own number or id where it has one. Unique.
    pub id: String,
    /// The heading that it stands under.
    pub section: String,
    pub text: String,
    /// Its line, or its sheet and row.
    pub place: String,
}

#[derive(Debug, Default)]
pub(crate) struct Document {
    pub requirements: Vec<Requirement>,
    /// Its items are operations as their spec describes them.
    pub is_spec: bool,
    /// The sheets that hold no table of requirements.
    pub skipped_sheets: Vec<String>,
    /// The places of rows that hold totals or units.
    pub skipped_rows: Vec<String>,
}

impl Document {
    pub(crate) fn read(path: &Path) -> Result<Self, DocumentError> {
        let bytes = text::read_bytes(path, LARGEST_FILE)?;
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        Self::of(&bytes, &extension).map_err(|flaw| DocumentError::Unusable(path.display().to_string(), flaw))
    }

    /// The content decides before the extension does, since spreadsheets are often saved under the wrong one.
    fn of(bytes: &[u8], extension: &str) -> Result<Self, Flaw> {
        let mut document = if is_workbook(bytes) {
            table::of_sheets(sheets(bytes)?)?
        } else if bytes.starts_with(b"%PDF") {
            return Err(Flaw::Pdf);
        } else {
            let content = text::decode(bytes)?;
            match extension {
                "xls" | "xlsx" if content.trim_start().starts_with('<') => {
                    return Err(TableError::WebPage.into());
                }
                "csv" | "tsv" | "xls" | "xlsx" => table::of_sheets(vec![table::from_csv(&content)?])?,
                _ => prose::items(&content),
            }
        };
        document.settle()?;
        Ok(document)
    }

    /// Holds the document to the limits, and gives each item an id of its own.
    fn settle(&mut self) -> Result<(), Flaw> {
        match self.requirements.len() {
            0 => return Err(Flaw::Empty),
            count if count > MOST_ITEMS => {
                return Err(Flaw::ManyItems(count));
            }
            _ => {}
        }
        let mut taken = HashSet::new();
        for (index, item) in self.requirements.iter_mut().enumerate() {
            if item.text.chars().count() > LONGEST_ITEM {
                return Err(Flaw::LongItem(item.place.clone()));
            }
            item.text = text::printable(&item.text).into_owned();
            let own =
                if item.id.is_empty() { format!("P{}", index + 1) } else { text::printable(&item.id).into_owned() };
            let mut choices = std::iter::once(own.clone()).chain((2..).map(|n| format!("{own}-{n}")));
            item.id = choices.find(|id| taken.insert(id.clone())).unwrap_or(own);
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const CLEAN: &str = "用例标题,步骤,预期结果\n下单,\"1. 登录\n2. 下单\",返回 201\n查询,查询订单,\"金额为 1,5\"\n";

    fn texts(bytes: &[u8], extension: &str) -> Vec<(String, String)> {
        Document::of(bytes, extension).unwrap().requirements.into_iter().map(|item| (item.id, item.text)).collect()
    }

    #[test]
    fn a_table_reads_the_same_however_it_was_saved() {
        let clean = texts(CLEAN.as_bytes(), "csv");
        assert_eq!(clean[1], ("P2".to_owned(), "用例标题: 查询\n步骤: 查询订单\n预期结果: 金额为 1,5".to_owned()));
        let semicolons = "用例标题;步骤;预期结果\n下单;\"1. 登录\n2. 下单\";返回 201\n查询;查询订单;金额为 1,5\n";
        let variants: [Vec<u8>; 8] = [
            encoding_rs::GBK.encode(CLEAN).0.into_owned(),
            format!("\u{feff}{}", CLEAN.replace('\n', "\r\n")).into(),
            semicolons.into(),
            format!("sep=;\n{semicolons}").into(),
            semicolons.replace(';', "\t").into(),
            format!("订单测试用例,,\n,,\n{}", CLEAN.replace("\n查询", "\n,,\n\n查询")).into(),
            CLEAN.replace("\n查询", "\n用例标题,步骤,预期结果\n查询").into(),
            CLEAN.replace("用例标题,步骤", " 用例标题 , 步骤").into(),
        ];
        for variant in variants {
            assert_eq!(texts(&variant, "csv"), clean, "{}", String::from_utf8_lossy(&variant));
        }
        assert_eq!(texts(CLEAN.as_bytes(), "xlsx"), clean);
    }

    #[test]
    fn a_row_with_no_title_continues_the_case_above() {
        let rows =
            texts(b"ID,Title,Steps,Expected result\nT1,Pay,Create,201\n,,Pay,202\nT2,Pay,Pay twice,409\n", "csv");
        assert_eq!(
            rows[0],
            (
                "T1".to_owned(),
                "Title: Pay\nSteps: Create\nExpected result: 201\nSteps: Pay\nExpected result: 202".to_owned()
            )
        );
        assert_eq!(rows.len(), 2);
    }

    #[test]
    fn what_cannot_be_read_is_refused_with_its_cause() {
        let files: [(&[u8], &str, &str); 6] = [
            (b"a,b\n1,2\n", "csv", "预期结果"),
            (b"Title,Expected\n\"open,1\nnext,2\n", "csv", "quote"),
            (b"<html><table>", "xls", "web page"),
            (b"PK\x03\x04 not a workbook", "docx", "save it as"),
            (b"%PDF-1.7", "pdf", "PDF"),
            (b"\n\n", "md", "no requirement"),
        ];
        for (bytes, extension, cause) in files {
            let problem = Document::of(bytes, extension).unwrap_err().to_string();
            assert!(problem.contains(cause), "{problem}");
        }
    }

    #[test]
    fn prose_is_cut_into_items_and_no_line_is_lost() {
        let page = "# Shop\n\nIntro\ngoes on.\n\n## A\n1. First\n   still first\n   - nested\n2、第二\n\n```\n1. code\n\n# no heading\n```\n## B\n1. Again\n- bullet\n\n| Title | Expected |\n| --- | --- |\n| x | y |\n| z | w |\n";
        let items = texts(page.as_bytes(), "md");
        let ids: Vec<&str> = items.iter().map(|(id, _)| id.as_str()).collect();
        assert_eq!(ids, ["P1", "1", "2", "P4", "1-2", "P6", "P7", "P8"]);
        assert_eq!(
            (items[1].1.as_str(), items[7].1.as_str()),
            ("First\nstill first\n- nested", "Title: z\nExpected: w")
        );
        assert!(items[3].1.contains("# no heading"));
    }
}
