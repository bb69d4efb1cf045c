use std::process::Command;

use e2e::{ClosedPort, Output, Sandbox, Services, Value, json};

use crate::case;

fn query_in(sandbox: &Sandbox, url: &str, sql: &str, with: Value, expect: &[&str]) -> Output {
    let project = project(sql, "60s");
    case(sandbox, &project, &[json!({"db": "q", "with": with, "expect": expect})]).env("DB_URL", url).run()
}

fn project(sql: &str, timeout: &str) -> String {
    let query = format!("database = 'main'\nmax_rows = 3\ntimeout = '{timeout}'\nsql = {}", json!(sql));
    format!("[database.main]\nurl = '${{env.DB_URL}}'\n[query.q]\n{query}")
}

fn assert_stopped(url: &str, sql: &str) {
    let step = json!({"db": "q", "expect": ["$.rows exists"]});
    case(&Sandbox::new(), &project(sql, "500ms"), &[step])
        .env("DB_URL", url)
        .run()
        .assert_code(3)
        .assert_has("did not end");
}

fn query(url: &str, sql: &str, with: Value, expect: &[&str]) -> Output {
    query_in(&Sandbox::new(), url, sql, with, expect)
}

fn assert_refused(url: &str, sql: &str, message: &str) {
    query(url, sql, json!({}), &["$.rows exists"]).assert_code(3).assert_has(message);
}

fn exact(digits: &str) -> Value {
    serde_json::from_str(digits).unwrap()
}

/// An empty file is a database without tables.
fn empty_sqlite() -> (Sandbox, String) {
    let sandbox = Sandbox::new();
    let url = format!("sqlite://{}", sandbox.write("shop.db", "").display());
    (sandbox, url)
}

fn assert_binds_and_limits(url: &str) {
    let with = json!({"text": "x' or '1'='1'; -- :other", "none": null});
    let expect = [r#"$.rows[0].a == "x' or '1'='1'; -- :other""#, r#"$.rows[0].b == ":text""#, "count($.rows) == 1"];
    query(url, "select :text as a, ':text' as b where :none is null; -- :other", with, &expect).assert_code(0);
    assert_refused(url, "select 1 union select 2 union select 3 union select 4", "more than 3 rows");
    assert_refused(url, "select 1 as a, 2 as a", "two columns named `a`");
}

#[test]
fn sqlite_binds_values_and_never_cuts_rows_silently() {
    let (sandbox, url) = empty_sqlite();
    assert_binds_and_limits(&url);
    let expect = ["$.rows[0].big == 9007199254740993", "$.rows[0].real == 0.1", r#"$.rows[0].raw == "\\x00ff""#];
    let with = json!({"big": 9_007_199_254_740_993_u64, "real": 0.1});
    query_in(&sandbox, "sqlite:shop.db", "select :big big, :real real, x'00ff' raw", with, &expect).assert_code(0);
}

#[test]
fn sqlite_writes_nothing_and_creates_no_file() {
    let (sandbox, url) = empty_sqlite();
    assert_refused(&format!("{url}?mode=rwc"), "create table t (a)", "read-only");
    assert_refused(&url, "select 1; create table t (a)", "more than one statement");
    assert_refused(&format!("{url}.missing?mode=rwc"), "select 1", "there is no file");
    query(&url, &format!("vacuum into '{}'", sandbox.path("copy.db").display()), json!({}), &["$.rows exists"])
        .assert_code(3);
    assert_eq!((sandbox.files(""), sandbox.read("shop.db")), (vec!["shop.db".into()], String::new()));
}

#[test]
fn an_endless_query_is_stopped() {
    let (_sandbox, url) = empty_sqlite();
    assert_stopped(&url, "with recursive n(i) as (select 1 union all select i + 1 from n) select max(i) from n");
}

#[test]
fn an_unreachable_database_is_an_error_that_hides_the_password() {
    let port = ClosedPort::reserve();
    for scheme in ["postgres", "mysql"] {
        let url = port.url().replace("http://", &format!("{scheme}://qa:s3cret-Pw@")) + "/shop";
        let run = query(&url, "select 1", json!({}), &["$.rows exists"]);
        run.assert_code(3).assert_has("cannot reach the database").assert_lacks("s3cret-Pw");
        assert_eq!(run.json()["cases"][0]["diagnosis"]["category"], "environment");
    }
}

#[test]
#[ignore = "needs scripts/test-services"]
fn giteas_own_file_is_read_while_it_runs_and_cannot_be_written() {
    let url = format!("sqlite://{}", Services::load().gitea_db.display());
    let sql = "select name, is_admin from user where lower_name = :name";
    query(&url, sql, json!({"name": "bob"}), &[r#"$.rows[0].name == "bob""#, "$.rows[0].is_admin == 0"]).assert_code(0);
    assert_refused(&url, "update user set full_name = full_name where id = 0", "read-only");
}

#[test]
#[ignore = "needs scripts/test-services"]
fn postgres_keeps_every_type_exact_and_refuses_writes() {
    let url = Services::load().postgres_url;
    assert_binds_and_limits(&url);
    let sql = "select :n + 0.10 as n, :id::uuid as id, date '2026-01-05' as day, :doc::jsonb as doc, array[1, 2] as list, \
               timestamptz '2026-01-05 17:30:00+08' as at, 'abc'::char(3) = :code as same where 2 = any(:ids) and 7 = :seven";
    let id = "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11";
    let with = json!({"n": exact("12345678901234567890.01"), "id": id, "doc": {"a": 1}, "code": "abc", "ids": [1, 2], "seven": "7"});
    let row = json!({
        "n": exact("12345678901234567890.11"), "id": id, "day": "2026-01-05", "doc": {"a": 1}, "list": [1, 2],
        "at": "2026-01-05T09:30:00+00:00", "same": true,
    });
    query(&url, sql, with, &[&format!("$.rows[0] == {row}")]).assert_code(0);
    query(&url, "show transaction_read_only", json!({}), &[r#"$.rows[0].* == "on""#]).assert_code(0);
    assert_refused(&url, "create table refused (a int)", "read-only");
    assert_refused(&url, "do $$ begin create table refused (a int); end $$", "read-only");
    assert_stopped(&url, "select pg_sleep(60)");
}

/// Runs statements that write, with MariaDB's client, which speaks to MySQL too.
fn administer(url: &str, sql: &str) {
    let (account, place) = url.trim_start_matches("mysql://").split_once('@').unwrap();
    let ((user, password), (_, port)) = (account.split_once(':').unwrap(), place.split_once(':').unwrap());
    let mut client = Command::new("mariadb");
    client.args(["-h127.0.0.1", "-P", port.trim_end_matches("/tests"), "-u", user, "tests", "-e", sql]);
    assert!(client.env("MYSQL_PWD", password).status().unwrap().success());
}

fn assert_spreads_lists(url: &str) {
    let count = |condition: &str, ids: Value, expected: usize| {
        let table = "select 1 as id, 'a' as name union all select 2, 'b' union all select 3, 'c,''d'";
        let sql = format!("select count(*) as n from ({table}) t where {condition}");
        query(url, &sql, json!({"ids": ids}), &[&format!("$.rows[0].n == {expected}")])
    };
    count("id in (:ids)", json!([1, 3]), 0).assert_code(1);
    count("id IN ( /* all */ :ids ) and id in :ids", json!([1, 3, 9]), 2).assert_code(0);
    count("name not in ('a', :ids)", json!(["c,'d", "') or 1=1 --"]), 1).assert_code(0);
    count(":ids is null or id in (:ids)", json!([2]), 1).assert_code(0);
    count("id in (:ids)", json!(2), 1).assert_code(0);
    count("id in (:ids)", json!([]), 0).assert_code(3).assert_has("`:ids` is an empty list");
    count("name in (:ids)", json!([{"id": 1}]), 0).assert_code(3).assert_has("plain values");
    count("name = :ids", json!(["a"]), 0).assert_code(3).assert_has("write `in (:ids)`");
}

#[test]
fn sqlite_takes_a_list_item_by_item_and_as_json_where_that_is_meant() {
    let (_sandbox, url) = empty_sqlite();
    assert_spreads_lists(&url);
    let sql = "select 2 in (select value from json_each(:ids)) as found";
    query(&url, sql, json!({"ids": [1, 2]}), &["$.rows[0].found == 1"]).assert_code(0);
}

#[test]
#[ignore = "needs scripts/test-services"]
fn every_server_takes_a_list_item_by_item() {
    let services = Services::load();
    for url in [services.mysql_url, services.mariadb_url, services.postgres_url] {
        assert_spreads_lists(&url);
    }
}

#[test]
#[ignore = "needs scripts/test-services"]
fn mysqls_default_log_in_works_without_tls() {
    let url = Services::load().mysql_url;
    // A new account, since the server asks less of one that has logged in before.
    administer(
        &url,
        "drop user if exists plain; create user plain identified by 'n0-tls-Here'; grant select on tests.* to plain",
    );
    let plain = format!("mysql://plain:n0-tls-Here@{}?ssl-mode=disabled", url.split_once('@').unwrap().1);
    let run = query(&plain, "show session status like 'Ssl_cipher'", json!({}), &[r#"$.rows[0].Value == """#]);
    administer(&url, "drop user plain");
    run.assert_code(0);
}

#[test]
#[ignore = "needs scripts/test-services"]
fn mysql_and_mariadb_keep_the_servers_clock_and_give_timestamps_in_utc() {
    let services = Services::load();
    for url in [services.mysql_url, services.mariadb_url] {
        let table = "drop table if exists clock; create table clock (id int, stamp timestamp(3) null, written datetime); \
                     insert into clock values (1, '2026-01-05 09:30:00.5', now()), (2, '2026-07-05 09:30', now()), (3, null, now())";
        administer(&url, table);
        let stamps =
            json!([{"stamp": "2026-01-05T14:30:00.5+00:00"}, {"stamp": "2026-07-05T13:30:00+00:00"}, {"stamp": null}]);
        let recent = "select stamp from clock where written > now() - interval 2 hour order by id";
        query(&url, recent, json!({}), &[&format!("$.rows == {stamps}")]).assert_code(0);
        let sql = "select stamp from clock where stamp = '2026-07-05 21:30'";
        let expect = format!("$.rows[0] == {}", stamps[1]);
        query(&format!("{url}?timezone=+08:00"), sql, json!({}), &[&expect]).assert_code(0);
    }
}

#[test]
#[ignore = "needs scripts/test-services"]
fn mariadb_keeps_every_type_exact_and_refuses_writes() {
    assert_exact_and_read_only(Services::load().mariadb_url, "uuid");
}

#[test]
#[ignore = "needs scripts/test-services"]
fn mysql_keeps_every_type_exact_and_refuses_writes() {
    assert_exact_and_read_only(Services::load().mysql_url, "char(36)");
}

fn assert_exact_and_read_only(url: String, uuid: &str) {
    assert_binds_and_limits(&url);
    let table = format!(
        "drop table if exists typed; create table typed (n decimal(30, 2), big bigint unsigned, day date, at datetime(3), \
         span time, doc json, id {uuid}, f float, y year, z decimal(5, 2) zerofill, up tinyint(1) unsigned, \
         down tinyint(1), padded tinyint(1) zerofill, bits bit(8)); insert into typed values (12345678901234567890.11, \
         18446744073709551615, '2026-01-05', '2026-01-05 09:30:00.120', '-01:02:03', '{{\"a\": 1}}', \
         'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11', 0.1, 2026, 0.5, 200, -56, 200, 200)"
    );
    administer(&url, &table);

    for write in ["delete from typed", "drop table typed", "create table refused (a int)"] {
        assert_refused(&url, write, "read-only");
    }
    let row = json!({
        "n": exact("12345678901234567890.11"), "big": u64::MAX, "day": "2026-01-05", "at": "2026-01-05T09:30:00.12",
        "span": "-01:02:03", "doc": {"a": 1}, "id": "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11", "f": 0.1, "y": 2026, "z": 0.5,
        "up": 200, "down": -56, "padded": 200, "bits": 200,
    });
    let find = |n, check: &str| query(&url, "select * from typed where n = :n", json!({"n": exact(n)}), &[check]);
    find("12345678901234567890.11", &format!("$.rows[0] == {row}")).assert_code(0);
    find("12345678901234567890.12", "count($.rows) == 0").assert_code(0);
    assert_stopped(&url, "select sleep(60)");
}
