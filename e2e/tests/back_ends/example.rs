//! `docs/examples/services`, against the mock with business codes.

use e2e::{Fetch, Mock, Sandbox, json, repo_dir};

fn example(mock: &Mock) -> Sandbox {
    let sandbox = Sandbox::copy_of(repo_dir().join("docs/examples/services"));
    sandbox.write(".env", sandbox.read(".env.example"));
    let project = sandbox.read("test-agent.toml").replace("http://127.0.0.1:8000", mock.url());
    sandbox.write("test-agent.toml", project.replace("http://127.0.0.1:8001", &mock.login_url()));
    sandbox
}

#[test]
fn the_example_passes_and_doctor_reaches_each_service() {
    let mock = Mock::builder().envelope().start();
    let sandbox = example(&mock);
    let report = sandbox.run(["test", "--format", "json"]).assert_code(0).json();
    assert_eq!((report["cases"].as_array().unwrap().len(), &report["warnings"]), (6, &json!([])));
    sandbox.run(["doctor"]).assert_code(0).assert_stdout_has(&format!("{} answers", mock.login_url()));
    sandbox.run(["operations"]).assert_code(0).assert_stdout_has("[users] POST");

    sandbox.write(".env", "ALICE_PASSWORD=not-hers\nAPP_KEY=not-the-key\n");
    let run = sandbox.run(["test"]);
    run.assert_code(3).assert_stdout_has("Wrong user name or password").assert_stdout_has("The signature is wrong");
}

#[test]
fn with_the_switch_each_port_has_its_own_routes_and_answers_200() {
    let (mock, plain) = (Mock::builder().envelope().start(), Mock::start());
    let send = |method, base: &str, path: &str| Fetch::new(method, format!("{base}{path}")).send();
    let missing = send("GET", mock.url(), "/api/orders/NOT_FOUND");
    assert_eq!((missing.status, missing.json()), (200, json!({"code": 40400, "msg": "Order not found", "data": null})));
    assert_eq!(send("GET", mock.url(), "/api/orders/SERVER_ERROR").json()["code"], 50000);
    assert_eq!(send("GET", mock.url(), "/api/orders/ORDER1001").json()["data"]["status"], "paid");
    assert_eq!(send("POST", mock.url(), "/api/login").status, 404);
    assert_eq!(send("GET", &mock.login_url(), "/api/catalog").status, 404);
    assert_eq!(send("POST", plain.url(), "/open/orders/query").status, 404);
}
