use std::{
    io::Write,
    process::{Command, Stdio},
};

/// Runs a command on `input` and returns what it prints.
pub fn run(command: &str, input: &[u8]) -> Vec<u8> {
    let mut child =
        Command::new("sh").args(["-c", command]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(input).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success(), "{command} failed");
    output.stdout
}

/// Copies of `file` with a few bytes changed, the same on every run.
pub fn mutations(file: &[u8], count: usize) -> impl Iterator<Item = Vec<u8>> {
    let mut state = 0x9e37_79b9_7f4a_7c15_u64;
    let mut next = move || {
        state ^= state << 13;
        state ^= state >> 7;
        state ^= state << 17;
        state as usize
    };
    (0..count).map(move |_| {
        let mut copy = file.to_vec();
        for _ in 0..=next() % 4 {
            copy[next() % file.len()] = [0, 0xff, next() as u8][next() % 3];
        }
        copy
    })
}
