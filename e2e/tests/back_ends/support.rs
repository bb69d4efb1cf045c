//! A project of two services that a test serves itself.

use e2e::{Output, Reply, Request, Sandbox, Server, Value, json};

pub(crate) fn ok() -> Reply {
    Reply::json(200, json!({"ok": true}))
}

pub(crate) struct BackEnd {
    pub(crate) shop: Server,
    pub(crate) users: Server,
    pub(crate) sandbox: Sandbox,
}

impl BackEnd {
    pub(crate) fn new(
        shop: impl Fn(&Request) -> Reply + Send + Sync + 'static,
        users: impl Fn(&Request) -> Reply + Send + Sync + 'static,
        settings: &str,
    ) -> Self {
        let back_end = Self { shop: Server::start(shop), users: Server::start(users), sandbox: Sandbox::new() };
        back_end.configure(settings);
        back_end
    }

    pub(crate) fn plain(settings: &str) -> Self {
        Self::new(|_| ok(), |_| ok(), settings)
    }

    /// `settings` continue the environment's table, and may open others. The `users` service has the base path `/u`.
    pub(crate) fn configure(&self, settings: &str) {
        let (shop, users) = (self.shop.url(), self.users.url());
        let environment = format!("[env.test]\nbase_url = '{shop}'\nservices = {{ users = '{users}/u' }}");
        self.sandbox.write("test-agent.toml", format!("default_env = 'test'\n{environment}\n{settings}\n"));
    }

    /// Runs one case, whose first step is on line 3.
    pub(crate) fn run(&self, steps: &str) -> Output {
        self.sandbox.write("cases/a.yaml", format!("name: a\nsteps:\n{steps}"));
        self.sandbox.run(["test", "cases", "--format", "json"])
    }

    /// Two specs that share the path `/things`, the id `make` and the name of a schema, which differs between them.
    pub(crate) fn add_specs(&self) {
        for (file, kind, own) in [("shop.json", "integer", "/stock"), ("users.json", "string", "/me")] {
            let content = json!({"application/json": {"schema": {"$ref": "#/components/schemas/Thing"}}});
            let answers = json!({"200": {"description": "A thing", "content": content}});
            let paths = json!({
                own: {"get": {"responses": answers}},
                "/things": {"post": {"operationId": "make", "responses": {"201": answers["200"]}}},
                "/things/{id}": {"get": {"responses": answers}, "delete": {"responses": {"204": {"description": "Gone"}}}},
            });
            let thing = json!({"type": "object", "required": ["id"], "properties": {"id": {"type": kind}}});
            let spec = json!({"openapi": "3.0.0", "paths": paths, "components": {"schemas": {"Thing": thing}}});
            self.sandbox.write(file, spec.to_string());
        }
        let project = self.sandbox.read("test-agent.toml");
        let users = "[service.users]\nspec = 'users.json'\nabout = 'Who is who'";
        self.sandbox.write("test-agent.toml", format!("spec = 'shop.json'\n{project}\n{users}\n"));
    }

    #[track_caller]
    pub(crate) fn assert_nothing_sent(&self) {
        assert_eq!((self.shop.lines(), self.users.lines()), (vec![], vec![]));
    }
}

pub(crate) fn step(run: &Output, index: usize) -> Value {
    run.json()["cases"][0]["steps"][index].clone()
}

#[track_caller]
pub(crate) fn assert_error(run: &Output, index: usize, words: &str) {
    let error = &step(run.assert_code(3), index)["error"];
    assert!(error["message"].as_str().is_some_and(|message| message.contains(words)), "{words} is not in {error}");
}
