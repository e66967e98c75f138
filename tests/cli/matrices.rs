//! Seeded matrices of small integers, which every type holds exactly, and their plain product.

use fastrand::Rng;
use half::{bf16, f16};

use crate::common::Folder;

pub struct Matrix {
    pub rows: usize,
    pub columns: usize,
    pub values: Vec<i32>,
}

/// The width of the C++ type `element`.
pub fn bits(element: &str) -> usize {
    match element {
        "int4b_t" => 4,
        "int8_t" => 8,
        "half" | "bfloat16_t" => 16,
        _ => 32,
    }
}

impl Matrix {
    fn from_fn(rows: usize, columns: usize, mut value: impl FnMut(usize, usize) -> i32) -> Self {
        Self { rows, columns, values: (0..rows * columns).map(|at| value(at / columns, at % columns)).collect() }
    }

    pub fn random(rows: usize, columns: usize, rng: &mut Rng) -> Self {
        Self::from_fn(rows, columns, |_, _| rng.i32(-2..=2))
    }

    fn at(&self, row: usize, column: usize) -> i32 {
        if row < self.rows && column < self.columns { self.values[row * self.columns + column] } else { 0 }
    }

    pub fn transposed_if(&self, transposes: bool) -> Self {
        match transposes {
            true => Self::from_fn(self.columns, self.rows, |row, column| self.at(column, row)),
            false => Self::from_fn(self.rows, self.columns, |row, column| self.at(row, column)),
        }
    }

    /// The same elements in strips that are one block of `element` wide.
    pub fn in_nz(&self, element: &str) -> Self {
        let (width, height) = (256 / bits(element), self.rows.next_multiple_of(16));
        let strips = self.columns.div_ceil(width);
        Self::from_fn(strips * height, width, |row, column| self.at(row % height, row / height * width + column))
    }

    /// `self * other`, with `bias` added to each row.
    pub fn times(&self, other: &Self, bias: Option<&Self>) -> Vec<f64> {
        let sum = |row, column| (0..self.columns).map(|k| self.at(row, k) * other.at(k, column)).sum::<i32>();
        let biased = |row, column| sum(row, column) + bias.map_or(0, |bias| bias.at(0, column));
        Self::from_fn(self.rows, other.columns, biased).values.into_iter().map(f64::from).collect()
    }

    /// Writes it as `element`s, and gives the flag that passes it as `name`.
    pub fn argument(&self, name: &str, element: &str, folder: &Folder) -> String {
        let each = self.values.iter();
        let bytes: Vec<u8> = match element {
            "int4b_t" => self.values.chunks(2).map(|pair| (pair[0] & 15 | pair[1] << 4) as u8).collect(),
            "int8_t" => each.map(|&value| value as u8).collect(),
            "half" => each.flat_map(|&value| f16::from_f32(value as f32).to_le_bytes()).collect(),
            "bfloat16_t" => each.flat_map(|&value| bf16::from_f32(value as f32).to_le_bytes()).collect(),
            "float" => each.flat_map(|&value| (value as f32).to_le_bytes()).collect(),
            _ => each.flat_map(|value| value.to_le_bytes()).collect(),
        };
        format!("--arg {name}=u8[{}]:@{}", bytes.len(), folder.write(name, &bytes))
    }
}
