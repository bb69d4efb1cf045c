//! Exports in CSV and xlsx.

use e2e::{Output, Reply, Server, json};

use crate::support::{project, run_step};

const CSV: &str = "订单,金额,zip\r\n\"甲, 乙\",19.90,01234\r\n丙丁,10.10,\r\n";
const WORKBOOK: &[u8] = include_bytes!("export.xlsx");

fn download(reply: Reply, checks: &[&str]) -> Output {
    let server = Server::replies([reply]);
    let sandbox = project(server.url(), "[envelope]\nok = \"$.code == 0\"");
    sandbox.write("test-agent.toml", format!("always = [\"$.msg exists\"]\n{}", sandbox.read("test-agent.toml")));
    run_step(&sandbox, &format!("request: GET /a, expect: {}", json!(checks)))
}

#[test]
fn rows_are_read_however_the_export_is_announced_and_encoded() {
    let gbk = encoding_rs::GBK.encode(CSV).0.into_owned();
    let named = Reply::bytes(200, "application/octet-stream", format!("\u{feff}{CSV}"));
    for reply in [
        Reply::bytes(200, "text/csv", CSV),
        Reply::bytes(200, "text/csv; charset=GBK", gbk.clone()),
        Reply::bytes(200, "application/vnd.ms-excel;charset=utf-8", gbk),
        named.header("Content-Disposition", "attachment; filename=\"May.CSV\""),
    ] {
        let checks = ["sum($.rows[*].金额) == 30", "$.rows[0].zip == \"01234\"", "$.rows[0].订单 == \"甲, 乙\""];
        download(reply, &checks).assert_code(0);
    }
    let workbook = Reply::bytes(200, "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet", WORKBOOK);
    download(workbook, &["$.rows == [{\"name\": \"1001\", \"amount\": 19.9}]"]).assert_code(0);
}

#[test]
fn a_download_that_is_no_whole_table_passes_no_check_on_its_rows() {
    let bodies: [(&[u8], &str); 7] = [
        (b"", "empty"),
        (include_bytes!("last-cell-filled.xlsx"), "reaches beyond"),
        (b"a,b\n1,2\n3", "no cell for the column `b`"),
        (b"a,b\n1,\"2\n3", "never closed"),
        (b"<html>Log in</html>", "web page"),
        (&WORKBOOK[..WORKBOOK.len() / 2], "no spreadsheet"),
        (br#"{"code": 500, "msg": "export failed"}"#, "export failed"),
    ];
    for (body, told) in bodies {
        download(Reply::bytes(200, "text/csv", body), &["$..error missing"]).assert_code(3).assert_has(told);
    }
    download(Reply::bytes(200, "text/csv", "a,b\n1"), &["body contains \"a,b\""]).assert_code(0);
}

#[test]
fn text_in_gbk_that_names_no_charset_is_read_as_its_rows_are() {
    for kind in ["text/csv", "text/html"] {
        let reply = || Reply::bytes(200, kind, encoding_rs::GBK.encode(CSV).0.into_owned());
        download(reply(), &["body contains \"丙丁\""]).assert_code(0);
        download(reply(), &["body not contains \"丙丁\""]).assert_code(1);
    }
}
