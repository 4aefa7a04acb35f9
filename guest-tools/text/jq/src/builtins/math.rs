//! The functions of C's math library.

use super::Native::{Binary, Pure, Unary};
use super::Table;
use crate::stop::{Run, type_error};
use crate::value::{Value, arithmetic};

pub const TABLE: Table = &[
    ("acos", 0, Unary(libm::acos)),
    ("acosh", 0, Unary(libm::acosh)),
    ("asin", 0, Unary(libm::asin)),
    ("asinh", 0, Unary(libm::asinh)),
    ("atan", 0, Unary(libm::atan)),
    ("atanh", 0, Unary(libm::atanh)),
    ("cbrt", 0, Unary(libm::cbrt)),
    ("ceil", 0, Unary(libm::ceil)),
    ("cos", 0, Unary(libm::cos)),
    ("cosh", 0, Unary(libm::cosh)),
    ("erf", 0, Unary(libm::erf)),
    ("erfc", 0, Unary(libm::erfc)),
    ("exp", 0, Unary(f64::exp)),
    ("exp10", 0, Unary(libm::exp10)),
    ("exp2", 0, Unary(f64::exp2)),
    ("expm1", 0, Unary(libm::expm1)),
    ("fabs", 0, Unary(libm::fabs)),
    ("floor", 0, Unary(libm::floor)),
    ("j0", 0, Unary(libm::j0)),
    ("j1", 0, Unary(libm::j1)),
    ("lgamma", 0, Unary(libm::lgamma)),
    ("log", 0, Unary(f64::ln)),
    ("log10", 0, Unary(f64::log10)),
    ("log1p", 0, Unary(libm::log1p)),
    ("log2", 0, Unary(f64::log2)),
    ("rint", 0, Unary(libm::rint)),
    ("round", 0, Unary(libm::round)),
    ("sin", 0, Unary(libm::sin)),
    ("sinh", 0, Unary(libm::sinh)),
    ("sqrt", 0, Unary(libm::sqrt)),
    ("tan", 0, Unary(libm::tan)),
    ("tanh", 0, Unary(libm::tanh)),
    ("tgamma", 0, Unary(libm::tgamma)),
    ("trunc", 0, Unary(libm::trunc)),
    ("y0", 0, Unary(libm::y0)),
    ("y1", 0, Unary(libm::y1)),
    ("atan2", 2, Binary(libm::atan2)),
    ("copysign", 2, Binary(libm::copysign)),
    ("fdim", 2, Binary(libm::fdim)),
    ("fmax", 2, Binary(libm::fmax)),
    ("fmin", 2, Binary(libm::fmin)),
    ("fmod", 2, Binary(libm::fmod)),
    ("hypot", 2, Binary(libm::hypot)),
    ("nextafter", 2, Binary(libm::nextafter)),
    ("pow", 2, Binary(f64::powf)),
    ("remainder", 2, Binary(libm::remainder)),
    ("gamma", 0, Unary(libm::lgamma)),
    ("nearbyint", 0, Unary(libm::rint)),
    ("logb", 0, Unary(|x| if x.is_finite() && x != 0.0 { libm::ilogb(x).into() } else { x.abs().ln() })),
    ("significand", 0, Unary(|x| libm::frexp(x).0 * 2.0)),
    ("drem", 2, Binary(libm::remainder)),
    ("nexttoward", 2, Binary(libm::nextafter)),
    ("ldexp", 2, Binary(scale)),
    ("scalb", 2, Binary(scale)),
    ("scalbln", 2, Binary(scale)),
    ("jn", 2, Binary(|order, x| libm::jn(order as i32, x))),
    ("yn", 2, Binary(|order, x| libm::yn(order as i32, x))),
    (
        "fma",
        3,
        Pure(|_, terms| Ok(libm::fma(number(&terms[0])?, number(&terms[1])?, number(&terms[2])?).into())),
    ),
    ("frexp", 0, Pure(|input, _| Ok(pair(libm::frexp(number(&input)?))))),
    ("modf", 0, Pure(|input, _| Ok(pair(libm::modf(number(&input)?))))),
    ("lgamma_r", 0, Pure(|input, _| Ok(pair(libm::lgamma_r(number(&input)?))))),
    (
        "abs",
        0,
        Pure(
            |input, _| if input.compare(&0.0.into()).is_lt() { arithmetic::negate(input) } else { Ok(input) },
        ),
    ),
    ("infinite", 0, Pure(|_, _| Ok(f64::INFINITY.into()))),
    ("nan", 0, Pure(|_, _| Ok(f64::NAN.into()))),
    ("isinfinite", 0, Pure(|input, _| Ok(input.as_number().is_some_and(f64::is_infinite).into()))),
    ("isfinite", 0, Pure(|input, _| Ok(input.as_number().is_some_and(|x| !x.is_infinite()).into()))),
    ("isnan", 0, Pure(|input, _| Ok(input.as_number().is_some_and(f64::is_nan).into()))),
    ("isnormal", 0, Pure(|input, _| Ok(input.as_number().is_some_and(f64::is_normal).into()))),
];

pub fn number(value: &Value) -> Run<f64> {
    value.as_number().ok_or_else(|| type_error(value, "number required"))
}

fn scale(x: f64, exponent: f64) -> f64 {
    libm::scalbn(x, exponent as i32)
}

fn pair((first, second): (f64, impl Into<f64>)) -> Value {
    Value::from_iter([first, second.into()])
}
