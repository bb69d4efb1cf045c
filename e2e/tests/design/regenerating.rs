//! Generating again in a folder that release 79e9c2a made.

use e2e::{Sandbox, json, repo_dir};

#[test]
fn every_edited_file_of_an_earlier_release_is_kept_and_still_read() {
    let sandbox = Sandbox::copy_of(repo_dir().join("e2e/tests/stored_files/79e9c2a-generated"));
    let edited = ["gen/add-note.yaml", "gen/old-ping.yaml", "gen/mine.yaml"];
    for file in edited {
        let before = if sandbox.exists(file) { sandbox.read(file) } else { sandbox.read(edited[0]) };
        sandbox.write(file, format!("# Checked by hand.\n{before}"));
    }
    let texts = edited.map(|file| sandbox.read(file));
    sandbox.write("api.json", sandbox.read("api.json").replace("oldPing", "ping").replace("oldPong", "pong"));

    let files = sandbox.run(["generate", "--out", "gen", "--format", "json"]).assert_code(0).json()["files"].clone();
    assert_eq!(
        (&files["kept"], &files["removed"]),
        (&json!(["add-note.yaml", "old-ping.yaml"]), &json!(["old-pong.yaml"]))
    );
    assert_eq!(files["updated"], json!(["get-note.yaml", "delete-note.yaml"]));
    sandbox.run(["generate", "--out", "gen"]).assert_code(0);
    assert_eq!(edited.map(|file| sandbox.read(file)), texts);
    let server = e2e::Server::start(|_| e2e::Reply::status(200));
    sandbox.run(["test", "gen/old-ping.yaml", "--base-url", server.url()]).assert_code(0);
}
