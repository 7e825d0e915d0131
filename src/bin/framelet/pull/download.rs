//! Downloads an encoder from the Hugging Face Hub, or from a mirror of it.

use std::env;
use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use framelet::delta::Encoder;
use framelet::{ErrorKind, Result};
use indicatif::{HumanBytes, ProgressBar};
use ureq::Agent;
use ureq::http::StatusCode;
use ureq::tls::{RootCerts, TlsConfig};

use super::{WEIGHTS, failure};
use crate::{progress, report};

const HUB: &str = "https://huggingface.co";
/// How many seconds a server may be silent.
const PATIENCE: u32 = 30;
/// The seconds to wait before each further request to a server that is busy.
const PAUSES: [u64; 4] = [1, 2, 4, 8];

/// Why a request ended short of the file's end.
enum Stop {
    /// The status, which invites another try.
    Busy(u16),
    Network(String),
    Disk(io::Error),
}

/// Where `encoder` is, to be shown: without the password that a mirror's address may hold.
pub fn url(encoder: &Encoder) -> String {
    let url = secret_url(encoder);
    match (url.split_once("://"), url.rsplit_once('@')) {
        (Some((scheme, _)), Some((_, rest))) => format!("{scheme}://{rest}"),
        _ => url,
    }
}

fn secret_url(Encoder { repository, revision, .. }: &Encoder) -> String {
    let endpoint = variable("HF_ENDPOINT").unwrap_or(HUB.into());
    format!("{}/{repository}/resolve/{revision}/{WEIGHTS}", endpoint.trim_end_matches('/'))
}

fn variable(name: &str) -> Option<String> {
    env::var(name).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
}

/// Appends to `path` until it is as long as `encoder`, and asks again for as long as that helps.
pub fn fetch(encoder: &Encoder, path: &Path) -> Result<()> {
    let (agent, url, unwritable) = (agent()?, url(encoder), failure("write", path));
    if !["https://", "http://"].iter().any(|scheme| url.to_ascii_lowercase().starts_with(scheme)) {
        return Err(
            ErrorKind::InvalidArgument.error("HF_ENDPOINT must start with https:// or http://")
        );
    }
    let file = File::options().create(true).append(true).open(path).map_err(&unwritable)?;
    let length = || file.metadata().map(|file| file.len()).map_err(&unwritable);
    let mut done = length()?;
    if done < encoder.bytes {
        report(format_args!("downloading {} from {url}", HumanBytes(encoder.bytes - done)));
    }
    let bar = progress::download(encoder.bytes);
    let mut pauses = PAUSES.into_iter();
    while done < encoder.bytes {
        let outcome = request(&agent, encoder, done, &file, &bar);
        let before = std::mem::replace(&mut done, length()?);
        let cause = match outcome {
            Err(Stop::Disk(cause)) => return Err(unwritable(cause)),
            _ if done > before => continue,
            Err(Stop::Busy(status)) => match pauses.next() {
                Some(seconds) => {
                    thread::sleep(Duration::from_secs(seconds));
                    continue;
                }
                None => format!("the server stays busy, with status {status}"),
            },
            Err(Stop::Network(cause)) => cause,
            Ok(()) => "the server's answer ended early".into(),
        };
        let advice = if done > 0 { "Pull again to resume" } else { "Set HF_ENDPOINT to a mirror" };
        return Err(ErrorKind::Io.error(format!(
            "cannot download {url}: {cause}. {advice}, or give --from a folder with that file"
        )));
    }
    Ok(())
}

/// Takes its proxy from the environment, and follows redirects, which is how the Hub serves a file.
fn agent() -> Result<Agent> {
    const TIMEOUT: &str = "HF_HUB_DOWNLOAD_TIMEOUT";
    let seconds =
        variable(TIMEOUT).map_or(Some(PATIENCE), |it| it.parse().ok().filter(|&it| it > 0));
    let wrong =
        || ErrorKind::InvalidArgument.error(format!("{TIMEOUT} must be whole seconds, 1 or more"));
    let patience = Some(Duration::from_secs(seconds.ok_or_else(wrong)?.into()));
    // `ring` has no post-quantum key exchange, which a public file of a known hash does not need.
    #[allow(deprecated)]
    let provider = rustls::crypto::ring::default_provider();
    let tls = TlsConfig::builder()
        .root_certs(RootCerts::PlatformVerifier)
        .unversioned_rustls_crypto_provider(Arc::new(provider));
    let config = Agent::config_builder()
        .tls_config(tls.build())
        .user_agent(concat!("framelet/", env!("CARGO_PKG_VERSION")))
        .accept_encoding("identity")
        .timeout_resolve(patience)
        .timeout_connect(patience)
        .timeout_per_read(patience)
        .timeout_per_write(patience);
    Ok(config.build().new_agent())
}

/// Asks once for what follows the `done` bytes of `file`.
fn request(
    agent: &Agent,
    encoder: &Encoder,
    mut done: u64,
    mut file: &File,
    bar: &ProgressBar,
) -> Result<(), Stop> {
    let mut request = agent.get(secret_url(encoder));
    if done > 0 {
        request = request.header("Range", format!("bytes={done}-"));
    }
    let response = request.call().map_err(explain)?;
    // A server may ignore the range, and send all of the file.
    let start = if response.status() == StatusCode::PARTIAL_CONTENT { done } else { 0 };
    let wanted = encoder.bytes - start;
    if let Some(offered) = response.body().content_length().filter(|&offered| offered != wanted) {
        return Err(Stop::Network(format!("the server offers {offered} bytes, not {wanted}")));
    }
    if start < done {
        file.set_len(start).map_err(Stop::Disk)?;
        done = start;
    }
    bar.set_position(done);
    bar.reset_eta();
    let (mut body, mut buffer) =
        (response.into_body().into_reader().take(wanted), vec![0; 1 << 17]);
    loop {
        let count = body.read(&mut buffer).map_err(|cause| explain(cause.into()))?;
        if count == 0 {
            return Ok(());
        }
        file.write_all(&buffer[..count]).map_err(Stop::Disk)?;
        bar.inc(count as u64);
    }
}

fn explain(error: ureq::Error) -> Stop {
    Stop::Network(match error {
        ureq::Error::StatusCode(status @ (408 | 429 | 500 | 502..=504)) => {
            return Stop::Busy(status);
        }
        ureq::Error::StatusCode(status) => format!("the server answered with status {status}"),
        ureq::Error::Timeout(_) => {
            "the server was silent for too long (HF_HUB_DOWNLOAD_TIMEOUT)".into()
        }
        ureq::Error::Io(cause) => cause.to_string(),
        other => other.to_string(),
    })
}
