//! What a sweep can vary.

use anyhow::{Context, Result, anyhow, bail};

use crate::launch::{Description, integer};

/// The meaning of an axis's key.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Knob<'a> {
    /// `product`.
    Product,
    /// `blocks`.
    Blocks,
    /// `seed`.
    Seed,
    /// `arg.NAME`.
    Argument(&'a str),
    /// `define.NAME`.
    Define(&'a str),
    /// `set.PATH`.
    Override(&'a str),
}

impl<'a> Knob<'a> {
    /// The knob that `key` names.
    pub fn named(key: &'a str) -> Result<Self> {
        Ok(match (key, key.split_once('.').filter(|(_, name)| !name.is_empty())) {
            ("product", _) => Self::Product,
            ("blocks", _) => Self::Blocks,
            ("seed", _) => Self::Seed,
            (_, Some(("arg", name))) => Self::Argument(name),
            (_, Some(("define", name))) => Self::Define(name),
            (_, Some(("set", path))) => Self::Override(path),
            _ => bail!("cannot vary `{key}`: a key is product, blocks, seed, arg.NAME, define.NAME or set.PATH"),
        })
    }

    /// Gives it `value` in `description`.
    pub fn turn(self, description: &mut Description, value: &str) -> Result<()> {
        match self {
            Self::Product => description.product = Some(value.to_owned()),
            Self::Blocks => description.set_blocks(number("blocks", value)?),
            Self::Seed => description.options.seed = number("seed", value)?,
            Self::Argument(name) => description.set_argument(name, value)?,
            Self::Define(name) => description.build.define(&format!("{name}={value}")),
            Self::Override(path) => description.overrides.push((path.to_owned(), value.to_owned())),
        }
        Ok(())
    }
}

fn number<T: TryFrom<i128>>(key: &str, value: &str) -> Result<T> {
    integer(value).map_err(|why| anyhow!(why)).with_context(|| format!("`{key}={value}`"))
}
