use serde::Serialize;
use std::{fmt, io};

/// The report's error codes that reading a file can give.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum ErrorCode {
    NotFound,
    Unreadable,
    Empty,
    Truncated,
    Malformed,
    NotABinary,
    Unsupported,
    /// An ELF file for another machine, which searches pass over.
    #[serde(rename = "unsupported")]
    ForeignMachine,
    LimitExceeded,
    Internal,
}

/// Why a file could not be read. The message names the structure at fault; the caller knows the file.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Error {
    pub code: ErrorCode,
    pub message: String,
}

pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    pub fn new(code: ErrorCode, message: impl Into<String>) -> Self {
        Self { code, message: message.into() }
    }

    pub fn truncated(message: impl Into<String>) -> Self {
        Self::new(ErrorCode::Truncated, message)
    }

    pub fn malformed(message: impl Into<String>) -> Self {
        Self::new(ErrorCode::Malformed, message)
    }

    pub fn unsupported(message: impl Into<String>) -> Self {
        Self::new(ErrorCode::Unsupported, message)
    }

    pub fn limit_exceeded(message: impl Into<String>) -> Self {
        Self::new(ErrorCode::LimitExceeded, message)
    }

    /// Says which part of the file, such as a member or a section, the error is in.
    pub fn within(self, part: impl fmt::Display) -> Self {
        Self::new(self.code, format!("{part}: {}", self.message))
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::NotFound | io::ErrorKind::NotADirectory => Self::new(ErrorCode::NotFound, "no such file"),
            io::ErrorKind::UnexpectedEof => Self::truncated("the file shrank while it was being read"),
            _ => {
                let text = error.to_string();
                let reason = text.split(" (os error").next().unwrap_or(&text);
                Self::new(ErrorCode::Unreadable, reason.to_lowercase())
            }
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for Error {}
