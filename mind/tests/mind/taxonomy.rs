use mindseye_mind::{KindFrame, Taxonomy, Value};
use mindseye_types::KindId;

fn frame(name: &str, parent: Option<&str>, legs: Option<f64>) -> KindFrame {
    let attributes = legs.map(|legs| ("legs".into(), Value::Number(legs))).into_iter().collect();
    KindFrame { name: name.into(), parent: parent.map(String::from), attributes }
}

/// Vieira et al., 5.1.
#[test]
fn a_rabbit_has_four_legs_because_it_is_a_mammal() {
    let kinds = [
        ("rabbit", Some("mammal"), None),
        ("human", Some("mammal"), Some(2.0)),
        ("mammal", Some("animal"), Some(4.0)),
        ("animal", None, None),
    ];
    let taxonomy = Taxonomy::new(kinds.map(|(name, parent, legs)| frame(name, parent, legs)).into()).unwrap();
    let legs = [0, 1, 3].map(|kind| taxonomy.attribute(KindId(kind), "legs").cloned());
    assert_eq!(legs, [Some(Value::Number(4.0)), Some(Value::Number(2.0)), None]);
}

#[test]
fn a_circle_or_an_unknown_parent_is_refused() {
    let error = |kinds: &[(&str, &str)]| {
        Taxonomy::new(kinds.iter().map(|(name, parent)| frame(name, Some(parent), None)).collect()).unwrap_err()
    };
    assert_eq!(error(&[("a", "b"), ("b", "c"), ("c", "b")]).to_string(), "`kinds.b.is` goes in a circle: b is c is b");
    assert!(error(&[("mammal", "mamal")]).to_string().ends_with("did you mean `mammal`?"));
}
