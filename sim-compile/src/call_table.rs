//! The types that each call takes, from the manual's table. A test works that out from the headers.

const TABLE: &str = include_str!("../../docs/reference/calls.md");

/// For a refusal of some data types, what each form of its call does take on `product`.
pub(crate) fn offers(refusal: &str, product: &str) -> Vec<String> {
    let Some((call, _)) = refusal.split_once(" does not support this ") else { return Vec::new() };
    let name = format!("`{}`", call.split([' ', ':', '\'']).next().unwrap_or(call));
    let offer = |row: &str| {
        let mut cells = row.strip_prefix("| ")?.split(" | ");
        let (form, groups) = (cells.next().filter(|form| form.contains(&name))?, cells.next()?);
        let mut groups = groups.split("<br>").filter_map(|group| group.strip_prefix("**")?.split_once("**: "));
        let (_, types) =
            groups.find(|(products, _)| *products == "All" || products.split(", ").any(|it| it == product))?;
        Some(format!("on {product}, {form} takes {}", types.replace('†', " with a warning")))
    };
    TABLE.lines().filter_map(offer).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_refused_type_gets_the_products_own_list() {
        let refusal = "SetAtomicAdd does not support this data type on inference";
        assert_eq!(offers(refusal, "inference"), ["on inference, `SetAtomicAdd` takes half, float, int16"]);
        assert!(offers("SetAtomicAdd is not available on inference", "inference").is_empty());
    }
}
