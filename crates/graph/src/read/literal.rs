//! Reads a numeric literal, such as `20cm`, `0,1,0`, `true` or the name of an option, and checks its range.

use flinders_job::text::suggestion;
use flinders_job::{Error, Result, bail};
use flinders_sim::Quantity;
use flinders_value::expr::{self, Measure};
use flinders_value::{Amount, Unit};
use glam::DVec3;

use crate::declare::param::Param;
use crate::declare::types::Type;

/// A constant, with the type that it has in an expression.
pub(super) struct Literal {
    pub value: Quantity,
    pub ty: expr::Type,
}

/// Reads `text` as the value of a numeric parameter whose unit is not open. `fps` gives the length of a frame.
pub(super) fn read_literal(param: &Param, text: &str, fps: f64) -> Result<Literal> {
    let components: Vec<&str> = text.split(',').collect();
    let text = text.trim();
    let literal = if let Type::Vector(unit) | Type::NumberOrVector(unit) = param.ty
        && let [x, y, z] = components[..]
    {
        let component = |text| read_amount(param, text, fps).map(|amount| amount.fixed);
        let vector = DVec3::new(component(x)?, component(y)?, component(z)?);
        Literal { value: Quantity::vector(vector), ty: expr::Type::Vector(Measure::of(unit)) }
    } else {
        let ty = param.ty.in_expressions().unwrap_or(expr::Type::PLAIN);
        Literal { value: read_scalar(param, text, fps)?.into(), ty }
    };
    check_range(param, literal.value, text)?;
    Ok(literal)
}

fn read_scalar(param: &Param, text: &str, fps: f64) -> Result<Amount> {
    if let Type::Vector(_) = param.ty {
        bail!("`{text}` is not a vector such as 0,1,0{}", or_words(param));
    }
    let number = if param.ty == Type::Switch {
        f64::from(read_switch(text)?)
    } else if let Type::Choice(options) = param.ty {
        read_option(options, text)? as f64
    } else if param.ty == Type::Whole {
        read_whole(text)?
    } else if param.ty == Type::FileUnit && text.starts_with(char::is_alphabetic) {
        read_length_unit(text, fps)?
    } else {
        let with_words = |error| Error::new(format!("{error}{}", or_words(param)));
        return read_amount(param, text, fps).map_err(with_words);
    };
    Ok(Amount::fixed(number))
}

fn read_amount(param: &Param, text: &str, fps: f64) -> Result<Amount> {
    let takes_shares = param.share_of.is_some();
    Amount::parse(text, param.ty.unit(), takes_shares, fps)
}

fn read_switch(text: &str) -> Result<bool> {
    match text.to_lowercase().as_str() {
        "true" | "on" | "yes" | "1" => Ok(true),
        "false" | "off" | "no" | "0" => Ok(false),
        _ => bail!("`{text}` is not true or false"),
    }
}

/// The index of the option that `text` gives, by its name or by that index.
fn read_option(options: &[(&str, &str)], text: &str) -> Result<usize> {
    let names: Vec<&str> = options.iter().map(|(name, _label)| *name).collect();
    let wanted = text.to_lowercase().replace('-', "_");
    if let Some(index) = names.iter().position(|name| *name == wanted) {
        return Ok(index);
    }
    match text.parse() {
        Ok(index) if index < names.len() => Ok(index),
        _ => bail!("`{text}` is not one of {}{}", names.join(", "), suggestion(text, &names)),
    }
}

fn read_whole(text: &str) -> Result<f64> {
    // It is parsed as a float so that `1e6` is accepted.
    match text.replace('_', "").parse::<f64>() {
        Ok(number) if number.fract() == 0.0 => Ok(number),
        _ => bail!("`{text}` is not a whole number"),
    }
}

/// The size in metres of a unit such as `mm`.
fn read_length_unit(text: &str, fps: f64) -> Result<f64> {
    match Unit::lookup(text, fps) {
        Some((size, dim)) if dim == Unit::Length.dim() => Ok(size),
        _ => bail!("`{text}` is not a unit of length: mm, cm, m, km, in or ft"),
    }
}

/// The end of a message that lists the words which the parameter also accepts.
fn or_words(param: &Param) -> String {
    param.words.iter().map(|word| format!(", or `{word}`")).collect()
}

/// Fails if `value`, which was written as `text`, is outside the parameter's range.
pub(super) fn check_range(param: &Param, value: Quantity, text: &str) -> Result<()> {
    let show = |limit: f64| {
        if param.ty.unit() == Unit::Percent { format!("{}%", 100.0 * limit) } else { limit.to_string() }
    };
    // What a share amounts to is not known yet, so it only has to be positive.
    let is_share = value.share != 0.0;
    let is_too_small = if is_share { value.share < 0.0 } else { value.lanes.min_element() < param.least };
    if is_too_small {
        bail!("`{text}` is too small: the least is {}", show(param.least));
    }
    if value.lanes.max_element() > param.most || value.share > Param::LARGEST {
        bail!("`{text}` is too large: the most is {}", show(param.most));
    }
    Ok(())
}
