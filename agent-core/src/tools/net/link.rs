//! One open connection.

use std::pin::Pin;
use std::task::{Context, Poll, Waker};

use bytes::Bytes;
use http_body_util::Full;
use hyper::body::Incoming;
use hyper::client::conn::{TrySendError, http1, http2};
use hyper::{Request, Response};
use hyper_util::rt::{TokioExecutor, TokioIo};
use tokio::io::{AsyncRead, AsyncWrite};

type Http1Connection = http1::Connection<TokioIo<Box<dyn Stream>>, Body>;

pub(super) type Body = Full<Bytes>;

pub(super) trait Stream: AsyncRead + AsyncWrite + Unpin + Send {}

impl<T: AsyncRead + AsyncWrite + Unpin + Send> Stream for T {}

pub(super) enum Link {
    /// For one request at a time, whose own task does the reading and writing.
    Http1 {
        sender: http1::SendRequest<Body>,
        /// `None` once it has closed.
        connection: Option<Box<Http1Connection>>,
    },
    /// For many at once. It has a task to itself.
    Http2(http2::SendRequest<Body>),
}

impl Link {
    pub(super) async fn http1(stream: Box<dyn Stream>) -> hyper::Result<Self> {
        let (sender, connection) = http1::handshake(TokioIo::new(stream)).await?;
        Ok(Self::Http1 { sender, connection: Some(Box::new(connection)) })
    }

    pub(super) async fn http2(stream: Box<dyn Stream>) -> hyper::Result<Self> {
        let (sender, connection) = http2::handshake(TokioExecutor::new(), TokioIo::new(stream)).await?;
        tokio::spawn(connection);
        Ok(Self::Http2(sender))
    }

    /// The same connection for another request, if it can take several at once.
    pub(super) fn share(&self) -> Option<Self> {
        match self {
            Self::Http1 { .. } => None,
            Self::Http2(sender) => Some(Self::Http2(sender.clone())),
        }
    }

    /// Whether it can take a request, so far as is known.
    pub(super) fn is_usable(&mut self) -> bool {
        self.work(&mut Context::from_waker(Waker::noop()));
        match self {
            Self::Http1 { sender, .. } => sender.is_ready(),
            Self::Http2(sender) => sender.is_ready(),
        }
    }

    /// The error gives the request back if none of it was written.
    pub(super) async fn send(
        &mut self,
        request: Request<Body>,
    ) -> Result<Response<Incoming>, TrySendError<Request<Body>>> {
        match self {
            Self::Http1 { sender, .. } => {
                let mut response = std::pin::pin!(sender.try_send_request(request));
                self.wait_for(|context| response.as_mut().poll(context)).await
            }
            Self::Http2(sender) => sender.try_send_request(request).await,
        }
    }

    /// Keeps the connection going until `poll`, which waits for something to come over it, is ready.
    pub(super) async fn wait_for<T>(&mut self, mut poll: impl FnMut(&mut Context<'_>) -> Poll<T>) -> T {
        std::future::poll_fn(|context| {
            // With our own waker there, the connection would wake this task, which is running, for a second turn.
            if let Poll::Ready(ready) = poll(&mut Context::from_waker(Waker::noop())) {
                return Poll::Ready(ready);
            }
            self.work(context);
            poll(context)
        })
        .await
    }

    /// A failure of the connection reaches whoever waits for the response or its body.
    fn work(&mut self, context: &mut Context<'_>) {
        if let Self::Http1 { connection, .. } = self {
            connection.take_if(|connection| Pin::new(&mut **connection).poll(context).is_ready());
        }
    }
}
