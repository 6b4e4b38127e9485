//! A compiled expression: a postfix program for a stack machine. It needs no recursion, however long it is.

use glam::DVec3;
use serde::Serialize;

use crate::random::Random;

/// A value during evaluation.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Datum<'a> {
    /// A vector; or a number in all three lanes, so that one operation serves for both. True is 1 and false is 0.
    Lanes(DVec3),
    Text(&'a str),
}

impl Datum<'_> {
    pub fn number(number: f64) -> Self {
        Self::Lanes(DVec3::splat(number))
    }

    fn lanes(self) -> DVec3 {
        match self {
            Self::Lanes(lanes) => lanes,
            Self::Text(_) => DVec3::ZERO,
        }
    }
}

pub(super) type UnaryFunction = fn(DVec3) -> DVec3;
pub(super) type BinaryFunction = fn(DVec3, DVec3) -> DVec3;

/// One instruction. It pops its operands, the last one first, and pushes one value.
#[derive(Clone, Debug, Serialize)]
pub(super) enum Step {
    Number(f64),
    Text(String),
    Variable(usize),
    /// A number from 0 up to 1. The draw goes by the index of the step, so a change in how many steps an operator
    /// compiles to would change the results of saved graphs.
    Random,
    /// Compares two values of any type.
    Equal,
    /// Takes a condition and two values, and gives the first of them if the condition is true.
    Choose,
    /// Makes a vector of three numbers.
    Vector,
    Unary(#[serde(skip)] UnaryFunction),
    Binary(#[serde(skip)] BinaryFunction),
}

#[derive(Clone, Debug, Default, Serialize)]
pub(super) struct Program {
    steps: Vec<Step>,
    /// For each step, the column of the text that an error in it points at.
    columns: Vec<usize>,
}

impl Program {
    pub fn push(&mut self, step: Step, column: usize) {
        self.steps.push(step);
        self.columns.push(column);
    }

    pub fn steps(&self) -> &[Step] {
        &self.steps
    }

    pub fn column(&self, step: usize) -> usize {
        self.columns[step]
    }

    /// Runs the steps and returns the last value. `watch` is given the index and the value of each step.
    pub fn run<'a>(
        &'a self,
        random: Random,
        variable: impl Fn(usize) -> Datum<'a>,
        mut watch: impl FnMut(usize, DVec3),
    ) -> DVec3 {
        const USUAL_DEPTH: usize = 8;
        let mut stack = Vec::with_capacity(USUAL_DEPTH);
        for (index, step) in self.steps.iter().enumerate() {
            // The parser has made sure that the operands are there.
            let mut pop = || stack.pop().unwrap_or(Datum::number(0.0));
            let value = match step {
                Step::Number(number) => Datum::number(*number),
                Step::Text(text) => Datum::Text(text),
                Step::Variable(index) => variable(*index),
                Step::Random => Datum::number(random.with(index as u64).unit()),
                Step::Equal => Datum::number(f64::from(pop() == pop())),
                Step::Choose => {
                    let if_false = pop();
                    let if_true = pop();
                    let condition = pop().lanes().x != 0.0;
                    if condition { if_true } else { if_false }
                }
                Step::Vector => {
                    let z = pop().lanes().x;
                    let y = pop().lanes().x;
                    let x = pop().lanes().x;
                    Datum::Lanes(DVec3::new(x, y, z))
                }
                Step::Unary(function) => Datum::Lanes(function(pop().lanes())),
                Step::Binary(function) => {
                    let right = pop().lanes();
                    let left = pop().lanes();
                    Datum::Lanes(function(left, right))
                }
            };
            watch(index, value.lanes());
            stack.push(value);
        }
        stack.pop().map_or(DVec3::ZERO, Datum::lanes)
    }
}
