//! Listening, serving connections, and stopping.

use std::convert::Infallible;
use std::io;
use std::net::{Ipv4Addr, SocketAddr};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use hyper_util::server::graceful::GracefulShutdown;
use tokio::net::TcpListener;
use tokio::sync::oneshot;
use tokio::task::{JoinHandle, JoinSet};

use crate::Error;
use crate::app::App;
use crate::enveloped::Service;

/// Long enough for the slowest answer to go out.
const GRACE: Duration = Duration::from_secs(5);

/// How to run the mock. The default is a healthy, silent mock on a free port.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// The port on 127.0.0.1; 0 picks a free one.
    pub port: u16,
    /// Whether each request is logged through `tracing`.
    pub log_requests: bool,
    /// A file to append the service's own log to, as JSON lines.
    pub log_file: Option<PathBuf>,
    /// The names of the seeded bugs to switch on.
    pub bugs: Vec<String>,
    /// Moves log-in to this port (0 picks a free one), and makes every answer a 200 with `{code, msg, data}`.
    pub login_port: Option<u16>,
}

/// A running mock. Dropping it stops it too, without waiting.
#[derive(Debug)]
pub struct Mock {
    shop: Port,
    login: Option<Port>,
}

#[derive(Debug)]
struct Port {
    address: SocketAddr,
    stop: oneshot::Sender<()>,
    task: JoinHandle<()>,
}

impl Mock {
    /// Starts serving on the current Tokio runtime. Connections are accepted as soon as this returns.
    pub async fn start(options: Options) -> Result<Self, Error> {
        let app = Arc::new(App::new(&options)?);
        let shop = Port::open(options.port, &app, options.login_port.map(|_| Service::Shop)).await?;
        let login = match options.login_port {
            Some(port) => Some(Port::open(port, &app, Some(Service::Users)).await?),
            None => None,
        };
        Ok(Self { shop, login })
    }

    /// The base URL, such as `http://127.0.0.1:8000`.
    pub fn url(&self) -> String {
        format!("http://{}", self.shop.address)
    }

    /// The base URL of the log-in service, if [`Options::login_port`] was set.
    pub fn login_url(&self) -> Option<String> {
        self.login.as_ref().map(|port| format!("http://{}", port.address))
    }

    /// Stops accepting connections, and gives requests in progress five seconds to finish.
    pub async fn shutdown(self) {
        for port in self.login.into_iter().chain([self.shop]) {
            drop(port.stop);
            if let Err(error) = port.task.await {
                tracing::error!("the server ended abnormally: {error}");
            }
        }
    }
}

impl Port {
    async fn open(port: u16, app: &Arc<App>, service: Option<Service>) -> Result<Self, Error> {
        let refused = |cause: io::Error| match cause.kind() {
            io::ErrorKind::AddrInUse => Error::PortTaken(port),
            _ => Error::Listen { port, cause },
        };
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await.map_err(refused)?;
        let address = listener.local_addr().map_err(refused)?;
        let (stop, stopped) = oneshot::channel();
        Ok(Self { address, stop, task: tokio::spawn(serve(listener, Arc::clone(app), service, stopped)) })
    }
}

async fn serve(listener: TcpListener, app: Arc<App>, role: Option<Service>, mut stopped: oneshot::Receiver<()>) {
    let graceful = GracefulShutdown::new();
    let mut connections = JoinSet::new();
    loop {
        let accepted = tokio::select! {
            accepted = listener.accept() => accepted,
            Some(_) = connections.join_next() => continue,
            _ = &mut stopped => break,
        };
        match accepted.and_then(|(stream, _)| stream.set_nodelay(true).map(|()| stream)) {
            Ok(stream) => {
                let app = Arc::clone(&app);
                let service = service_fn(move |request| {
                    let app = Arc::clone(&app);
                    async move { Ok::<_, Infallible>(app.handle(request, role).await) }
                });
                // The bodies are small, so copying one beside its head is cheaper than a vectored write.
                let connection = http1::Builder::new().writev(false).serve_connection(TokioIo::new(stream), service);
                connections.spawn(graceful.watch(connection));
            }
            Err(error) => {
                // Usually there are no file descriptors left, and trying again at once would spin.
                tracing::warn!("cannot accept a connection: {error}");
                tokio::time::sleep(Duration::from_millis(50)).await;
            }
        }
    }
    drop(listener);
    if tokio::time::timeout(GRACE, graceful.shutdown()).await.is_err() {
        tracing::warn!("closing {} connections that did not finish", connections.len());
    }
}
