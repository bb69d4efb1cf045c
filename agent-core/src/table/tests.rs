use serde_json::json;

use super::{Table, cell};

const CLEAN: &str = "商品,数量,note\n茶叶,1,\"a, b\"\n咖啡,2,\"two\nlines\"\n";

fn cells(bytes: &[u8]) -> (Vec<String>, Vec<Vec<String>>) {
    let table = Table::read(bytes).unwrap();
    (table.headers, table.rows.into_iter().map(|(_, cells)| cells).collect())
}

#[test]
fn a_table_reads_the_same_however_it_was_saved() {
    let clean = cells(CLEAN.as_bytes());
    assert_eq!(clean.1, [["茶叶", "1", "a, b"], ["咖啡", "2", "two\nlines"]]);
    let semicolons = "商品;数量;note\n茶叶;1;a, b\n咖啡;2;\"two\nlines\"\n";
    let variants: [Vec<u8>; 9] = [
        encoding_rs::GBK.encode(CLEAN).0.into_owned(),
        format!("\u{feff}{}", CLEAN.replace('\n', "\r\n")).into(),
        format!("\u{feff}{}", semicolons.replace(';', "\t")).encode_utf16().flat_map(u16::to_le_bytes).collect(),
        semicolons.into(),
        format!("sep=;\n{semicolons}").into(),
        format!("\n{}\n,,\n", CLEAN.replace("\n咖", "\n,,\n\n咖")).into(),
        CLEAN.replace("商品,数量", " 商品 ,数量\u{a0}").into(),
        ",商品,数量,note,,\n,茶叶,1,\"a, b\",,\n,咖啡,2,\"two\nlines\",,\n".into(),
        format!("Orders of May,,\n{CLEAN}").into(),
    ];
    for variant in variants {
        assert_eq!(cells(&variant), clean, "{}", String::from_utf8_lossy(&variant));
    }
    assert_eq!(cells(b"a, b\nx, y\n").1, [["x", "y"]]);
    assert_eq!(cells(b"a,b\nx, y\n").1, [["x", " y"]]);
    assert_eq!(cells(b"text\na;b\nc|d\n").1, [["a;b"], ["c|d"]]);
}

#[test]
fn a_fault_is_told_with_the_row_that_a_spreadsheet_shows() {
    for (content, told) in [
        ("a,b\n\"1\n1\",2\n\n\n3\n", "row 5 has no cell for the column `b`"),
        ("a,b, a\n1,2,3\n", "row 1 names the column `a` twice"),
        ("a,b\n1,2,3\n", "row 2 has a value in column 3"),
        ("a,b\n1,\"2\n3,4\n", "never closed in row 2"),
    ] {
        let error = Table::of_csv(content).unwrap_err().to_string();
        assert!(error.contains(told), "{error}");
    }
}

#[test]
fn cells_follow_the_rules_of_json() {
    let texts = ["12", " 12", "01234", "\"12\"", "=\"012\"", "true", "TRUE", "null", "", "[1]", "[a]", " a"];
    let values = json!([12, 12, "01234", "12", "012", true, "TRUE", null, "", [1], "[a]", " a"]);
    assert_eq!(json!(texts.map(cell)), values);
    assert_eq!(cell("12345678901234567890.10").to_string(), "12345678901234567890.10");
}

#[test]
fn any_text_is_refused_or_gives_one_cell_for_each_header() {
    let mut rng = fastrand::Rng::with_seed(1);
    let pieces = ["a", "b", "单", "1", ",", ",", ";", "\t", "\"", "\n", "\n", " ", "sep="];
    for _ in 0..3000 {
        let content: String = (0..rng.usize(..20)).map(|_| rng.choice(pieces).unwrap()).collect();
        if let Ok(table) = Table::of_csv(&content) {
            assert!(table.rows.iter().all(|(_, cells)| cells.len() == table.headers.len()), "{content:?}");
        }
    }
}
