//! Inputs from the real tools.

use std::{
    collections::BTreeMap,
    fs,
    io::Write,
    process::{Command, Stdio},
};

/// Runs a shell command on `input` and returns what it prints.
pub fn run(command: &str, input: &[u8]) -> Vec<u8> {
    let mut child =
        Command::new("sh").args(["-c", command]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(input).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success(), "{command} failed");
    output.stdout
}

/// The files of one kind that `fixtures/specimens/build` makes, by name.
pub fn specimens(kind: &str) -> BTreeMap<String, Vec<u8>> {
    let directory = String::from_utf8(run("mktemp -d", &[])).unwrap().trim_end().to_owned();
    let build = concat!(env!("CARGO_MANIFEST_DIR"), "/../../fixtures/specimens/build");
    assert!(Command::new(build).args([&directory, kind]).status().unwrap().success(), "no {kind} specimens");
    let entries = fs::read_dir(format!("{directory}/{kind}")).unwrap().map(Result::unwrap);
    let files = entries.map(|it| (it.file_name().into_string().unwrap(), fs::read(it.path()).unwrap())).collect();
    fs::remove_dir_all(directory).unwrap();
    files
}
