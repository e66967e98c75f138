//! Formats a kernel's `printf` on the host, so that printing costs the kernel few cycles and little code.

use crate::system::{Halt, Print};

/// A wild width or precision must not exhaust the host's memory.
const WIDEST_FIELD: usize = 1024;

impl Print {
    /// The text. `private` gives the block's private memory from an address onwards.
    pub fn render<'a>(&self, private: &dyn Fn(u64) -> Option<&'a [u8]>) -> String {
        let words = private(self.arguments).unwrap_or_default().as_chunks().0;
        let mut arguments = words.iter().take(self.count as usize).map(|&word| u64::from_le_bytes(word));
        let format = c_string(private(self.format));
        let (mut text, mut rest) = (String::new(), format.as_str());
        while let Some((plain, after)) = rest.split_once('%') {
            text += plain;
            rest = after;
            match Directive::parse(&mut rest, &mut arguments) {
                Some(directive) if directive.conversion == '%' => text.push('%'),
                directive => match directive.and_then(|directive| directive.apply(arguments.next()?, private)) {
                    Some(field) => text += &field,
                    // A directive that is unknown or has no argument stays as it was written.
                    None => text.extend(["%", &after[..after.len() - rest.len()]]),
                },
            }
        }
        text + rest
    }
}

impl Halt {
    /// The message. `private` gives the block's private memory from an address onwards.
    pub fn text<'a>(&self, private: &dyn Fn(u64) -> Option<&'a [u8]>) -> String {
        c_string(private(self.message))
    }
}

fn c_string(bytes: Option<&[u8]>) -> String {
    let text = bytes.and_then(|bytes| bytes.split(|&byte| byte == 0).next());
    text.map_or("(invalid string)".into(), |text| String::from_utf8_lossy(text).into_owned())
}

/// What follows a `%`.
struct Directive<'a> {
    flags: &'a str,
    width: usize,
    precision: Option<usize>,
    conversion: char,
}

impl<'a> Directive<'a> {
    fn parse(rest: &mut &'a str, arguments: &mut dyn Iterator<Item = u64>) -> Option<Self> {
        let mut take = |set: &str| {
            let taken;
            (taken, *rest) = rest.split_at(rest.len() - rest.trim_start_matches(|c| set.contains(c)).len());
            taken
        };
        let mut number = |digits: &str| {
            let value = if digits == "*" { arguments.next().map(|word| word as usize) } else { digits.parse().ok() };
            value.unwrap_or(0).min(WIDEST_FIELD)
        };
        let flags = take("-+ #0");
        let width = number(take("*0123456789"));
        let precision = (!take(".").is_empty()).then(|| number(take("*0123456789")));
        // Every argument has been widened to 64 bits, so length modifiers say nothing.
        take("hlLjzt");
        let conversion = rest.chars().next()?;
        *rest = &rest[conversion.len_utf8()..];
        Some(Self { flags, width, precision, conversion })
    }

    fn apply<'m>(&self, word: u64, private: &dyn Fn(u64) -> Option<&'m [u8]>) -> Option<String> {
        let digits = self.precision.unwrap_or(0);
        let real = f64::from_bits(word);
        let (prefix, body) = match self.conversion.to_ascii_lowercase() {
            'd' | 'i' => (self.sign((word as i64) < 0), format!("{:0digits$}", (word as i64).unsigned_abs())),
            'u' => ("", format!("{word:0digits$}")),
            'o' => ("", format!("{word:0digits$o}")),
            'x' => (if self.flags.contains('#') && word != 0 { "0x" } else { "" }, format!("{word:0digits$x}")),
            'p' => ("0x", format!("{word:x}")),
            'f' | 'e' | 'g' => (self.sign(real.is_sign_negative()), self.magnitude(real.abs())),
            'c' => ("", char::from(word as u8).to_string()),
            's' => ("", c_string(private(word)).chars().take(self.precision.unwrap_or(usize::MAX)).collect()),
            _ => return None,
        };
        let spare = self.width.saturating_sub(prefix.len() + body.chars().count());
        let field = match (self.flags.contains('-'), self.flags.contains('0')) {
            (true, _) => format!("{prefix}{body}{}", " ".repeat(spare)),
            (false, true) => format!("{prefix}{}{body}", "0".repeat(spare)),
            (false, false) => format!("{}{prefix}{body}", " ".repeat(spare)),
        };
        Some(if self.conversion.is_ascii_uppercase() { field.to_uppercase() } else { field })
    }

    fn sign(&self, negative: bool) -> &'static str {
        if negative { "-" } else { ["+", " "].into_iter().find(|sign| self.flags.contains(sign)).unwrap_or("") }
    }

    fn magnitude(&self, value: f64) -> String {
        let precision = self.precision.unwrap_or(6);
        let scientific = |decimals: usize| {
            let text = format!("{value:.decimals$e}");
            let (mantissa, exponent) = text.split_once('e').unwrap_or((&text, "0"));
            (mantissa.to_owned(), exponent.parse::<i64>().unwrap_or(0))
        };
        match self.conversion.to_ascii_lowercase() {
            _ if !value.is_finite() => value.to_string().to_lowercase(),
            'f' => format!("{value:.precision$}"),
            'e' => {
                let (mantissa, exponent) = scientific(precision);
                format!("{mantissa}e{exponent:+03}")
            }
            _ => {
                let decimals = precision.saturating_sub(1);
                let (mantissa, exponent) = scientific(decimals);
                if (-4..=decimals as i64).contains(&exponent) {
                    without_trailing_zeros(&format!("{value:.0$}", (decimals as i64 - exponent) as usize)).into()
                } else {
                    format!("{}e{exponent:+03}", without_trailing_zeros(&mantissa))
                }
            }
        }
    }
}

fn without_trailing_zeros(number: &str) -> &str {
    if number.contains('.') { number.trim_end_matches('0').trim_end_matches('.') } else { number }
}

#[cfg(test)]
mod tests {
    use super::*;

    const WORD: u64 = 3;

    fn render(format: &str, arguments: &[u64]) -> String {
        let words: Vec<u8> = arguments.iter().flat_map(|word| word.to_le_bytes()).collect();
        let private = |address| match address {
            1 => Some(format.as_bytes()),
            2 => Some(words.as_slice()),
            WORD => Some(b"word\0rest".as_slice()),
            _ => None,
        };
        Print { format: 1, arguments: 2, count: arguments.len() as u32 }.render(&private)
    }

    #[test]
    fn integers_and_strings_print_as_in_c() {
        let minus_five = -5i64 as u64;
        assert_eq!(
            render("%d|%5ld|%-4i|%05lld|%+d|%.3d", &[minus_five, 7, 7, minus_five, 7, 7]),
            "-5|    7|7   |-0005|+7|007"
        );
        assert_eq!(
            render("%u %x %#X %o %p 100%%", &[u64::MAX, 255, 255, 8, 16]),
            "18446744073709551615 ff 0XFF 10 0x10 100%"
        );
        assert_eq!(render("%s|%.2s|%*s|%c\n", &[WORD, WORD, 6, WORD, 65]), "word|wo|  word|A\n");
    }

    #[test]
    fn floats_print_as_in_c() {
        let floats = |format, values: &[f64]| render(format, &values.iter().map(|x| x.to_bits()).collect::<Vec<_>>());
        assert_eq!(floats("%f|%8.2f|%e", &[0.5, -2.375, 1234.5]), "0.500000|   -2.38|1.234500e+03");
        assert_eq!(
            floats("%g %g %g %g %g", &[100.0, 0.0001, 0.00001, 1234567.0, 0.0]),
            "100 0.0001 1e-05 1.23457e+06 0"
        );
        assert_eq!(floats("%f %F %f", &[f64::NEG_INFINITY, f64::INFINITY, f64::NAN]), "-inf INF nan");
    }

    #[test]
    fn mistakes_stay_visible() {
        assert_eq!(render("%d %d %é 5%", &[1]), "1 %d %é 5%");
        assert_eq!(render("%s", &[99]), "(invalid string)");
        assert_eq!(render("%99999999999d", &[1]).len(), WIDEST_FIELD);
    }
}
