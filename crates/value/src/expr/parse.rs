//! Parses tokens into a postfix program by precedence climbing (a Pratt parser), and checks types as it goes.
//!
//! Each method that parses something appends the steps that compute it, and returns its type.

use flinders_job::text::suggestion;
use flinders_job::{Error, Limits, Result};

use super::operators::resolve;
use super::program::{Program, Step};
use super::token::{Token, TokenKind, at_column, tokenize};
use super::types::Type;

/// The program for `text`, and the type of its value.
pub(super) fn parse(
    text: &str,
    variables: &[(&str, Type)],
    fps: f64,
    limits: &Limits,
) -> Result<(Program, Type)> {
    let tokens = tokenize(text, fps)?;
    let mut parser = Parser { tokens, position: 0, variables, limits, program: Program::default() };
    let result = parser.expression(LOOSEST, 1)?;
    let token = parser.take();
    if token.kind != TokenKind::End {
        return Err(unexpected(token));
    }
    Ok((parser.program, result))
}

/// How tightly an operator binds on each side. The tighter side is the one that it does not associate to.
struct BindingPower {
    left: u8,
    right: u8,
}

/// Every operator binds at least this tightly.
const LOOSEST: u8 = 0;
/// `not` takes a whole comparison, but ends at `and`.
const POWER_OF_NOT: u8 = 3;
/// A minus sign takes a whole power, but ends at `*`.
const POWER_OF_MINUS: u8 = 7;

fn infix_power(operator: &str) -> Option<BindingPower> {
    Some(match operator {
        "or" | "||" => BindingPower { left: 1, right: 2 },
        "and" | "&&" => BindingPower { left: 2, right: 3 },
        "=" | "==" | "!=" | "<" | "<=" | ">" | ">=" => BindingPower { left: 4, right: 5 },
        "+" | "-" => BindingPower { left: 5, right: 6 },
        "*" | "/" => BindingPower { left: 6, right: 7 },
        "^" => BindingPower { left: 8, right: 7 },
        _ => return None,
    })
}

fn prefix_power(operator: &str) -> Option<u8> {
    match operator {
        "-" => Some(POWER_OF_MINUS),
        "not" | "!" => Some(POWER_OF_NOT),
        _ => None,
    }
}

fn unexpected(token: Token) -> Error {
    let cause = if token.kind == TokenKind::End {
        "the expression ends too early".to_owned()
    } else {
        format!("unexpected `{}`", token.text)
    };
    at_column(Error::new(cause), token.column)
}

struct Parser<'a> {
    tokens: Vec<Token<'a>>,
    /// The index of the next token. It never passes `End`.
    position: usize,
    variables: &'a [(&'a str, Type)],
    limits: &'a Limits,
    program: Program,
}

impl<'a> Parser<'a> {
    fn peek(&self) -> Token<'a> {
        self.tokens[self.position]
    }

    fn take(&mut self) -> Token<'a> {
        let token = self.peek();
        if token.kind != TokenKind::End {
            self.position += 1;
        }
        token
    }

    /// Takes the next token if it is `symbol`, and says whether it was.
    fn take_if(&mut self, symbol: &str) -> bool {
        let is_next = self.peek().text == symbol;
        if is_next {
            self.take();
        }
        is_next
    }

    /// Appends the step of a literal or a variable. An error in one of those points at the start of the text.
    fn push_value(&mut self, step: Step, ty: Type) -> Type {
        self.program.push(step, 1);
        ty
    }

    /// Appends the operator or function `name`, which stands at `token`, after the steps of its arguments.
    fn push_operation(&mut self, token: Token, name: &str, arguments: &[Type]) -> Result<Type> {
        let last_literal =
            if let Some(Step::Number(number)) = self.program.steps().last() { Some(*number) } else { None };
        let operation =
            resolve(name, arguments, last_literal).map_err(|error| at_column(error, token.column))?;
        for step in operation.steps {
            self.program.push(step, token.column);
        }
        Ok(operation.result)
    }

    /// Parses up to the first operator that binds less tightly than `least_power`. `depth` counts the recursion.
    fn expression(&mut self, least_power: u8, depth: usize) -> Result<Type> {
        self.limits.check_expression_depth(depth)?;
        let mut left = self.operand(depth + 1)?;
        while self.take_if(".") {
            let component = self.take();
            left = self.push_operation(component, &format!(".{}", component.text), &[left])?;
        }
        while let Some(power) = infix_power(self.peek().text)
            && power.left >= least_power
        {
            let operator = self.take();
            let right = self.expression(power.right, depth + 1)?;
            left = self.push_operation(operator, operator.text, &[left, right])?;
        }
        Ok(left)
    }

    /// Parses a literal, a name, a call, something in brackets, or a prefix operator with its operand.
    fn operand(&mut self, depth: usize) -> Result<Type> {
        let token = self.take();
        if let Some(power) = prefix_power(token.text) {
            let operand = self.expression(power, depth)?;
            return self.push_operation(token, token.text, &[operand]);
        }
        match token.kind {
            TokenKind::Number { value, measure } => {
                Ok(self.push_value(Step::Number(value), Type::Number(measure)))
            }
            TokenKind::Text => {
                let without_quotes = &token.text[1..token.text.len() - 1];
                Ok(self.push_value(Step::Text(without_quotes.to_owned()), Type::Text))
            }
            TokenKind::Symbol if token.text == "(" => {
                let items = self.arguments(depth)?;
                if let [only] = items[..] { Ok(only) } else { self.push_operation(token, "vector", &items) }
            }
            TokenKind::Name if self.take_if("(") => {
                let arguments = self.arguments(depth)?;
                self.push_operation(token, token.text, &arguments)
            }
            TokenKind::Name => self.constant_or_variable(token),
            TokenKind::Symbol | TokenKind::End => Err(unexpected(token)),
        }
    }

    fn constant_or_variable(&mut self, token: Token) -> Result<Type> {
        match token.text {
            "true" => return Ok(self.push_value(Step::Number(1.0), Type::Bool)),
            "false" => return Ok(self.push_value(Step::Number(0.0), Type::Bool)),
            "pi" => return Ok(self.push_value(Step::Number(std::f64::consts::PI), Type::PLAIN)),
            _ => {}
        }
        for (index, &(name, ty)) in self.variables.iter().enumerate() {
            if name == token.text {
                return Ok(self.push_value(Step::Variable(index), ty));
            }
        }
        let hint = suggestion(token.text, self.variables.iter().map(|(name, _)| name));
        Err(at_column(Error::new(format!("unknown name `{}`{hint}", token.text)), token.column))
    }

    /// Parses what follows an opening bracket, up to the closing one.
    fn arguments(&mut self, depth: usize) -> Result<Vec<Type>> {
        let mut types = Vec::new();
        while !self.take_if(")") {
            if !types.is_empty() && !self.take_if(",") {
                return Err(at_column(Error::new("expected `)`"), self.peek().column));
            }
            types.push(self.expression(LOOSEST, depth)?);
        }
        Ok(types)
    }
}
