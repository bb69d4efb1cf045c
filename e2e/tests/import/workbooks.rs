//! Workbooks: merged, struck and hidden cells, and small files that hold too much.

use std::io::{Cursor, Write};

use e2e::{Reply, Sandbox, Server, json};
use zip::write::{SimpleFileOptions, ZipWriter};

use crate::support::{cases, import_file};

const SPREADSHEET: &str = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet";

/// Of one sheet with this XML, whose cells name `strings` by their numbers.
fn workbook(strings: &[&str], sheet: &str) -> Vec<u8> {
    workbook_in_state("visible", strings, sheet)
}

/// A cell with the style 1 is struck through.
fn workbook_in_state(state: &str, strings: &[&str], sheet: &str) -> Vec<u8> {
    let styles =
        r#"<fonts><font><b/></font><font><strike/></font></fonts><cellXfs><xf fontId="0"/><xf fontId="1"/></cellXfs>"#;
    let strings: String = strings.iter().map(|text| format!("<si><t>{text}</t></si>")).collect();
    let link = |kind: &str, target: &str| {
        let kind = format!("http://schemas.openxmlformats.org/officeDocument/2006/relationships/{kind}");
        format!(r#"<Relationships><Relationship Id="a" Type="{kind}" Target="{target}"/></Relationships>"#)
    };
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in [
        ("_rels/.rels", link("officeDocument", "xl/workbook.xml")),
        ("xl/_rels/workbook.xml.rels", link("worksheet", "worksheets/sheet1.xml")),
        (
            "xl/workbook.xml",
            format!(r#"<workbook><sheets><sheet name="Sheet1" state="{state}" r:id="a"/></sheets></workbook>"#),
        ),
        ("xl/styles.xml", format!("<styleSheet>{styles}</styleSheet>")),
        ("xl/sharedStrings.xml", format!("<sst>{strings}</sst>")),
        ("xl/worksheets/sheet1.xml", format!("<worksheet>{sheet}</worksheet>")),
    ] {
        zip.start_file(name, SimpleFileOptions::default().compression_level(Some(1))).unwrap();
        zip.write_all(content.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

/// Each cell is its place and the number of its string.
fn cells(cells: impl IntoIterator<Item = (impl std::fmt::Display, usize)>) -> String {
    let cell = |(place, string)| format!(r#"<row><c r="{place}" t="s"><v>{string}</v></c></row>"#);
    format!("<sheetData>{}</sheetData>", cells.into_iter().map(cell).collect::<String>())
}

fn merged(region: &str) -> String {
    format!(r#"<mergeCells><mergeCell ref="{region}"/></mergeCells>"#)
}

#[test]
fn a_cell_that_is_merged_downwards_holds_for_each_of_its_rows() {
    let strings = ["URL", "Expected", "GET /a", "204", "GET /b", "GET /c"];
    let sheet = cells([("A1", 0), ("B1", 1), ("A2", 2), ("B2", 3), ("A3", 4), ("A4", 5)]) + &merged("B2:B3");
    let sandbox = Sandbox::new();
    let summary = import_file(&sandbox, "a.xlsx", workbook(&strings, &sheet)).assert_code(0).json();
    assert_eq!((&summary["cases"], cases(&sandbox).matches("http_status: 204").count()), (&json!(3), 2));
}

#[test]
fn a_small_file_that_holds_too_much_is_refused_as_tests_as_data_and_as_a_response() {
    let (long, down) = ("x".repeat(30_000), (1..=5000).map(|row| (format!("A{row}"), 0)));
    for bytes in [
        workbook(&["a"], &(cells([("A1", 0)]) + &" ".repeat(128 << 20))),
        workbook(&[&long], &cells(down)),
        workbook(&[&long], &(cells([("A1", 0), ("B5000", 0)]) + &merged("A1:A5000"))),
    ] {
        let (sandbox, server) = (Sandbox::new(), Server::replies([Reply::bytes(200, SPREADSHEET, bytes.clone())]));
        let told = "over 128 MiB once it is unzipped";
        import_file(&sandbox, "a.xlsx", bytes).assert_code(2).assert_has("a.xlsx").assert_has(told);
        for (data, code) in [("data: a.xlsx", 2), ("", 3)] {
            sandbox.write("a.yaml", format!("{data}\nsteps: [{{request: GET /a, expect: $.rows exists}}]"));
            sandbox.run(["test", "a.yaml", "--base-url", server.url()]).assert_code(code).assert_has(told);
        }
    }
}

#[test]
fn a_request_that_is_merged_over_its_expectations_is_sent_once() {
    let strings = ["Title", "URL", "Expected", "order", "POST /a", "a=1", "b=2"];
    let sheet = cells([("A1", 0), ("B1", 1), ("C1", 2), ("A2", 3), ("B2", 4), ("C2", 5), ("C3", 6)]);
    let sheet = sheet + r#"<mergeCells><mergeCell ref="A2:A3"/><mergeCell ref="B2:B3"/></mergeCells>"#;
    let sandbox = Sandbox::new();
    import_file(&sandbox, "a.xlsx", workbook(&strings, &sheet)).assert_code(0);
    assert_eq!(["request: POST /a", "$.a == 1", "$.b == 2"].map(|text| cases(&sandbox).matches(text).count()), [1; 3]);
}

#[test]
fn a_row_that_is_struck_out_or_hidden_is_skipped_and_a_formula_with_no_value_is_left() {
    let sheet = cells([("A1", 0), ("B1", 1), ("A2", 2), ("B2", 3), ("A3", 2), ("B3", 3)]);
    let struck = sheet.replace(r#"r="A3""#, r#"r="A3" s="1""#);
    let formula = sheet.replace(r#"<c r="B3" t="s"><v>3</v></c>"#, r#"<c r="B3"><f>200+4</f><v></v></c>"#);
    for (state, sheet, code, text, count) in
        [("visible", &struck, 0, "skip:", 1), ("hidden", &sheet, 0, "skip:", 2), ("visible", &formula, 4, "=200+4", 1)]
    {
        let sandbox = Sandbox::new();
        let book = workbook_in_state(state, &["URL", "Expected", "DELETE /a/1", "204"], sheet);
        import_file(&sandbox, "a.xlsx", book).assert_code(code);
        assert_eq!(cases(&sandbox).matches(text).count(), count, "{}", cases(&sandbox));
    }
}
