//! Lists of fields, kept short.

/// The `paths`, with each run of neighbouring array elements as a range: `x, c[0..15]`.
pub(crate) fn fields<'a>(paths: impl IntoIterator<Item = &'a str>) -> Vec<String> {
    let mut runs: Vec<(&str, Option<(usize, usize)>)> = Vec::new();
    for path in paths {
        let element = path.strip_suffix(']').and_then(|path| path.rsplit_once('['));
        match (element.and_then(|(array, i)| Some((array, i.parse().ok()?))), runs.last_mut()) {
            (Some((array, index)), Some((last, Some((_, end)))))
                if (*last, *end) == (array, index) =>
            {
                *end += 1;
            }
            (Some((array, index)), _) => runs.push((array, Some((index, index + 1)))),
            (None, _) => runs.push((path, None)),
        }
    }
    let spelled = runs.into_iter().map(|(name, range)| match range {
        None if name.is_empty() => "value".to_owned(),
        None => name.to_owned(),
        Some((first, end)) if end == first + 1 => format!("{name}[{first}]"),
        Some((first, end)) => format!("{name}[{first}..{end}]"),
    });
    spelled.collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_neighbours_in_one_array_become_a_range() {
        let paths = ["x", "c[0]", "c[1]", "c[3]", "d[4]", "m[0][0]", "m[0][1]", "h[0].x", "h[1].x"];
        let expected = ["x", "c[0..2]", "c[3]", "d[4]", "m[0][0..2]", "h[0].x", "h[1].x"];
        assert_eq!(super::fields(paths), expected);
    }
}
