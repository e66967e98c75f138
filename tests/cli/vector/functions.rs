//! The element-wise calls, basic and high-level.

use super::Record;

/// By Simpson's rule.
fn erf(x: f64) -> f64 {
    const STEPS: u32 = 2000;
    let weight = |step| if step == 0 || step == STEPS { 1.0 } else { f64::from(2 + step % 2 * 2) };
    let width = x / f64::from(STEPS);
    let sum: f64 = (0..=STEPS).map(|step| weight(step) * (-(f64::from(step) * width).powi(2)).exp()).sum();
    sum * width / 3.0 * std::f64::consts::FRAC_2_SQRT_PI
}

/// By recurrence to where two terms of Stirling's series are enough.
fn lgamma(x: f64) -> f64 {
    let far = x + 100.0;
    let steps: f64 = (0..100).map(|step| (x + f64::from(step)).abs().ln()).sum();
    (far - 0.5) * far.ln() - far + std::f64::consts::TAU.ln() / 2.0 + 1.0 / (12.0 * far) - steps
}

fn digamma(x: f64) -> f64 {
    let far = x + 100.0;
    far.ln() - 0.5 / far - 1.0 / (12.0 * far * far) - (0..100).map(|step| 1.0 / (x + f64::from(step))).sum::<f64>()
}

fn sigmoid(x: f64) -> f64 {
    1.0 / (1.0 + (-x).exp())
}

fn gelu(x: f64) -> f64 {
    x / 2.0 * (1.0 + ((2.0 / std::f64::consts::PI).sqrt() * (x + 0.044715 * x.powi(3))).tanh())
}

/// With one source, `a` and `b` are the same. The kernels pass 3 as a scalar, and fill destinations with 2.
pub fn lane(name: &str, a: f64, b: f64) -> f64 {
    match name {
        "Add" => a + b,
        "Sub" => a - b,
        "Mul" => a * b,
        "Div" => b / a,
        "Max" => a.max(b),
        "Min" => a.min(b),
        "AddRelu" => (a + b).max(0.0),
        "SubRelu" => (a - b).max(0.0),
        "MulAddDst" => a * b + 2.0,
        "FusedMulAdd" => a * 2.0 + b,
        "MulAddRelu" => (a * 2.0 + b).max(0.0),
        "Adds" => b + 3.0,
        "Muls" => b * 3.0,
        "Maxs" => b.max(3.0),
        "Mins" => b.min(3.0),
        "LeakyRelu" => b.min(b * 3.0),
        "Axpy" => b * 3.0 + 2.0,
        "Exp" => b.exp(),
        "Abs" => b.abs(),
        "Relu" => b.max(0.0),
        "Ln" => a.ln(),
        "Log2" => a.log2(),
        "Log10" => a.log10(),
        "Sqrt" => a.sqrt(),
        "Rsqrt" => a.sqrt().recip(),
        "Reciprocal" => a.recip(),
        "Sin" => a.sin(),
        "Cos" => a.cos(),
        "Tan" => a.tan(),
        "Asin" => a.asin(),
        "Acos" => a.acos(),
        "Atan" => a.atan(),
        "Sinh" => a.sinh(),
        "Cosh" => a.cosh(),
        "Tanh" => a.tanh(),
        "Asinh" => a.asinh(),
        "Acosh" => a.acosh(),
        "Atanh" => a.atanh(),
        "Erf" => erf(a),
        "Erfc" => 1.0 - erf(a),
        "Floor" => a.floor(),
        "Ceil" => a.ceil(),
        "Round" => a.round_ties_even(),
        "Trunc" => a.trunc(),
        "Frac" => a.fract(),
        "Sign" => f64::from(i8::from(a > 0.0) - i8::from(a < 0.0)),
        "Fmod" => b % a,
        "Power" => a.powf(b),
        "cube" => b.powi(3),
        "two to the" => b.exp2(),
        "Sigmoid" => sigmoid(a),
        "Silu" => b * sigmoid(b),
        "Gelu" => gelu(a),
        "FasterGelu" => a * sigmoid(1.702 * a),
        "FasterGeluV2" => {
            a * (a.signum() * (0.5 - 0.1444 * ((a * 7071.0 / 1e4).abs().min(1.769) - 1.769).powi(2)) + 0.5)
        }
        "GeGLU" => a * gelu(b),
        "ReGlu" => a * b.max(0.0),
        "SwiGLU" => a * b * sigmoid(1.5 * b),
        _ => panic!("no reference for {name}"),
    }
}

#[test]
fn mathematical_calls_match_their_definitions() {
    for record in Record::all_of("functions") {
        match record.name.as_str() {
            "float powers" => {
                record.assert_near(0.0, |index| [1.0, 0.0, -0.5, 16.0, 1.0].get(index).copied());
                assert!(record.result()[5].is_nan());
            }
            "integer powers" => record.assert_is([1_594_323, -32, 1, 0, -1, 1].map(f64::from)),
            "Xor" => record.assert_is([6.0, -2.0]),
            "ReduceXorSum" => {
                let pairs = record.tensors[0].iter().zip(&record.tensors[1]);
                record.assert_is([pairs.map(|(&a, &b)| f64::from(a as i16 ^ b as i16)).sum::<f64>().min(32767.0)]);
            }
            "Lgamma at its poles" => {
                assert_eq!(record.result()[..4], [f64::INFINITY; 4]);
                record.assert_near(1.0, |index| (index >= 4).then_some(0.0));
            }
            // Both are differences of larger terms.
            name @ ("Lgamma" | "Digamma") => {
                let function = if name == "Lgamma" { lgamma } else { digamma };
                let x = &record.tensors[0];
                record
                    .assert_near(2.0, |index| (x[index] > 0.0 || x[index].fract() != 0.0).then(|| function(x[index])));
            }
            _ => record.assert_lanewise(),
        }
    }
}
