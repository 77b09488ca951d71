use super::{Choice, Place, TableLayout};

#[test]
fn equal_choices_have_one_name_and_a_plain_layout_keeps_its_own() {
    let name = |text: &str| text.parse::<Choice>().unwrap().to_string();
    assert_eq!(name(" AoSoA8"), "aosoa8");
    assert_eq!(
        name("soa+points@fit=AOS+cells=grouped/at.x:at.y/time+points=aosoa8"),
        "soa+cells=grouped/at.x:at.y/time+points=aosoa8+points@fit=aos"
    );
    let choice: Choice = "aos+hits=grouped/x:y/z".parse().unwrap();
    let groups = vec![vec!["x".into(), "y".into()], vec!["z".into()]];
    assert_eq!(choice.exceptions[&Place::of("hits")], TableLayout::Groups(groups));
}

#[test]
fn mistakes_in_the_spelling_are_named() {
    for (text, part) in [
        ("hits=aos", "soa+hits=aos"),
        ("grouped/x", "soa+TABLE=grouped/x"),
        ("soa+", "TABLE=LAYOUT"),
        ("soa+aos", "`aos` is neither"),
        ("soa+hits@=aos", "`hits@=aos`"),
        ("soa+hits=rows", "unknown layout `rows`"),
        ("soa+hits=aos+hits=soa", "`hits` has two"),
        ("soa+hits=aos/x", "`aos/x`"),
        ("soa+hits=grouped/x//y", "`grouped/x//y`"),
    ] {
        let error = text.parse::<Choice>().unwrap_err();
        assert!(error.contains(part), "{text}: {error}");
    }
}
