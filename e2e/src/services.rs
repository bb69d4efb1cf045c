//! The real software that `scripts/test-services` runs.

use std::path::PathBuf;

/// Where the services are and how to log in. A test that needs them is `#[ignore = "needs scripts/test-services"]`.
///
/// All tests share them, so a test names what it creates uniquely and removes it. The binary inherits the variables
/// behind these fields (`GITEA_URL` and so on), so a project file can say `${env.GITEA_TOKEN}`.
pub struct Services {
    pub gitea_url: String,
    /// The administrator's token, with every scope.
    pub gitea_token: String,
    pub gitea_admin: String,
    pub gitea_admin_password: String,
    /// The password of the plain user `bob`.
    pub gitea_bob_password: String,
    /// Gitea's SQLite file.
    pub gitea_db: PathBuf,
    pub meili_url: String,
    pub meili_key: String,
    /// The database `tests`, as a user who may do anything.
    pub postgres_url: String,
    /// The same in MariaDB.
    pub mariadb_url: String,
    /// The same in MySQL. Both run in the time zone of New York.
    pub mysql_url: String,
    /// A Python that has pytest, LangGraph, Schemathesis and the MCP client. Their commands lie beside it.
    pub python: PathBuf,
}

impl Services {
    pub fn load() -> Self {
        let var = |name: &str| {
            std::env::var(name).unwrap_or_else(|_| panic!("{name} is not set: eval \"$(scripts/test-services start)\""))
        };
        Self {
            gitea_url: var("GITEA_URL"),
            gitea_token: var("GITEA_TOKEN"),
            gitea_admin: var("GITEA_ADMIN"),
            gitea_admin_password: var("GITEA_ADMIN_PASSWORD"),
            gitea_bob_password: var("GITEA_BOB_PASSWORD"),
            gitea_db: var("GITEA_DB").into(),
            meili_url: var("MEILI_URL"),
            meili_key: var("MEILI_KEY"),
            postgres_url: var("POSTGRES_URL"),
            mariadb_url: var("MARIADB_URL"),
            mysql_url: var("MYSQL_URL"),
            python: var("SERVICES_PYTHON").into(),
        }
    }
}
