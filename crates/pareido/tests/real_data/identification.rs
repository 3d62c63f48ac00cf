use crate::data;
use crate::support::Desk;

fn desk() -> Desk {
    let desk = Desk::new();
    std::fs::copy(data("tables/recognition-cohort.csv"), desk.path("cohort.csv")).unwrap();
    desk
}

#[test]
fn a_quarter_of_the_items_is_as_accurate_as_counting_errors_on_all_of_them() {
    let result = desk().json("evaluate cohort.csv --positive schizophrenia --max-items 20 --quick");
    let number = |path: &str| result.pointer(path).unwrap().as_f64().unwrap();
    assert_eq!((number("/repeats"), number("/people/total")), (20.0, 127.0));
    assert!((0.77..0.80).contains(&number("/count/auc")));
    assert!(number("/auc") > number("/count/auc") - 0.02 && number("/auc") > number("/random/auc"));
    assert!(number("/adaptive/auc") > number("/count/auc") - 0.03 && number("/adaptive/mean_items") <= 12.0);
}

#[test]
fn fit_and_identify_place_everyone() {
    let desk = desk();
    desk.run("fit cohort.csv --positive schizophrenia -o m.json");
    let result = desk.json("identify cohort.csv --model m.json --adaptive");
    assert_eq!(result["participants"].as_array().unwrap().len(), 127);
}
