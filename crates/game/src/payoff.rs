//! An exact payoff, compact in the usual case of a short decimal.

use std::cmp::Ordering;
use std::fmt;
use std::iter::Sum;
use std::ops::{Add, Mul, Neg, Sub};
use std::str::FromStr;

use dashu_int::{IBig, UBig};
use dashu_ratio::RBig;
use strictest_base::{Error, Result};

const MAX_DIGITS: usize = 400;
/// Sums and products of payoffs within 10^±this stay far inside the range of `f64`.
const MAX_EXPONENT: i32 = 100;
/// Small enough for every `f64`, which a user's own code may have produced by underflow.
const MIN_EXPONENT: i32 = -400;

/// The exact number written: `0.1 + 0.2` equals `0.3`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Payoff(Form);

/// Each value has one form, so that derived equality is right.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Form {
    /// `digits * 10^exponent`, with no trailing zero in `digits`.
    Decimal {
        digits: i64,
        exponent: i32,
    },
    Ratio(Box<RBig>),
}

impl Payoff {
    pub const ZERO: Self = Self(Form::Decimal { digits: 0, exponent: 0 });

    /// `digits * 10^exponent`.
    pub fn decimal(mut digits: i64, mut exponent: i32) -> Self {
        if digits == 0 {
            return Self::ZERO;
        }
        while digits % 10 == 0 {
            digits /= 10;
            exponent += 1;
        }
        Self(Form::Decimal { digits, exponent })
    }

    /// The shortest decimal that reads back as `value`.
    pub fn from_f64(value: f64) -> Result<Self> {
        if value.fract() == 0.0 && value.abs() < 1e15 {
            return Ok((value as i64).into());
        }
        zmij::Buffer::new().format(value).parse()
    }

    /// `value` to so many decimal places. It must be finite, and below 9e18 once scaled.
    pub fn rounded(value: f64, places: i32) -> Self {
        Self::decimal((value * 10f64.powi(places)).round() as i64, -places)
    }

    /// The nearest float.
    pub fn to_f64(&self) -> f64 {
        match self.0 {
            // Both operands are exact floats here, so the one operation rounds correctly.
            Form::Decimal { digits, exponent }
                if digits.unsigned_abs() < 1 << 53 && exponent.abs() <= 18 =>
            {
                let power = 10i64.pow(exponent.unsigned_abs()) as f64;
                if exponent < 0 { digits as f64 / power } else { digits as f64 * power }
            }
            _ => self.to_ratio().to_f64().value(),
        }
    }

    pub fn to_ratio(&self) -> RBig {
        match &self.0 {
            Form::Decimal { digits, exponent } => scaled_by_ten((*digits).into(), *exponent),
            Form::Ratio(ratio) => (**ratio).clone(),
        }
    }

    /// The digits and the power of ten, if this is a decimal whose digits fit 64 bits.
    pub fn as_decimal(&self) -> Option<(i64, i32)> {
        match self.0 {
            Form::Decimal { digits, exponent } => Some((digits, exponent)),
            Form::Ratio(_) => None,
        }
    }

    pub fn is_zero(&self) -> bool {
        *self == Self::ZERO
    }

    /// Two decimals' digits at a common exponent, where they fit.
    fn aligned(&self, other: &Self) -> Option<(i128, i128, i32)> {
        let ((a, a_exponent), (b, b_exponent)) = (self.as_decimal()?, other.as_decimal()?);
        let exponent = a_exponent.min(b_exponent);
        let lift = |digits: i64, from: i32| {
            Some(i128::from(digits) * i128::from(10i64.checked_pow((from - exponent) as u32)?))
        };
        Some((lift(a, a_exponent)?, lift(b, b_exponent)?, exponent))
    }
}

fn scaled_by_ten(digits: IBig, exponent: i32) -> RBig {
    let power = UBig::from(10u8).pow(exponent.unsigned_abs() as usize);
    if exponent < 0 { RBig::from_parts(digits, power) } else { (digits * power).into() }
}

/// The digits and exponent of a ratio that has a finite decimal expansion.
fn decimal_parts(ratio: &RBig) -> Option<(IBig, i32)> {
    let mut rest = ratio.denominator().clone();
    let twos = rest.remove(&UBig::from(2u8))?;
    let fives = rest.remove(&UBig::from(5u8))?;
    if !rest.is_one() {
        return None;
    }
    let places = twos.max(fives);
    let scaled = ratio.numerator() * UBig::from(10u8).pow(places) / ratio.denominator();
    let (sign, mut digits) = scaled.into_parts();
    let zeros = digits.remove(&UBig::from(10u8)).unwrap_or(0);
    Some((IBig::from_parts(sign, digits), zeros as i32 - places as i32))
}

impl From<RBig> for Payoff {
    fn from(ratio: RBig) -> Self {
        decimal_parts(&ratio)
            .and_then(|(digits, exponent)| Some(Self::decimal(digits.try_into().ok()?, exponent)))
            .unwrap_or_else(|| Self(Form::Ratio(Box::new(ratio))))
    }
}

impl From<i64> for Payoff {
    fn from(whole: i64) -> Self {
        Self::decimal(whole, 0)
    }
}

impl Default for Payoff {
    fn default() -> Self {
        Self::ZERO
    }
}

/// Reads `3`, `-0.25`, `.5`, `1e-3` and `2/7`.
impl FromStr for Payoff {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        if text.len() > 2 * MAX_DIGITS {
            return Err(Error::input(format!(
                "a payoff is longer than the limit of {MAX_DIGITS} digits"
            )));
        }
        let refuse = |cause: &str| Error::input(format!("the payoff {text:?} {cause}"));
        let Some((above, below)) = text.split_once('/') else {
            return parse_decimal(text).map_err(refuse);
        };
        let (above, below) =
            (parse_decimal(above).map_err(refuse)?, parse_decimal(below).map_err(refuse)?);
        if below.is_zero() {
            return Err(refuse("divides by zero"));
        }
        let quotient = Self::from(above.to_ratio() / below.to_ratio());
        if quotient.to_f64().abs() > 10f64.powi(MAX_EXPONENT) {
            return Err(refuse(OUT_OF_RANGE));
        }
        Ok(quotient)
    }
}

const OUT_OF_RANGE: &str = "is outside the limits of 1e-400 and 1e100 in size";

fn parse_decimal(text: &str) -> Result<Payoff, &'static str> {
    const MALFORMED: &str = "is not a finite number or a fraction";
    let text = text.trim();
    let (negative, unsigned) = match text.strip_prefix(['-', '\u{2212}']) {
        Some(rest) => (true, rest),
        None => (false, text.strip_prefix('+').unwrap_or(text)),
    };
    let (mantissa, power) = match unsigned.split_once(['e', 'E']) {
        Some((mantissa, power)) => (mantissa, power.parse::<i64>().map_err(|_| MALFORMED)?),
        None => (unsigned, 0),
    };
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let digits = whole.bytes().chain(fraction.bytes());
    if whole.len() + fraction.len() == 0 || !digits.clone().all(|digit| digit.is_ascii_digit()) {
        return Err(MALFORMED);
    }
    let digits = digits.skip_while(|&digit| digit == b'0').map(|digit| digit - b'0');
    let length = digits.clone().count();
    if length == 0 {
        return Ok(Payoff::ZERO);
    }
    if length > MAX_DIGITS {
        return Err("is longer than the limit of 400 digits");
    }
    let exponent = power.saturating_sub(fraction.len() as i64);
    let magnitude = exponent.saturating_add(length as i64 - 1);
    if !(MIN_EXPONENT.into()..=MAX_EXPONENT.into()).contains(&magnitude) {
        return Err(OUT_OF_RANGE);
    }
    let sign = if negative { -1 } else { 1 };
    Ok(if length <= 18 {
        Payoff::decimal(
            sign * digits.fold(0, |sum, digit| sum * 10 + i64::from(digit)),
            exponent as i32,
        )
    } else {
        let digits = digits.fold(IBig::ZERO, |sum, digit| sum * 10 + digit);
        scaled_by_ten(digits * sign, exponent as i32).into()
    })
}

/// A plain decimal where there is one, otherwise a fraction; never an exponent or a `+`.
impl fmt::Display for Payoff {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (digits, exponent) = match &self.0 {
            Form::Decimal { digits, exponent } => (digits.to_string(), *exponent),
            Form::Ratio(ratio) => match decimal_parts(ratio) {
                Some((digits, exponent)) => (digits.to_string(), exponent),
                None => return write!(f, "{ratio}"),
            },
        };
        let (sign, digits) = digits.split_at(digits.starts_with('-').into());
        let places = exponent.unsigned_abs() as usize;
        if exponent >= 0 {
            write!(f, "{sign}{digits}{:0<places$}", "")
        } else if places < digits.len() {
            let (whole, fraction) = digits.split_at(digits.len() - places);
            write!(f, "{sign}{whole}.{fraction}")
        } else {
            write!(f, "{sign}0.{digits:0>places$}")
        }
    }
}

impl serde::Serialize for Payoff {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// Takes a string such as `"2/7"`, or a number, which stands for its shortest spelling.
impl<'de> serde::Deserialize<'de> for Payoff {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(serde::Deserialize)]
        #[serde(untagged, expecting = "a number, or a fraction such as \"2/7\"")]
        enum Written {
            Whole(i64),
            Float(f64),
            Text(String),
        }
        match Written::deserialize(deserializer)? {
            Written::Whole(whole) => Ok(whole.into()),
            Written::Float(float) => Self::from_f64(float),
            Written::Text(text) => text.parse(),
        }
        .map_err(serde::de::Error::custom)
    }
}

impl Ord for Payoff {
    fn cmp(&self, other: &Self) -> Ordering {
        match self.aligned(other) {
            Some((a, b, _)) => a.cmp(&b),
            None => self.to_ratio().cmp(&other.to_ratio()),
        }
    }
}

impl PartialOrd for Payoff {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Add for &Payoff {
    type Output = Payoff;

    fn add(self, other: Self) -> Payoff {
        self.aligned(other)
            .and_then(|(a, b, exponent)| Some(Payoff::decimal((a + b).try_into().ok()?, exponent)))
            .unwrap_or_else(|| (self.to_ratio() + other.to_ratio()).into())
    }
}

impl Neg for &Payoff {
    type Output = Payoff;

    fn neg(self) -> Payoff {
        self * &Payoff::from(-1)
    }
}

impl Sub for &Payoff {
    type Output = Payoff;

    fn sub(self, other: Self) -> Payoff {
        self + &-other
    }
}

impl Mul for &Payoff {
    type Output = Payoff;

    fn mul(self, other: Self) -> Payoff {
        self.as_decimal()
            .zip(other.as_decimal())
            .and_then(|(a, b)| Some(Payoff::decimal(a.0.checked_mul(b.0)?, a.1 + b.1)))
            .unwrap_or_else(|| (self.to_ratio() * other.to_ratio()).into())
    }
}

impl<'a> Sum<&'a Payoff> for Payoff {
    fn sum<I: Iterator<Item = &'a Payoff>>(payoffs: I) -> Self {
        payoffs.fold(Self::ZERO, |total, payoff| &total + payoff)
    }
}
