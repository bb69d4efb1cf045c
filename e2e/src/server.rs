//! An HTTP/1.1 server whose answers a test writes. It is built on bare sockets so that it can break the protocol.

use std::io::{BufReader, BufWriter};
use std::net::{Ipv4Addr, SocketAddr, TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};

use tokio::net::TcpSocket;

use crate::{Reply, Request, wait_until};

/// A server on a free port, with a thread for each connection, stopped when dropped.
pub struct Server {
    address: SocketAddr,
    url: String,
    shared: Arc<Shared>,
    acceptor: Option<JoinHandle<()>>,
}

struct Shared {
    handler: Box<dyn Fn(&Request) -> Reply + Send + Sync>,
    requests: Mutex<Vec<Request>>,
    connections: AtomicUsize,
    stopped: AtomicBool,
}

impl Server {
    /// The handler may run on several threads at once; keep its state in a `Mutex` or an atomic.
    pub fn start(handler: impl Fn(&Request) -> Reply + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).expect("a free port");
        let address = listener.local_addr().expect("a bound socket");
        let shared = Arc::new(Shared {
            handler: Box::new(handler),
            requests: Mutex::default(),
            connections: AtomicUsize::new(0),
            stopped: AtomicBool::new(false),
        });
        let state = Arc::clone(&shared);
        let acceptor = thread::spawn(move || {
            for stream in listener.incoming().take_while(|_| !state.stopped.load(SeqCst)).flatten() {
                state.connections.fetch_add(1, SeqCst);
                let state = Arc::clone(&state);
                thread::spawn(move || state.converse(&stream));
            }
        });
        Self { address, url: format!("http://{address}"), shared, acceptor: Some(acceptor) }
    }

    /// Gives these replies in order, whatever is asked, and the last one from then on.
    pub fn replies(replies: impl IntoIterator<Item = Reply>) -> Self {
        let replies: Vec<Reply> = replies.into_iter().collect();
        let last = replies.len().checked_sub(1).expect("at least one reply");
        let served = AtomicUsize::new(0);
        Self::start(move |_| replies[served.fetch_add(1, SeqCst).min(last)].clone())
    }

    /// Such as `http://127.0.0.1:40123`.
    pub fn url(&self) -> &str {
        &self.url
    }

    pub fn port(&self) -> u16 {
        self.address.port()
    }

    /// The requests so far, in order of arrival, which among the cases of a suite is any order. One is recorded before
    /// it is answered.
    pub fn requests(&self) -> Vec<Request> {
        self.shared.requests.lock().unwrap().clone()
    }

    /// The same, each as `GET /orders?page=2`.
    pub fn lines(&self) -> Vec<String> {
        self.requests().iter().map(Request::line).collect()
    }

    #[track_caller]
    pub fn wait_for_requests(&self, count: usize) {
        wait_until(&format!("{count} requests arrive"), || self.shared.requests.lock().unwrap().len() >= count);
    }

    /// How many connections were opened to it.
    pub fn connections(&self) -> usize {
        self.shared.connections.load(SeqCst)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.shared.stopped.store(true, SeqCst);
        // Only a connection wakes the accepting thread.
        if let (Ok(_), Some(acceptor)) = (TcpStream::connect(self.address), self.acceptor.take()) {
            acceptor.join().ok();
        }
    }
}

impl Shared {
    fn converse(&self, stream: &TcpStream) {
        stream.set_nodelay(true).ok();
        let (mut reader, mut writer) = (BufReader::new(stream), BufWriter::new(stream));
        while let Some(request) = Request::read(&mut reader).filter(|_| !self.stopped.load(SeqCst)) {
            self.requests.lock().unwrap().push(request.clone());
            let reusable = (self.handler)(&request).send(&mut writer, request.method == "HEAD").unwrap_or(false);
            if !reusable || request.header("connection") == Some("close") {
                break;
            }
        }
    }
}

/// A port that refuses connections. It stays reserved, so no other test's server can turn up on it.
pub struct ClosedPort {
    url: String,
    _socket: TcpSocket,
}

impl ClosedPort {
    pub fn reserve() -> Self {
        let socket = TcpSocket::new_v4().expect("a socket");
        socket.bind((Ipv4Addr::LOCALHOST, 0).into()).expect("a free port");
        Self { url: format!("http://{}", socket.local_addr().expect("a bound socket")), _socket: socket }
    }

    pub fn url(&self) -> &str {
        &self.url
    }
}
