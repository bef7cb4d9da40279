use rand::RngExt;
use strictest_base::random::stream;
use strictest_game::Payoff;

fn number(text: &str) -> Payoff {
    text.parse().unwrap()
}

#[test]
fn a_payoff_is_the_number_written() {
    assert_eq!(&number("0.1") + &number("0.2"), number("0.3"));
    assert_eq!(number("3/5"), number("0.6"));
    assert_eq!(number("6e-1"), number("+.600000000000000000000000"));
    assert_eq!(&number("1/3") + &number("2/3"), number("1"));
    assert_eq!(Payoff::from_f64(0.1).unwrap(), number("1/10"));
    assert!(number("0.33333333333333333333333") < number("1/3"));
}

#[test]
fn payoffs_print_without_exponents() {
    for (written, printed) in [
        ("1e3", "1000"),
        ("-25e-4", "-0.0025"),
        ("-0", "0"),
        ("4/-14", "-2/7"),
        ("12.50", "12.5"),
        ("1/8", "0.125"),
    ] {
        assert_eq!(number(written).to_string(), printed);
    }
}

#[test]
fn malformed_and_oversized_numbers_are_refused() {
    let long = "1".repeat(500);
    for text in [
        "",
        "-",
        ".",
        "NaN",
        "inf",
        "1/0",
        "1e",
        "1.2.3",
        "--1",
        "1e999999999999",
        "1e-999",
        "1e90/1e-90",
        &long,
    ] {
        assert!(text.parse::<Payoff>().is_err(), "{text}");
    }
    assert!(Payoff::from_f64(f64::NAN).is_err() && Payoff::from_f64(f64::INFINITY).is_err());
}

#[test]
fn arithmetic_agrees_with_big_rationals() {
    let random = &mut stream(1, 0);
    let mut draw = || {
        let digits = random.random::<i64>() >> random.random_range(0..64);
        match random.random_range(0..4) {
            0 => number(&format!("{digits}/{}", random.random_range(1..50))),
            _ => Payoff::decimal(digits, random.random_range(-25..25)),
        }
    };
    for _ in 0..5000 {
        let (a, b) = (draw(), draw());
        assert_eq!(&a + &b, (a.to_ratio() + b.to_ratio()).into());
        assert_eq!(&a - &b, (a.to_ratio() - b.to_ratio()).into());
        assert_eq!(&a * &b, (a.to_ratio() * b.to_ratio()).into());
        assert_eq!(a.cmp(&b), a.to_ratio().cmp(&b.to_ratio()));
        assert_eq!(number(&a.to_string()), a);
    }
}

#[test]
fn floats_survive_the_round_trip() {
    let random = &mut stream(2, 0);
    for _ in 0..5000 {
        let float = (random.random::<f64>() - 0.5) * 10f64.powi(random.random_range(-40..40));
        assert_eq!(Payoff::from_f64(float).unwrap().to_f64(), float);
    }
    assert_eq!(Payoff::from_f64(5e-324).unwrap().to_f64(), 5e-324);
}
