//! A stand-in for the Hugging Face Hub, on a loopback port.

use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;

pub struct Hub {
    pub url: String,
    log: Arc<Mutex<Vec<String>>>,
}

pub struct Request {
    /// How many came before it.
    pub number: usize,
    pub path: String,
    /// Where its range starts.
    pub start: Option<usize>,
    pub stream: TcpStream,
}

impl Hub {
    /// It is also a proxy, whose tunnels all lead to itself.
    pub fn new(answer: impl Fn(Request) + Send + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let hub =
            Self { url: format!("http://{}", listener.local_addr().unwrap()), log: Arc::default() };
        let log = Arc::clone(&hub.log);
        thread::spawn(move || {
            for (number, stream) in listener.incoming().enumerate() {
                let mut stream = stream.unwrap();
                let (mut path, mut start) = read_head(&stream);
                if !path.starts_with('/') {
                    log.lock().unwrap().push(format!("tunnel to {path}"));
                    stream.write_all(b"HTTP/1.1 200 OK\r\n\r\n").unwrap();
                    (path, start) = read_head(&stream);
                }
                let range = start.map(|start| format!(" from {start}")).unwrap_or_default();
                log.lock().unwrap().push(format!("{path}{range}"));
                answer(Request { number, path, start, stream });
            }
        });
        hub
    }

    pub fn serving(file: &[u8]) -> Self {
        let file = file.to_vec();
        Self::new(move |request| request.send(&file, usize::MAX))
    }

    /// What has been asked for.
    pub fn log(&self) -> Vec<String> {
        self.log.lock().unwrap().clone()
    }
}

fn read_head(stream: &TcpStream) -> (String, Option<usize>) {
    let lines = BufReader::new(stream).lines().map(Result::unwrap);
    let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
    let start = head.iter().find_map(|line| {
        line.to_lowercase().strip_prefix("range: bytes=")?.strip_suffix('-')?.parse().ok()
    });
    (head[0].split(' ').nth(1).unwrap().into(), start)
}

impl Request {
    /// Promises the range of `file` that was asked for, and sends `most` bytes of it.
    pub fn send(&self, file: &[u8], most: usize) {
        let status = if self.start.is_some() { "206 Partial Content" } else { "200 OK" };
        let body = &file[self.start.unwrap_or(0)..];
        self.reply(
            &format!("{status}\r\nContent-Length: {}", body.len()),
            &body[..most.min(body.len())],
        );
    }

    pub fn redirect(&self, status: u16, location: &str) {
        self.reply(
            &format!("{status} Moved\r\nLocation: {location}\r\nContent-Length: 5"),
            b"Moved",
        );
    }

    pub fn reply(&self, head: &str, body: &[u8]) {
        let head = format!("HTTP/1.1 {head}\r\nConnection: close\r\n\r\n");
        // The client may have hung up already.
        let _ = (&self.stream).write_all(&[head.as_bytes(), body].concat());
    }

    /// Says no more until the client hangs up.
    pub fn stall(&self) {
        let _ = self.stream.peek(&mut [0]);
    }
}
