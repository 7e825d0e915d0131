//! The flags that choose a model and where it runs.

use std::path::PathBuf;

use framelet::{Device, ErrorKind, Kernels, Model, ModelOptions, Result, Session, SessionOptions};

use crate::pull;

#[derive(clap::Args)]
#[command(next_help_heading = "Engine")]
pub struct Engine {
    /// `small`, which is built in, `base`, which `pull` installs, or a model file
    #[arg(long, value_name = "NAME|PATH", default_value = "small")]
    pub model: PathBuf,
    /// Where the network runs: cpu, cuda, cuda:N or auto
    #[arg(long, default_value = "cpu")]
    pub device: Device,
    /// The CPU's instruction set: auto, avx512, avx-vnni, avx2, neon, portable or reference
    #[arg(long, default_value = "auto")]
    pub kernels: Kernels,
    /// How many threads parse
    #[arg(long, value_name = "N", default_value_t = 1)]
    pub threads: usize,
}

impl Engine {
    /// With `verify`, the whole file is read and its checksum is checked.
    pub fn open(&self, verify: bool) -> Result<Model> {
        let mut options = self.options();
        options.verify = verify;
        self.open_with(&options)
    }

    pub fn options(&self) -> ModelOptions {
        let mut options = ModelOptions::default();
        (options.device, options.kernels) = (self.device, self.kernels);
        options
    }

    pub fn open_with(&self, options: &ModelOptions) -> Result<Model> {
        match self.model.to_str() {
            Some("small") => Model::builtin(options),
            Some("base") => Model::open(pull::installed_base()?, options),
            _ if matches!(self.model.try_exists(), Ok(false)) => {
                let path = &self.model;
                let message =
                    format!("no model at {path:?}: --model takes `small`, `base` or a file");
                Err(ErrorKind::InvalidArgument.error(message))
            }
            _ => Model::open(&self.model, options),
        }
    }

    /// Starts a session with `options` and the threads asked for.
    pub fn session(&self, model: &Model, mut options: SessionOptions) -> Result<Session> {
        options.threads = self.threads;
        Session::new(model, &options)
    }
}
