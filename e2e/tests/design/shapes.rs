//! APIs that are not laid out as `/things/{id}`.

use e2e::{Reply, Request, Value, json};

use crate::store::{Records, Store, body, content, generate, key, named, object, project, things, with_id};

const PROJECT: &str = "envelope = { ok = '$.code == 0', expired = '$.code == 401' }\nenv.test.identity = 'ann'\n\
                       identity.ann.headers.token = 'ann-token'\nidentity.ben.headers.token = 'ben-token'";

/// Add, get, page, edit and remove, at these paths and with these summaries.
fn bins(routes: [(&str, &str); 5]) -> Value {
    let (id, name) = (json!({"type": "integer"}), json!({"type": "string"}));
    let bin = object(&[], &json!({"binId": id, "name": name, "userId": {"type": "string"}}));
    let answer = |data: &Value| json!({"200": content(&object(&[], &json!({"code": id, "data": data})))});
    let post = |sent: Value, data: &Value| ("post", json!({"requestBody": content(&sent), "responses": answer(data)}));
    let by_id = json!([{"name": "binId", "in": "query", "required": true, "schema": id}]);
    let operations = [
        post(object(&["name"], &json!({"name": name})), &bin),
        ("get", json!({"parameters": by_id, "responses": answer(&bin)})),
        post(object(&[], &json!({})), &object(&[], &json!({"list": {"type": "array", "items": bin}}))),
        post(object(&["binId", "name"], &json!({"binId": id, "name": name})), &json!({})),
        post(object(&["ids"], &json!({"ids": {"type": "array", "items": id}})), &json!({})),
    ];
    let operation = |((path, summary), (method, mut operation)): ((&str, &str), (&str, Value))| {
        (operation["summary"], operation["security"]) = (summary.into(), json!([{"token": []}]));
        (path.to_owned(), json!({method: operation}))
    };
    routes.into_iter().zip(operations).map(operation).collect()
}

/// Answers everything with 200.
fn bin_service(routes: [(&'static str, &str); 5], checks_owner: bool) -> Store {
    let (paths, next) = (routes.map(|(path, _)| path), std::sync::atomic::AtomicU64::new(2));
    let act = move |request: &Request, records: &mut Records| -> Result<Value, u16> {
        let user =
            request.header("token").and_then(|token| token.strip_suffix("-token")).filter(|user| user.len() == 3);
        let (user, sent) = (user.ok_or(401u16)?, body(request));
        let name = || sent["name"].as_str().ok_or(400u16);
        let id = request
            .param("binId")
            .map(str::to_owned)
            .unwrap_or_else(|| key(sent["ids"].get(0).unwrap_or(&sent["binId"])));
        let own = records.get(&id).filter(|bin| !checks_owner || bin["userId"] == user).cloned().ok_or(404u16);
        match paths.iter().position(|path| *path == request.path).unwrap() {
            0 => {
                let id = next.fetch_add(1, std::sync::atomic::Ordering::Relaxed);
                let bin = json!({"binId": id, "name": name()?, "userId": user});
                Ok(records.entry(id.to_string()).or_insert(bin).clone())
            }
            1 => own,
            2 if sent.is_object() => {
                Ok(json!({"list": records.values().filter(|bin| bin["userId"] == user).collect::<Vec<_>>()}))
            }
            3 => own.and(name()).map(|name| records.get_mut(&id).unwrap()["name"] = name.into()).map(Value::from),
            4 => own.map(|_| records.remove(&id).is_some().into()),
            _ => Err(400),
        }
    };
    Store::start(&[json!({"id": 1, "binId": 1, "name": "theirs", "userId": "ann"})], move |request, records| {
        let answer =
            act(request, records).map_or_else(|code| json!({"code": code}), |data| json!({"code": 0, "data": data}));
        Some(Reply::json(200, answer))
    })
}

const BY_VERB: [(&str, &str); 5] =
    [("/api/bin/add", ""), ("/api/bin/get", ""), ("/api/bin/page", ""), ("/api/bin/edit", ""), ("/api/bin/remove", "")];

#[test]
fn things_are_recognised_by_verbs_in_paths_and_in_summaries() {
    let in_one_word = ["/addBin", "/getBinById", "/listBins", "/updateBin", "/batchDeleteBins"].map(|path| (path, ""));
    let in_chinese = [
        ("/bin/xz", "新增垃圾桶"),
        ("/bin/xq", "垃圾桶详情"),
        ("/bin/list", "垃圾桶列表"),
        ("/bin/xg", "修改垃圾桶"),
        ("/bin/sc", "批量删除垃圾桶"),
    ];
    for routes in [BY_VERB, in_one_word, in_chinese] {
        let store = bin_service(routes, true);
        let run = generate(&project(&bins(routes), PROJECT), &store.server);
        let passed = named(run.assert_code(0), "pass");
        assert_eq!(passed.iter().filter(|name| name.ends_with("succeeds")).count(), 5, "{routes:?} {passed:?}");
        store.assert_as_it_was();
    }
}

#[test]
fn a_dead_token_passes_nothing_but_the_cases_about_credentials() {
    let sandbox = project(&bins(BY_VERB), &PROJECT.replace("ann-token", "expired-token"));
    let run = generate(&sandbox, &bin_service(BY_VERB, true).server);
    assert!(named(run.assert_code(1), "fail").contains(&"POST /api/bin/add succeeds".to_owned()));
    assert!(named(&run, "pass").iter().all(|name| name.ends_with("credentials")), "{:?}", named(&run, "pass"));
}

#[test]
fn what_a_users_list_hides_must_not_be_theirs_by_id() {
    let store = bin_service(BY_VERB, false);
    let failed = named(&generate(&project(&bins(BY_VERB), PROJECT), &store.server), "fail");
    assert!(failed.len() == 3 && failed.iter().all(|name| name.contains("refuses ben")), "{failed:?}");
    store.assert_as_it_was();
}

#[test]
fn a_link_gives_the_id_of_the_new_thing_and_never_that_of_its_owner() {
    let thing = object(&["name"], &json!({"name": {"type": "string"}}));
    let shown =
        object(&[], &json!({"name": {"type": "string"}, "ref": {"type": "integer"}, "ownerId": {"type": "integer"}}));
    let mut paths = things(&thing, &with_id(&shown));
    paths["/users/{id}"] = json!({"delete": {"operationId": "expel"}});
    let created = &mut paths["/things"]["post"]["responses"]["201"];
    *created = content(&shown);
    created["links"] = json!({
        "own": {"operationRef": "#/paths/~1things~1{id}/delete", "parameters": {"id": "$response.body#/ref"}},
        "owner": {"operationId": "expel", "parameters": {"id": "$response.body#/ownerId"}},
    });
    let sandbox = project(&paths, "");
    sandbox.run(["generate", "--out", "gen"]).assert_code(0);
    assert!(sandbox.read("gen/put-things-id.yaml").contains("new_thing: $.ref"));
    assert!(!sandbox.exists("gen/expel.yaml"));
}

#[test]
fn a_flow_supplies_what_the_spec_cannot_create() {
    let thing = object(&["name"], &json!({"name": {"type": "string"}}));
    let mut paths = things(&thing, &with_id(&thing));
    paths.as_object_mut().unwrap().remove("/things");
    let flow =
        "flow: stocked\nsteps:\n  - request: POST /things\n    json: { name: a }\n    capture: { thing_id: $.id }\n";
    for (cleanup, may_change) in [("    cleanup: DELETE /things/${thing_id}\n", true), ("", false)] {
        let (sandbox, store) = (project(&paths, ""), Store::start(&[], |_, _| None));
        sandbox.write("flows/stocked.yaml", format!("{flow}{cleanup}"));
        let passed = named(&generate(&sandbox, &store.server), "pass");
        assert!(passed.contains(&"GET /things/{id} succeeds".to_owned()), "{passed:?}");
        assert_eq!(passed.contains(&"PUT /things/{id} succeeds".to_owned()), may_change);
    }
}

#[test]
fn a_save_or_update_with_a_bare_id_is_found_in_the_list_and_deleted_in_a_batch() {
    let thing = object(&["name"], &json!({"id": {"type": "integer"}, "name": {"type": "string"}}));
    let wrapped = |data: Value| json!({"200": content(&object(&[], &json!({"data": data})))});
    let array = |items: &Value| json!({"type": "array", "items": items});
    let number = json!({"type": "integer"});
    let paths = json!({
        "/dept/saveOrUpdate": {"post": {"requestBody": content(&thing), "responses": wrapped(number.clone())}},
        "/dept/list": {"get": {"responses": wrapped(array(&thing))}},
        "/dept/batchDelete": {"post": {"requestBody": content(&array(&number)), "responses": wrapped(json!({}))}},
    });
    // One service answers with the new id, and the other with a count of rows.
    for counts in [false, true] {
        let next = std::sync::atomic::AtomicU64::new(10);
        let store = Store::start(&[json!({"id": 1, "name": "theirs"})], move |request, records| {
            let sent = body(request);
            let data = match (request.path.as_str(), sent.as_array()) {
                ("/dept/list", _) => records.values().cloned().collect(),
                ("/dept/batchDelete", Some(ids)) => {
                    ids.iter().filter_map(|id| records.remove(&id.to_string())).count().into()
                }
                ("/dept/saveOrUpdate", None) if sent["name"].as_str().is_some_and(|name| name.len() > 5) => {
                    let id = next.fetch_add(1, std::sync::atomic::Ordering::Relaxed);
                    if !counts {
                        records.insert(id.to_string(), json!({"id": id, "name": sent["name"]}));
                    }
                    json!(if counts { 1 } else { id })
                }
                _ => return Some(Reply::status(400)),
            };
            Some(Reply::json(200, json!({"data": data})))
        });
        let run = generate(&project(&paths, ""), &store.server);
        assert_eq!(named(&run, "pass").contains(&"POST /dept/batchDelete succeeds".to_owned()), !counts, "{run}");
        store.assert_as_it_was();
    }
}
