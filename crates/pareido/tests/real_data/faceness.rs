use crate::data;
use crate::support::{Desk, copy_folder};
use std::fs;

#[test]
fn predictions_follow_peoples_ratings_of_illusory_faces_and_objects() {
    let desk = Desk::new();
    copy_folder(&data("rated/objects"), &desk.path("objects"));
    fs::copy(data("rated/objects.csv"), desk.path("ratings.csv")).unwrap();
    let result = desk.json("score objects --against ratings.csv --where kind=pareidolia --where kind=object");
    let agreement = &result["against"]["agreement"][0];
    println!("{agreement}");
    assert_eq!(agreement["pictures"], 100);
    assert!(agreement["spearman"].as_f64().unwrap() > 0.7);
    // The data's own notes give this figure.
    assert!((agreement["between_raters"].as_f64().unwrap() - 0.81).abs() < 0.01);
}
