//! Numbers as people read them.

use crate::results::Estimate;

/// `1 row`, `10,583 rows`.
pub(crate) fn count(n: usize, noun: &str) -> String {
    let plural = if noun.ends_with("ch") { "es" } else { "s" };
    format!("{} {noun}{}", grouped(n as u64), if n == 1 { "" } else { plural })
}

/// `10,583`.
pub(crate) fn grouped(n: u64) -> String {
    let mut digits = n.to_string();
    for at in (1..digits.len()).rev().skip(2).step_by(3) {
        digits.insert(at, ',');
    }
    digits
}

/// `37.5%`, `100%`.
pub(crate) fn percent(share: f64) -> String {
    format!("{}%", (1000.0 * share).round() / 10.0)
}

pub(crate) fn bytes(bytes: f64) -> String {
    if bytes == 0.0 {
        return "0 B".into();
    }
    scaled(bytes, &["B", "kB", "MB", "GB", "TB", "PB"])
}

pub(crate) fn time(ns: f64) -> String {
    scaled(ns, &["ns", "µs", "ms", "s"])
}

/// `83.3 M`.
pub(crate) fn rate(per_second: f64) -> String {
    scaled(per_second, &["", "k", "M", "G", "T"]).trim_end().to_owned()
}

/// `3.00 (2.91-3.05)`, with `times` after the first number.
pub(crate) fn ratio(&Estimate { median, ci95: [low, high] }: &Estimate, times: &str) -> String {
    let [median, low, high] = [median, low, high]
        .map(|ratio| if ratio < 9.995 { format!("{ratio:.2}") } else { figure(ratio) });
    if low == high { format!("{median}{times}") } else { format!("{median}{times} ({low}-{high})") }
}

/// Three significant digits, or all before the point if there are more.
pub(crate) fn figure(value: f64) -> String {
    let decimals = [99.95, 9.995, 0.9995, 0.09995, 0.009995].iter().filter(|&&v| value < v).count();
    format!("{value:.decimals$}")
}

/// `value` in the fitting one of `units`, each of which is 1,000 of the one before.
fn scaled(value: f64, units: &[&str]) -> String {
    if value >= 999.5 && units.len() > 1 {
        scaled(value / 1000.0, &units[1..])
    } else {
        format!("{} {}", figure(value), units[0])
    }
}

#[cfg(test)]
mod tests {
    use super::{count, time};

    #[test]
    fn counts_are_grouped_in_thousands() {
        let shown = [0, 1, 999, 1000, 100_000, 1_234_567].map(|n| count(n, "row"));
        let expected =
            ["0 rows", "1 row", "999 rows", "1,000 rows", "100,000 rows", "1,234,567 rows"];
        assert_eq!(shown, expected);
    }

    #[test]
    fn times_keep_three_digits_when_they_round_up() {
        let shown = [12.0, 999.7, 9_996.0, 1.234e7, 4.2e12].map(time);
        assert_eq!(shown, ["12.0 ns", "1.00 µs", "10.0 µs", "12.3 ms", "4200 s"]);
    }
}
