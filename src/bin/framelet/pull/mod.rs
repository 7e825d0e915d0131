//! `framelet pull`, and the folder that it installs models in.

mod download;

use std::borrow::Cow;
use std::env;
use std::fs::{self, File, TryLockError};
use std::io::{self, BufRead, BufReader, Write};
use std::path::{self, Path, PathBuf};
use std::process::ExitCode;

use framelet::delta::{Delta, Encoder};
use framelet::{Error, ErrorKind, Model, ModelOptions, Result};
use ring::digest;

use crate::{Outcome, report};

/// The delta of `base`.
#[cfg(feature = "builtin-model")]
static BASE: Option<&[u8]> = Some(include_bytes!("../../../../models/base.delta.safetensors"));
#[cfg(not(feature = "builtin-model"))]
static BASE: Option<&[u8]> = None;

/// The one file of an encoder's repository that a delta needs.
const WEIGHTS: &str = "model.safetensors";

#[derive(clap::Args)]
#[command(
    after_help = "Models go into $XDG_DATA_HOME/framelet, or else ~/.local/share/framelet.\n\
                        The download honours HF_ENDPOINT, HTTPS_PROXY and SSL_CERT_FILE."
)]
pub struct Arguments {
    /// `base`, or a delta file with adapters of your own
    #[arg(value_name = "NAME|PATH")]
    model: PathBuf,
    /// Download nothing: take the encoder's model.safetensors from this folder
    #[arg(long, value_name = "FOLDER")]
    from: Option<PathBuf>,
}

pub fn run(Arguments { model, from }: &Arguments) -> Outcome {
    let bytes = read_delta(model)?;
    let delta = Delta::new(model, &bytes)?;
    let folder = folder()?;
    let path = folder.join(file_name(model, &bytes));
    if !is_sound(&path) {
        let _lock = lock(&folder).map_err(failure("write in", &folder))?;
        // The pull that held the lock may have done the work.
        if !is_sound(&path) {
            install(&delta, from.as_deref(), &folder, &path)?;
        }
    }
    io::stdout().write_all(&[path.as_os_str().as_encoded_bytes(), b"\n"].concat())?;
    Ok(ExitCode::SUCCESS)
}

/// The file that `framelet pull base` has installed.
pub fn installed_base() -> Result<PathBuf> {
    let name = Path::new("base");
    let path = folder()?.join(file_name(name, &read_delta(name)?));
    if matches!(path.try_exists(), Ok(false)) {
        let message = format!("`base` is not installed at {path:?}: run `framelet pull base`");
        return Err(ErrorKind::InvalidArgument.error(message));
    }
    Ok(path)
}

fn read_delta(model: &Path) -> Result<Cow<'static, [u8]>> {
    let cause = match (model.to_str(), BASE) {
        (Some("base"), Some(delta)) => return Ok(delta.into()),
        (Some("base"), None) => {
            "this build has no `base`: `framelet pull` takes a delta file".into()
        }
        (Some("small"), _) => "`small` is built in, and needs no pull".into(),
        _ if model.is_file() => return Ok(fs::read(model).map_err(failure("read", model))?.into()),
        _ => format!("no file at {model:?}: `framelet pull` takes `base` or a delta file"),
    };
    Err(ErrorKind::InvalidArgument.error(cause))
}

/// The user's data, and not the cache, which may be emptied under a host that keeps the path.
fn folder() -> Result<PathBuf> {
    let chosen = env::var_os("XDG_DATA_HOME").filter(|folder| !folder.is_empty());
    let data = chosen.map(PathBuf::from).or_else(|| Some(env::home_dir()?.join(".local/share")));
    let homeless = || ErrorKind::Io.error("there is no home folder for models: set XDG_DATA_HOME");
    let folder = data.ok_or_else(homeless)?.join("framelet");
    path::absolute(&folder).map_err(failure("find", &folder))
}

/// Has the delta's checksum in it, so that a model of other adapters is never taken for this one.
fn file_name(model: &Path, delta: &[u8]) -> String {
    let name = model.file_prefix().unwrap_or_default().display();
    format!("{name}-{:08x}.safetensors", crc32fast::hash(delta))
}

fn is_sound(model: &Path) -> bool {
    let mut options = ModelOptions::default();
    options.verify = true;
    Model::open(model, &options).is_ok()
}

/// Keeps other pulls out of `folder` until it is dropped, or the process dies.
fn lock(folder: &Path) -> io::Result<File> {
    fs::create_dir_all(folder)?;
    let lock = File::create(folder.join(".lock"))?;
    if let Err(TryLockError::WouldBlock) = lock.try_lock() {
        report("waiting for another pull");
    }
    lock.lock().map(|()| lock)
}

fn install(delta: &Delta, from: Option<&Path>, folder: &Path, model: &Path) -> Result<()> {
    let encoder = &delta.encoder;
    let partial = folder.join(format!("{}.partial", encoder.sha256));
    sweep(folder, &partial).map_err(failure("clean", folder))?;
    match from {
        Some(from) => delta.pack(&local_copy(encoder, from)?, model)?,
        None => {
            download::fetch(encoder, &partial)?;
            if let Some(fault) = fault(encoder, &partial).map_err(failure("read", &partial))? {
                fs::remove_file(&partial).map_err(failure("remove", &partial))?;
                let message = format!("the download {fault}, and was deleted: pull again");
                return Err(ErrorKind::Model.error(message));
            }
            delta.pack(&partial, model)?;
        }
    }
    // The model is in place, and there may have been no download.
    let _ = fs::remove_file(&partial);
    Ok(())
}

/// Removes what interrupted pulls have left, but for the download that this one can resume.
fn sweep(folder: &Path, kept: &Path) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path.extension() == Some("partial".as_ref()) && path != kept {
            fs::remove_file(path)?;
        }
    }
    Ok(())
}

/// The verified encoder in the folder `from`, which may also be the file itself.
fn local_copy(encoder: &Encoder, from: &Path) -> Result<PathBuf> {
    let path = if from.is_file() { from.to_owned() } else { from.join(WEIGHTS) };
    let (kind, cause) = if !path.is_file() {
        (ErrorKind::InvalidArgument, "is missing".into())
    } else if let Some(fault) = fault(encoder, &path).map_err(failure("read", &path))? {
        (ErrorKind::Model, fault)
    } else {
        return Ok(path);
    };
    Err(kind.error(format!("{} {cause}: it should be {}", path.display(), download::url(encoder))))
}

/// How a file differs from `encoder`, if it does. This completes the sentence "The file ...".
fn fault(encoder: &Encoder, path: &Path) -> io::Result<Option<String>> {
    let mut file = BufReader::with_capacity(1 << 20, File::open(path)?);
    let bytes = file.get_ref().metadata()?.len();
    if file.fill_buf()?.starts_with(b"version https://git-lfs") {
        return Ok(Some("is a Git LFS pointer, which `git lfs pull` replaces".into()));
    }
    if bytes != encoder.bytes {
        return Ok(Some(format!("has {bytes} bytes, not {}", encoder.bytes)));
    }
    let mut hash = digest::Context::new(&digest::SHA256);
    while !file.fill_buf()?.is_empty() {
        hash.update(file.buffer());
        file.consume(file.buffer().len());
    }
    let found: String = hash.finish().as_ref().iter().map(|byte| format!("{byte:02x}")).collect();
    Ok((found != encoder.sha256)
        .then(|| format!("has the SHA-256 {found}, not {}", encoder.sha256)))
}

fn failure(verb: &str, path: &Path) -> impl Fn(io::Error) -> Error {
    move |cause| ErrorKind::Io.error(format!("cannot {verb} {}: {cause}", path.display()))
}
