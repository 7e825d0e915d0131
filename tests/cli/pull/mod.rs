//! `framelet pull`, with a tiny encoder and a hub of our own.

mod hub;
#[allow(dead_code)]
#[path = "../../../src/random.rs"]
mod random;
mod sample;
#[allow(dead_code)]
#[path = "../../engine/support/tiny.rs"]
mod tiny;

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{LazyLock, mpsc};
use std::thread;
use std::time::Duration;

use safetensors::Dtype;
use tempfile::TempDir;

use self::hub::Hub;
use self::sample::{REVISION, Sample, floats};
use crate::{Run, assert_has, feed, framelet};

static SAMPLE: LazyLock<Sample> = LazyLock::new(Sample::new);
static FILE: LazyLock<String> =
    LazyLock::new(|| format!("/maker/bert-tiny/resolve/{REVISION}/model.safetensors"));
const PULL: &str = "pull mine.delta";

/// A home folder with a delta in it, and the only hub that its commands know.
struct User {
    home: TempDir,
    hub: Hub,
}

impl User {
    fn new(hub: Hub) -> Self {
        let user = Self { home: tempfile::tempdir().unwrap(), hub };
        user.write("mine.delta", SAMPLE.delta_file());
        user
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::write(self.home.path().join(name), bytes).unwrap();
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = framelet(arguments);
        command.current_dir(&self.home).env_clear();
        command.env("HOME", self.home.path()).env("HF_ENDPOINT", &self.hub.url);
        command
    }

    fn run(&self, arguments: &str) -> Run {
        feed(&mut self.command(arguments), "")
    }

    fn folder(&self) -> PathBuf {
        self.home.path().join(".local/share/framelet")
    }

    /// The files of the models' folder that have something in them.
    fn files(&self) -> Vec<PathBuf> {
        let paths = fs::read_dir(self.folder()).into_iter().flatten().map(|it| it.unwrap().path());
        paths.filter(|path| path.metadata().unwrap().len() > 0).collect()
    }

    /// Checks that `run` has left the model of `sample`'s export and nothing else, and gives its path.
    #[track_caller]
    fn assert_installed(&self, run: &Run, sample: &Sample) -> PathBuf {
        assert_eq!(run.status, Some(0), "{}", run.errors);
        let path = PathBuf::from(run.out.strip_suffix('\n').unwrap());
        assert_eq!(self.files(), [path.as_path()]);
        self.write("export", &sample.export);
        self.run("pack export packed").clean();
        assert!(fs::read(&path).unwrap() == fs::read(self.home.path().join("packed")).unwrap());
        path
    }
}

#[track_caller]
fn assert_refused(run: &Run, status: i32, parts: &[&str]) {
    assert_eq!((run.status, run.out.as_str()), (Some(status), ""), "{}", run.errors);
    assert_has(&run.errors, parts);
}

#[test]
fn a_pull_installs_what_the_merged_export_packs_to() {
    for sample in [Sample::new(), Sample::with("", ["weight", "bias"], Dtype::F16)] {
        let user = User::new(Hub::serving(&sample.encoder));
        user.write("mine.delta", sample.delta_file());
        let path = user.assert_installed(&user.run(PULL), &sample);
        assert_eq!(user.hub.log(), [FILE.as_str()]);
        let out = feed(user.command("parse --model").arg(path), tiny::SENTENCE).clean();
        assert_has(&out, &["\"lemma\""]);
    }
}

#[test]
fn a_pull_is_repeated_only_for_a_damaged_model_or_another_delta() {
    let user = User::new(Hub::serving(&SAMPLE.encoder));
    let first = user.run(PULL);
    assert_eq!((user.run(PULL).clean(), user.hub.log().len()), (first.out.clone(), 1));

    let path = user.assert_installed(&first, &SAMPLE);
    let mut model = fs::read(&path).unwrap();
    *model.last_mut().unwrap() ^= 1;
    fs::write(&path, model).unwrap();
    user.assert_installed(&user.run(PULL), &SAMPLE);

    let mut newer = SAMPLE.clone();
    newer.delta.get_mut("encoder.layers.0.up.adapter_in").unwrap().bytes[0] ^= 64;
    user.write("mine.delta", newer.delta_file());
    assert_ne!(user.run(PULL).out, first.out);
    assert_eq!((user.files().len(), user.hub.log().len()), (2, 3));
}

#[test]
fn the_endpoint_may_have_a_path_a_password_and_a_last_slash() {
    for (suffix, prefix) in [("/", ""), ("/mirror", "/mirror"), ("/mirror/\r", "/mirror")] {
        let user = User::new(Hub::serving(&SAMPLE.encoder));
        let endpoint = user.hub.url.replace("//", "//ida:sesame@") + suffix;
        let run = feed(user.command(PULL).env("HF_ENDPOINT", endpoint), "");
        user.assert_installed(&run, &SAMPLE);
        assert_eq!(user.hub.log(), [format!("{prefix}{}", *FILE)]);
        assert!(run.errors.contains(&user.hub.url) && !run.errors.contains("sesame"));
    }
}

#[test]
fn a_dropped_download_resumes_through_relative_and_outside_redirects() {
    const SIGNED: &str = "/blob?name=a%2Fb%3B+c&Signature=x~y__";
    let store = Hub::new(|request| request.send(&SAMPLE.encoder, 70_000));
    let blob = format!("{}{SIGNED}", store.url);
    let user = User::new(Hub::new(move |request| match request.path.as_str() {
        "/renamed/files/model" => request.redirect(302, "../cache?etag=%22a%22"),
        "/renamed/cache?etag=%22a%22" => request.redirect(302, &blob),
        _ => request.redirect(307, "/renamed/files/model"),
    }));
    user.assert_installed(&user.run(PULL), &SAMPLE);
    assert_eq!(store.log(), [SIGNED.to_owned(), format!("{SIGNED} from 70000")]);
}

#[test]
fn a_server_may_be_busy_ignore_the_range_and_give_no_length() {
    let user = User::new(Hub::new(|request| match request.number {
        0 => request.reply("200 OK", &SAMPLE.encoder[..999]),
        1 => request.reply("429 Too Many Requests", b""),
        _ => request.reply("200 OK", &SAMPLE.encoder),
    }));
    user.assert_installed(&user.run(PULL), &SAMPLE);
}

#[test]
fn a_proxy_is_used_unless_the_host_is_exempt() {
    for exempt in ["", "127.0.0.1"] {
        let (user, proxy) =
            (User::new(Hub::serving(&SAMPLE.encoder)), Hub::serving(&SAMPLE.encoder));
        let run =
            feed(user.command(PULL).env("http_proxy", &proxy.url).env("no_proxy", exempt), "");
        user.assert_installed(&run, &SAMPLE);
        let tunnel = [user.hub.url.replace("http://", "tunnel to "), FILE.clone()];
        assert_eq!(proxy.log(), if exempt.is_empty() { &tunnel[..] } else { &[] });
    }
}

#[test]
fn a_bad_answer_is_named_and_leaves_nothing() {
    let other: Vec<_> = SAMPLE.encoder.iter().rev().copied().collect();
    for (hub, cause) in [
        (Hub::new(|request| request.reply("404 Not Found", b"")), "status 404"),
        (Hub::new(|request| request.redirect(302, "/again")), "too many redirects"),
        (Hub::new(|request| request.reply("200 OK", b"")), "ended early"),
        (Hub::serving(b"<h1>Sign in</h1>"), "offers 16 bytes"),
        (Hub::serving(&other), "has the SHA-256"),
    ] {
        let user = User::new(hub);
        assert_refused(&user.run(PULL), 1, &[cause]);
        assert!(user.files().is_empty());
    }
}

#[test]
fn a_silent_server_or_a_wrong_variable_is_named() {
    let user = User::new(Hub::new(|request| request.stall()));
    for (name, value, status) in [
        ("HF_HUB_DOWNLOAD_TIMEOUT", "1", 1),
        ("HF_HUB_DOWNLOAD_TIMEOUT", "soon", 2),
        ("HF_ENDPOINT", &user.hub.url["http://".len()..], 2),
    ] {
        assert_refused(&feed(user.command(PULL).env(name, value), ""), status, &[name]);
    }
}

#[test]
fn a_killed_pull_is_resumed_and_cleared_up() {
    let user = User::new(Hub::new(|request| {
        request.send(&SAMPLE.encoder, if request.number == 0 { 5000 } else { usize::MAX });
        request.stall();
    }));
    let mut pull = user.command(PULL).spawn().unwrap();
    while !user.files().iter().any(|file| file.metadata().unwrap().len() == 5000) {
        assert_eq!(pull.try_wait().unwrap(), None);
        thread::sleep(Duration::from_millis(5));
    }
    pull.kill().unwrap();
    pull.wait().unwrap();
    // This is what one that was killed as it packed would leave.
    fs::write(user.folder().join("mine.safetensors.77-0.partial"), "half").unwrap();
    user.assert_installed(&user.run(PULL), &SAMPLE);
    assert_eq!(user.hub.log(), [FILE.clone(), format!("{} from 5000", *FILE)]);
}

#[test]
fn two_pulls_at_once_share_one_download() {
    let (open, gate) = mpsc::channel();
    let user = User::new(Hub::new(move |request| {
        gate.recv().unwrap();
        request.send(&SAMPLE.encoder, usize::MAX);
    }));
    let pulls = ["downloading", "waiting for another pull"].map(|news| {
        let mut pull = user.command(PULL).spawn().unwrap();
        let mut line = String::new();
        BufReader::new(pull.stderr.as_mut().unwrap()).read_line(&mut line).unwrap();
        assert_has(&line, &[news]);
        pull
    });
    open.send(()).unwrap();
    for output in pulls.map(|pull| pull.wait_with_output().unwrap()) {
        let [out, errors] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
        user.assert_installed(&Run { status: output.status.code(), out, errors }, &SAMPLE);
    }
    assert_eq!(user.hub.log().len(), 1);
}

#[test]
fn a_local_folder_is_verified_and_replaces_the_download() {
    let user = User::new(Hub::serving(&SAMPLE.encoder));
    let pull = || user.run("pull mine.delta --from .");
    assert_refused(&pull(), 2, &["model.safetensors is missing", &FILE]);
    for (file, cause) in [
        (&SAMPLE.encoder[..999], "has 999 bytes"),
        (&vec![0; SAMPLE.encoder.len()], "has the SHA-256"),
        (b"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
    ] {
        user.write("model.safetensors", file);
        assert_refused(&pull(), 1, &[cause]);
    }
    user.write("model.safetensors", &SAMPLE.encoder);
    user.assert_installed(&pull(), &SAMPLE);

    let mut elsewhere = user.command("pull mine.delta --from model.safetensors");
    let out = feed(elsewhere.env("XDG_DATA_HOME", "data"), "").clean();
    let folder = user.home.path().canonicalize().unwrap().join("data/framelet");
    assert_eq!(Path::new(out.trim_end()).parent(), Some(folder.as_path()));
    assert!(user.hub.log().is_empty() && user.home.path().join("model.safetensors").exists());
}

#[test]
fn a_bad_delta_is_refused_with_its_cause() {
    let user = User::new(Hub::serving(&SAMPLE.encoder));
    user.write("model.safetensors", &SAMPLE.encoder);
    assert_refused(&user.run("pack mine.delta packed"), 1, &["`framelet pull`"]);
    let refuse = |file: &[u8], cause: &str| {
        user.write("mine.delta", file);
        assert_refused(&user.run("pull mine.delta --from ."), 1, &["mine.delta", cause]);
        assert!(user.files().is_empty());
    };
    refuse(&SAMPLE.export, "not a delta");
    refuse(&SAMPLE.delta_file()[..9999], "not a whole safetensors file");
    for key in ["encoder", "encoder_revision", "encoder_sha256", "encoder_bytes"] {
        let mut sample = SAMPLE.clone();
        sample.metadata.insert(key.into(), "../main".into());
        refuse(&sample.delta_file(), &format!("`{key}` is \"../main\""));
    }
    let mut deeper = SAMPLE.delta["encoder.shape"].clone();
    deeper.bytes[..4].fill(0xFF);
    let zeros = |shape: &[usize]| Some(floats(shape, &vec![0.0; shape.iter().product()]));
    for (name, tensor, cause) in [
        ("encoder.shape", None, "`encoder.shape`"),
        ("encoder.shape", Some(deeper), "has no `encoder.layer.2."),
        ("encoder.layers.0.up.adapter_out", None, "adapter_out` is missing"),
        ("encoder.layers.0.up.adapter_out", zeros(&[48, 3]), "do not fit"),
        ("encoder.layers.0.upper.adapter_in", zeros(&[3, 32]), "belongs to no linear"),
        ("shapes.rows.scales", zeros(&[5]), "`shapes.rows` is neither"),
        ("shapes.rows.scales", Some(floats(&[6], &[f32::NAN; 6])), "holds NaN"),
        ("word_norm.gain", None, "`word_norm.gain` is missing"),
    ] {
        let mut sample = SAMPLE.clone();
        sample.delta.remove(name);
        sample.delta.extend(tensor.map(|tensor| (name.into(), tensor)));
        refuse(&sample.delta_file(), cause);
    }
}

#[test]
fn base_is_named_for_the_built_in_delta_and_says_when_to_pull() {
    let user = User::new(Hub::new(|request| request.reply("404 Not Found", b"")));
    assert_refused(&user.run("parse --model base"), 2, &["run `framelet pull base`"]);
    assert_refused(&user.run("pull base"), 1, &["/google-bert/bert-base-uncased/resolve/"]);

    // A tiny model stands in for the real one: first as an earlier release's, then as this one's.
    let checksum = crc32fast::hash(&fs::read("models/base.delta.safetensors").unwrap());
    let [stale, fresh] =
        [!checksum, checksum].map(|it| user.folder().join(format!("base-{it:08x}.safetensors")));
    fs::write(&stale, tiny::packed(&tiny::LEXICON, framelet::Precision::Int8)).unwrap();
    assert_refused(&user.run("info --model base"), 2, &["run `framelet pull base`"]);
    fs::rename(&stale, &fresh).unwrap();
    assert_has(&user.run("info --model base").clean(), &["tiny"]);
    assert_eq!(user.run("pull base").clean(), format!("{}\n", fresh.display()));
}
