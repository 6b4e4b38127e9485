//! Parses tokens into a postfix program, by precedence climbing.

use super::token::{Kind, Token, tokens};
use super::{Expr, Step, Type, check};
use flinders_job::text::suggestion;
use flinders_job::{Error, Limits, Result};

struct Parser<'a> {
    tokens: Vec<Token<'a>>,
    at: usize,
    variables: &'a [(&'a str, Type)],
    limits: &'a Limits,
    steps: Vec<Step>,
    columns: Vec<usize>,
}

pub(super) fn parse(text: &str, variables: &[(&str, Type)], fps: f64, limits: &Limits) -> Result<Expr> {
    let mut parser = Parser {
        tokens: tokens(text, fps)?,
        at: 0,
        variables,
        limits,
        steps: Vec::new(),
        columns: Vec::new(),
    };
    let result = parser.expression(0, 1)?;
    match parser.take() {
        Token { kind: Kind::End, .. } => {
            Ok(Expr { text: text.to_owned(), steps: parser.steps, columns: parser.columns, result })
        }
        token => Err(unexpected(token)),
    }
}

fn unexpected(token: Token) -> Error {
    token.blame(Error::new(match token.kind {
        Kind::End => "the expression ends too early".to_owned(),
        _ => format!("unexpected `{}`", token.text),
    }))
}

const NOT: u8 = 3;
const SIGN: u8 = 7;

/// How tightly an operator binds on its left and on its right.
fn binding(operator: &str) -> Option<(u8, u8)> {
    Some(match operator {
        "or" | "||" => (1, 2),
        "and" | "&&" => (2, 3),
        "=" | "==" | "!=" | "<" | "<=" | ">" | ">=" => (4, 5),
        "+" | "-" => (5, 6),
        "*" | "/" => (6, 7),
        "^" => (8, 7),
        _ => return None,
    })
}

impl<'a> Parser<'a> {
    fn take(&mut self) -> Token<'a> {
        let token = self.tokens[self.at];
        self.at += usize::from(token.kind != Kind::End);
        token
    }

    fn eat(&mut self, symbol: &str) -> bool {
        let found = self.tokens[self.at].text == symbol;
        self.at += usize::from(found);
        found
    }

    fn push(&mut self, step: Step, result: Type) -> Type {
        self.steps.push(step);
        result
    }

    fn apply(&mut self, token: Token, name: &str, arguments: &[Type]) -> Result<Type> {
        self.columns.resize(self.steps.len(), 1);
        let result = check::apply(name, arguments, &mut self.steps).map_err(|error| token.blame(error));
        self.columns.resize(self.steps.len(), token.column);
        result
    }

    fn expression(&mut self, tightest: u8, depth: usize) -> Result<Type> {
        self.limits.check_expression_depth(depth)?;
        let mut left = self.operand(depth + 1)?;
        while self.eat(".") {
            let lane = self.take();
            left = self.apply(lane, &format!(".{}", lane.text), &[left])?;
        }
        while let Some((on_left, on_right)) = binding(self.tokens[self.at].text)
            && on_left >= tightest
        {
            let operator = self.take();
            let right = self.expression(on_right, depth + 1)?;
            left = self.apply(operator, operator.text, &[left, right])?;
        }
        Ok(left)
    }

    fn operand(&mut self, depth: usize) -> Result<Type> {
        let token = self.take();
        match (token.kind, token.text) {
            (Kind::Number(number, measure), _) => Ok(self.push(Step::Number(number), Type::Number(measure))),
            (Kind::Text, text) => Ok(self.push(Step::Text(text[1..text.len() - 1].to_owned()), Type::Text)),
            (_, "-" | "not" | "!") => {
                let operand = self.expression(if token.text == "-" { SIGN } else { NOT }, depth)?;
                self.apply(token, token.text, &[operand])
            }
            (_, "(") => match self.arguments(depth)?[..] {
                [only] => Ok(only),
                ref lanes => self.apply(token, "vector", lanes),
            },
            (Kind::Name, name) if self.eat("(") => {
                let arguments = self.arguments(depth)?;
                self.apply(token, name, &arguments)
            }
            (Kind::Name, "true" | "false") => {
                Ok(self.push(Step::Number(f64::from(token.text == "true")), Type::Bool))
            }
            (Kind::Name, "pi") => Ok(self.push(Step::Number(std::f64::consts::PI), Type::PLAIN)),
            (Kind::Name, name) => match self.variables.iter().position(|variable| variable.0 == name) {
                Some(index) => Ok(self.push(Step::Variable(index), self.variables[index].1)),
                None => {
                    let hint = suggestion(name, self.variables.iter().map(|variable| variable.0));
                    Err(token.blame(Error::new(format!("unknown name `{name}`{hint}"))))
                }
            },
            _ => Err(unexpected(token)),
        }
    }

    /// What follows an opening bracket, up to the closing one.
    fn arguments(&mut self, depth: usize) -> Result<Vec<Type>> {
        let mut types = Vec::new();
        while !self.eat(")") {
            if !types.is_empty() && !self.eat(",") {
                return Err(self.take().blame(Error::new("expected `)`")));
            }
            types.push(self.expression(0, depth)?);
        }
        Ok(types)
    }
}
