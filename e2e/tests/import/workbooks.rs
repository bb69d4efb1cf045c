//! Workbooks: merged cells, and small files that hold too much.

use std::io::{Cursor, Write};

use e2e::{Reply, Sandbox, Server, json};
use zip::write::{SimpleFileOptions, ZipWriter};

use crate::support::{cases, import_file};

const SPREADSHEET: &str = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet";

/// Of one sheet with this XML, whose cells name `strings` by their numbers.
fn workbook(strings: &[&str], sheet: &str) -> Vec<u8> {
    let strings: String = strings.iter().map(|text| format!("<si><t>{text}</t></si>")).collect();
    let link = |kind: &str, target: &str| {
        let kind = format!("http://schemas.openxmlformats.org/officeDocument/2006/relationships/{kind}");
        format!(r#"<Relationships><Relationship Id="a" Type="{kind}" Target="{target}"/></Relationships>"#)
    };
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in [
        ("_rels/.rels", link("officeDocument", "xl/workbook.xml")),
        ("xl/_rels/workbook.xml.rels", link("worksheet", "worksheets/sheet1.xml")),
        ("xl/workbook.xml", r#"<workbook><sheets><sheet name="Sheet1" r:id="a"/></sheets></workbook>"#.to_owned()),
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
