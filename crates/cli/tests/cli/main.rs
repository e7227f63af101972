//! Tests that run the command.

mod analyze;
mod bad_input;
mod correction;
mod datasets;
#[cfg(feature = "encoder")]
mod encoder;
mod evaluate;
mod model_error;
mod pipes;
mod predict;
#[cfg(feature = "llm")]
mod teaching;
mod workflow;

use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use serde_json::Value;

/// An empty working folder to run the command in.
struct Folder(tempfile::TempDir);

struct Run {
    code: Option<i32>,
    stdout: String,
    stderr: String,
}

impl Folder {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> &Self {
        std::fs::write(self.path(name), contents).unwrap();
        self
    }

    fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    /// `line` is split at spaces.
    fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_mashair"));
        command
            .args(line.split_whitespace())
            .env("MASHAIR_CACHE", self.path("cache"))
            .env_remove("OPENAI_BASE_URL")
            .env_remove("OPENAI_API_KEY")
            .current_dir(self.0.path());
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        command
    }

    /// Runs `line` in a shell, after `limits`.
    #[cfg(unix)]
    fn under_limit(&self, limits: &str, line: &str) -> std::process::Output {
        let script = format!("{limits}; exec \"$0\" {line}");
        let mut shell = Command::new("sh");
        shell.args(["-c", &script, env!("CARGO_BIN_EXE_mashair")]);
        shell.current_dir(self.0.path()).output().unwrap()
    }

    fn run(&self, line: &str) -> Run {
        self.pipe(line, "")
    }

    fn pipe(&self, line: &str, stdin: &str) -> Run {
        let mut child = self.command(line).spawn().unwrap();
        child
            .stdin
            .take()
            .unwrap()
            .write_all(stdin.as_bytes())
            .unwrap();
        let output = child.wait_with_output().unwrap();
        Run {
            code: output.status.code(),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }
}

impl Run {
    #[track_caller]
    fn ok(self) -> Self {
        assert_eq!(self.code, Some(0), "{}", self.stderr);
        self
    }

    #[track_caller]
    fn json(self) -> Value {
        serde_json::from_str(&self.ok().stdout).unwrap()
    }

    #[track_caller]
    fn json_lines(self) -> Vec<Value> {
        let stdout = self.ok().stdout;
        stdout
            .lines()
            .map(|line| serde_json::from_str(line).unwrap())
            .collect()
    }

    /// Asserts an ordinary failure whose message holds all of `words`.
    #[track_caller]
    fn fails_with(self, words: &[&str]) {
        assert_eq!(self.code, Some(1), "{}", self.stderr);
        let message = self.stderr.split_once("error: ").unwrap().1;
        assert!(words.iter().all(|word| message.contains(word)), "{message}");
    }
}
