//! Splits the text of a game file into brackets, quoted labels and words, keeping their places.

use std::fmt::Display;
use std::str::FromStr;

use strictest_base::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Token<'a> {
    /// A brace or a bracket.
    Mark(char),
    /// What stands between double quotes, with its escapes as written.
    Quoted(&'a str),
    Word(&'a str),
    End,
}

/// Commas count as white space.
#[derive(Clone)]
pub(super) struct Tokens<'a> {
    text: &'a str,
    rest: &'a str,
    last: &'a str,
}

fn is_space(character: char) -> bool {
    character == ',' || character.is_whitespace()
}

impl<'a> Tokens<'a> {
    pub fn new(text: &'a str) -> Self {
        Self::within(text, text)
    }

    /// The tokens of `part`, a slice of `text`.
    pub fn within(text: &'a str, part: &'a str) -> Self {
        Self { text, rest: part, last: &part[..0] }
    }

    pub fn next(&mut self) -> Result<Token<'a>> {
        let rest = self.rest.trim_start_matches(is_space);
        let (token, length) = match rest.chars().next() {
            None => {
                self.last = &self.rest[..0];
                return Ok(Token::End);
            }
            Some(mark @ ('{' | '}' | '[' | ']')) => (Token::Mark(mark), 1),
            Some('"') => {
                let mut escaped = false;
                let closing = rest.bytes().skip(1).position(|byte| {
                    let closes = byte == b'"' && !escaped;
                    escaped = byte == b'\\' && !escaped;
                    closes
                });
                self.last = rest;
                let length =
                    closing.ok_or_else(|| self.error("this quotation mark is never closed"))?;
                (Token::Quoted(&rest[1..=length]), length + 2)
            }
            Some(_) => {
                let length = rest
                    .find(|c| is_space(c) || matches!(c, '{' | '}' | '[' | ']' | '"'))
                    .unwrap_or(rest.len());
                (Token::Word(&rest[..length]), length)
            }
        };
        (self.last, self.rest) = rest.split_at(length);
        Ok(token)
    }

    pub fn peek(&self) -> Result<Token<'a>> {
        self.clone().next()
    }

    /// Takes the next token if it is `wanted`.
    pub fn accept(&mut self, wanted: Token) -> Result<bool> {
        let found = self.peek()? == wanted;
        if found {
            self.next()?;
        }
        Ok(found)
    }

    pub fn expect(&mut self, wanted: Token, description: &str) -> Result<()> {
        if self.next()? == wanted { Ok(()) } else { Err(self.unexpected(description)) }
    }

    /// Reads a whole number.
    pub fn count(&mut self, description: &str) -> Result<usize> {
        match self.next()? {
            Token::Word(word) => word.parse().ok(),
            _ => None,
        }
        .ok_or_else(|| self.unexpected(description))
    }

    /// Parses the text of the last token, placing any error there.
    pub fn parse<T: FromStr<Err = Error>>(&self, written: &str) -> Result<T> {
        written.parse().map_err(|error| self.place(error))
    }

    pub fn place(&self, error: Error) -> Error {
        error.at_slice(self.text, self.last)
    }

    pub fn error(&self, cause: impl Display) -> Error {
        self.place(Error::input(cause))
    }

    pub fn unexpected(&self, description: &str) -> Error {
        let found: String = self.last.chars().take(40).collect();
        if found.is_empty() {
            self.error(format!("expected {description}, but the file ends"))
        } else {
            self.error(format!("expected {description}, but found `{found}`"))
        }
    }
}
