//! Work for two real dependencies: mio, which uses `log`, and h2, which uses `tracing`.

/// Makes mio log two records, at the level `trace`.
pub fn poll_a_socket() {
    let poll = mio::Poll::new().unwrap();
    let mut socket = mio::net::UdpSocket::bind(([127, 0, 0, 1], 0).into()).unwrap();
    poll.registry().register(&mut socket, mio::Token(7), mio::Interest::READABLE).unwrap();
    poll.registry().deregister(&mut socket).unwrap();
}

/// Makes h2 open a connection over a pipe in memory, and ping through it, all on this thread.
pub fn ping() {
    tokio::runtime::Builder::new_current_thread().build().unwrap().block_on(async {
        let (near, far) = tokio::io::duplex(4096);
        tokio::spawn(async { h2::server::handshake(far).await.unwrap().accept().await.is_some() });
        let (_requests, mut connection) = h2::client::handshake(near).await.unwrap();
        let mut pings = connection.ping_pong().unwrap();
        tokio::spawn(connection);
        pings.ping(h2::Ping::opaque()).await.unwrap();
    });
}
